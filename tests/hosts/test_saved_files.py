"""A file reads as its clean form does, or is refused with the option that settles it."""

import gzip
import subprocess

import pytest

import sluice
from saved.forms import FORMS, TABLES, as_csv, as_lines, reader_call, records_of, zstd

pytestmark = pytest.mark.filterwarnings("ignore:.*of bare delimiters")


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


def test_an_array_of_mixed_values(db, tmp_path):
    (tmp_path / "t.json").write_text('[{"a": [1, {"b": "]"}], "n": 1}, {"n": 2, "late": true}]')
    assert read(db, f"'{tmp_path}/t.json'") == [
        {"a": ["1", '{"b":"]"}'], "n": 1, "late": None},
        {"a": None, "n": 2, "late": True},
    ]


def test_files_in_different_forms_make_one_table(db, tmp_path):
    records = records_of("orders")
    (tmp_path / "1.csv").write_text(as_csv(records, delimiter=";", spelling={"marks": (".", ",")}))
    (tmp_path / "2.jsonl").write_text(as_lines(records))
    assert read(db, f"'{tmp_path}/*'") == records * 2
