import csv
import random
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def column(db, query):
    return db.sql(query).to_arrow()[0].to_pylist()


def write_ipc(table, path, new_writer, compression=None):
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with new_writer(path, table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=700)


WRITERS = {
    "plain.parquet": lambda table, path: pq.write_table(table, path, use_dictionary=False),
    "groups.parquet": lambda table, path: pq.write_table(table, path, row_group_size=700),
    "spilled.parquet": lambda table, path: pq.write_table(
        table, path, dictionary_pagesize_limit=64, write_batch_size=16
    ),
    "file.arrow": lambda table, path: write_ipc(table, path, pa.ipc.new_file),
    "packed.feather": lambda table, path: write_ipc(table, path, pa.ipc.new_file, "zstd"),
    "stream.arrows": lambda table, path: write_ipc(table, path, pa.ipc.new_stream, "lz4"),
}


@pytest.fixture(scope="module")
def table():
    rows = range(5000)
    return pa.table(
        {
            "nested": [{"a": row, "b": [row]} for row in rows],
            "id": list(rows),
            "text": [None if row % 7 == 0 else f"é{row // 9}" for row in rows],
            "kind": pa.array([f"k{row % 3}" for row in rows]).dictionary_encode(),
        }
    )


@pytest.mark.parametrize("name", WRITERS)
def test_columns_are_read_as_queries_need_them(db, table, name):
    WRITERS[name](table, name)
    assert column(db, f"select count(*) from '{name}'") == [5000]
    for names in (["kind", "id"], ["text", "id"], ["nested"]):
        found = db.sql(f"select {', '.join(names)} from '{name}'").to_arrow()
        assert found.to_pylist() == table.select(names).to_pylist()


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_without_rows(db, table, name):
    WRITERS[name](table.slice(0, 0), name)
    assert column(db, f"select id from '{name}'") == []


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_is_named(db, table, name, tmp_path):
    WRITERS[name](table, name)
    path = tmp_path / name
    path.write_bytes(path.read_bytes()[:-101])
    with pytest.raises(sluice.FileError, match=name):
        db.sql(f"select id, text, kind from '{name}'")


def test_a_glob_reads_files_in_order_of_name(db, tmp_path):
    (tmp_path / "deep" / "er").mkdir(parents=True)
    for part in range(40):
        folder = "deep" if part < 20 else "deep/er"
        values = {"n": [part * 1000, part], "s": [f"s{part}", "both"]}
        pq.write_table(pa.table(values), f"{folder}/{part:02}.parquet")
    expected = [value for part in range(40) for value in (part * 1000, part)]
    assert column(db, "select n from 'deep/**/*.parquet'") == expected
    assert column(db, "select count(*) from 'deep/*.parquet' where s = 'both'") == [20]
    listed = "read_parquet(['deep/02.parquet', 'deep/01.parquet'])"
    assert column(db, f"select n from {listed}") == [2000, 2, 1000, 1]


def write_pair(first, second):
    pq.write_table(pa.table({"v": first}), "1.parquet")
    pq.write_table(pa.table({"v": second}), "2.parquet")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pa.array([-1], pa.int8()), pa.array([2**64 - 1], pa.uint64()), [-1, 2**64 - 1]),
        ([2**60], [0.5], [2**60, 0.5]),
        (pa.array([0.5], pa.float32()), [0.1], [0.5, 0.1]),
        ([Decimal("1.25")], [2**62], [Decimal("1.25"), 2**62]),
        ([date(2001, 2, 3)], [datetime(1, 1, 1, 1)], [datetime(2001, 2, 3), datetime(1, 1, 1, 1)]),
        ([None], ["x"], [None, "x"]),
    ],
)
def test_differing_types_widen(db, first, second, expected):
    write_pair(first, second)
    assert column(db, "select v from '*.parquet'") == expected


@pytest.mark.parametrize(("first", "second"), [([1], ["x"]), ([0.5], [2**60 + 1])])
def test_differing_types_never_lose_a_value(db, first, second):
    write_pair(first, second)
    with pytest.raises(sluice.FileError, match=r'2\.parquet.*column "v"'):
        db.sql("select v from '*.parquet'")


@pytest.mark.parametrize(("extension", "text"), [("csv", "v\n{}\n"), ("json", '{{"v": {}}}')])
def test_a_fraction_in_another_text_file_rounds_no_integer(db, tmp_path, extension, text):
    for name, value in (("half", 0.5), ("odd", 2**60 + 1)):
        (tmp_path / f"{name}.{extension}").write_text(text.format(value))
    assert column(db, f"select v from '*.{extension}'") == ["0.5", str(2**60 + 1)]


def test_a_rewritten_file_is_read_again(db, tmp_path):
    for text, expected in (("v\n1\n", [1]), ("v\n22\n3\n", [22, 3])):
        (tmp_path / "t.csv").write_text(text)
        assert column(db, "select v from 't.csv'") == expected


def test_a_late_fraction_in_csv(db, tmp_path):
    (tmp_path / "t.csv").write_text("v\n" + "2\n" * 30_000 + "0.25\n")
    assert column(db, "select sum(v) from 't.csv'") == [60000.25]


def test_leading_zeros_in_csv(db, tmp_path):
    (tmp_path / "t.csv").write_text("code\n0042\n42\n")
    assert column(db, "select count(distinct code) from 't.csv'") == [2]


def test_a_large_csv_with_line_ends_inside_quotes(db, tmp_path):
    generator = random.Random(1)
    parts = ["1,a\n" * 30, '"', "\r\n", "日本", ","]
    rows = [{"id": row, "s": "".join(generator.choices(parts, k=4))} for row in range(60_000)]
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["id", "s"])
        writer.writeheader()
        writer.writerows(rows)
    assert db.sql("select * from 't.csv'").to_arrow().to_pylist() == rows


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("'absent.csv'", sluice.FileError, 'no file matches "absent.csv"'),
        ("'ragged.csv'", sluice.FileError, 'file "ragged.csv": line 3'),
        ("read_parquet('ragged.csv')", sluice.FileError, 'file "ragged.csv"'),
        ("read_csv('ragged.csv', new_line = 'x')", sluice.UnsupportedError, "new_line"),
    ],
)
def test_faults_are_named(db, tmp_path, source, error, message):
    (tmp_path / "ragged.csv").write_text("a,b\n1,2\n3\n")
    with pytest.raises(error, match=message):
        db.sql(f"select * from {source}")
