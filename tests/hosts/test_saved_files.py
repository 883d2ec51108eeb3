"""A file reads as its clean form does, or is refused with the option that settles it."""

import gzip
import subprocess

import pytest

import sluice
from saved.forms import AMBIGUOUS, FORMS, TABLES, as_csv, as_lines, reader_call, records_of, zstd


def read(db, source):
    return db.sql(f"select * from {source}").to_arrow().to_pylist()


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_values(db, tmp_path, table, name):
    form, records = FORMS[name], records_of(table)
    path = form.write(records, tmp_path)
    source = f"'{path}'"
    if form.options:
        with pytest.raises(sluice.FileError, match=rf"line \d+: .*{next(iter(form.options))}"):
            read(db, source)
        source = reader_call(path, form.options)
    found = read(db, source)
    assert found == records
    assert [list(map(type, row.values())) for row in found] == [
        list(map(type, row.values())) for row in records
    ]


@pytest.mark.parametrize(("contents", "options", "values"), AMBIGUOUS)
def test_what_is_ambiguous_names_its_option(db, tmp_path, contents, options, values):
    path = tmp_path / "t.csv"
    path.write_bytes(contents)
    with pytest.raises(sluice.FileError, match=rf't\.csv": line \d: .*{next(iter(options))}'):
        read(db, f"'{path}'")
    assert db.sql(f"from {reader_call(path, options)}").to_arrow()[0].to_pylist() == values


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("code,n\nNA,NA\nDE,1\n", [("NA", None), ("DE", 1)]),
        ("word,n\nNA,2\nNone,-\n", [("NA", 2), ("None", None)]),
        ('word,n\n"NA",NA\nNA,1\n', [("NA", None), (None, 1)]),
        ("land,2023,2024\nPeru,1.5,2\n", [("Peru", 1.5, 2)]),
        ("a, b, c\n1, x y, \n2,  z, 3\n", [(1, "x y", None), (2, " z", 3)]),
        ("a,b\n1,x\n,\n,\n", [(1, "x"), (None, None), (None, None)]),
        ("kind,n\nTotal,1\nPart,2\nTotal,3\n", [("Total", 1), ("Part", 2), ("Total", 3)]),
        ("Title,,\nland,2023,2024\nPeru,1950,2\nFiji,3,4\n", [("Peru", 1950, 2), ("Fiji", 3, 4)]),
        ("land,2024-01-31\nPeru,1\n", [("Peru", 1)]),
        (",0,1\n0,0.5,0.25\n", [(0, 0.5, 0.25)]),
        ("0,1,2\n3,4,5\n", [(0, 1, 2), (3, 4, 5)]),
        ("# id,code\nA,X1\nB,100\nC,200\n", [("A", "X1"), ("B", "100"), ("C", "200")]),
        ('"","s","x"\n"1",NA,1\n"2","",2\n', [(1, None, 1), (2, "", 2)]),
        ("name,n\nNull,1\nBob,NULL\n", [("Null", 1), ("Bob", None)]),
        ("s,n\n" + "NA,1\n" * 150 + "EU,NA\n", [("NA", 1)] * 150 + [("EU", None)]),
        ("s,n\n" + "M,1\n" * 150 + "Total,1\n" * 2, [("M", 1)] * 150 + [("Total", 1)] * 2),
        ("n\n9007199254740993\n0.5\n", [("9007199254740993",), ("0.5",)]),
        ("a,b\n1.234,2.5\n", [(1.234, 2.5)]),
    ],
)
def test_values_that_only_resemble_something_else(db, tmp_path, text, rows):
    (tmp_path / "t.csv").write_text(text)
    assert [tuple(row.values()) for row in read(db, f"'{tmp_path}/t.csv'")] == rows


@pytest.mark.parametrize("name", ["clean", "semicolons", "gzip", "array", "lines in zstd"])
def test_standard_input_takes_any_text(command, program, tmp_path, name):
    path = FORMS[name].write(records_of("orders"), tmp_path)
    piped = subprocess.run(
        [program, "query", "--format=json", "from '/dev/stdin'"],
        input=path.read_bytes(),
        capture_output=True,
        check=True,
    )
    assert piped.stdout == command("query", "--format=json", f"from '{path}'", text=False).stdout


@pytest.mark.parametrize(("suffix", "compress"), [("gz", gzip.compress), ("zst", zstd)])
def test_a_compressed_file_is_read_whole_or_not_at_all(db, tmp_path, suffix, compress):
    packed = compress(b"n\n" + b"".join(b"%d\n" % n for n in range(500_000)))
    path = tmp_path / f"t.csv.{suffix}"
    path.write_bytes(packed)
    assert read(db, f"(select sum(n) s from '{path}')") == [{"s": sum(range(500_000))}]
    for damaged in (packed[:-1], packed[: len(packed) // 2], packed + b"more"):
        path.write_bytes(damaged)
        with pytest.raises(sluice.FileError, match=r"ends too soon|damaged"):
            read(db, f"'{path}'")


def test_a_date_format_is_never_overruled(db, tmp_path):
    (tmp_path / "t.csv").write_text("d\n01/02/2024\n13/02/2024\n")
    with pytest.raises(sluice.FileError, match=r"line 3: .*13/02/2024"):
        read(db, reader_call(tmp_path / "t.csv", {"dateformat": "%m/%d/%Y"}))


def test_a_nested_value_blocks_only_its_column(db, tmp_path):
    (tmp_path / "t.json").write_text('[{"a": [1, {"b": "]"}], "n": 1}, {"n": 2, "late": true}]')
    assert read(db, f"(select n, late from '{tmp_path}/t.json')") == [
        {"n": 1, "late": None},
        {"n": 2, "late": True},
    ]
    with pytest.raises(sluice.UnsupportedError, match=r'"a".*LIST'):
        read(db, f"'{tmp_path}/t.json'")


def test_files_in_different_forms_make_one_table(db, tmp_path):
    records = records_of("orders")
    (tmp_path / "1.csv").write_text(as_csv(records, delimiter=";", spelling={"marks": (".", ",")}))
    (tmp_path / "2.jsonl").write_text(as_lines(records))
    assert read(db, f"'{tmp_path}/*'") == records * 2
