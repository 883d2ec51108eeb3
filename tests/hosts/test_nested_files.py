"""Nested values on their way in and out, against PyArrow and Python's JSON."""

import gzip
import json
import uuid
from datetime import date, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import sluice
from oracle.compare import rows_of

ROWS = 3000


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def events():
    """NULL and empty values come at every level."""

    def unless(row, period, value):
        return None if row % period == 0 else value

    def column(make, arrow_type=None):
        return pa.array([unless(row, 13, make(row)) for row in range(ROWS)], arrow_type)

    def place(row):
        return unless(row, 5, {"city": unless(row, 3, f"c\0{row % 40}"), "lat": row / 8})

    return pa.table(
        {
            "id": range(ROWS),
            "tags": column(lambda row: [unless(row + n, 7, f"t{n}") for n in range(row % 4)]),
            "user": column(lambda row: {"n": row % 9, "place": place(row), "seen": [row] * 2}),
            "grid": column(lambda row: [unless(n, 3, list(range(n - 1))) for n in range(row % 5)]),
            "items": column(
                lambda row: [{"price": Decimal(row) / 4, "on": date(2020, 1, 1 + row % 28)}, None]
            ),
            "counts": column(
                lambda row: [(f"k{n}", unless(row, 2, n)) for n in range(row % 3)],
                pa.map_(pa.string(), pa.int32()),
            ),
            "raw": column(lambda row: bytes([row % 256, 0, 255])),
            "clock": column(lambda row: time(row % 24, 5, 6, row)),
        }
    )


def read(db, sql):
    table = db.sql(sql).to_arrow()
    table.validate(full=True)
    return table.to_pylist()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"use_dictionary": False, "data_page_version": "2.0", "row_group_size": 700},
        {"data_page_size": 64, "write_batch_size": 7, "use_compliant_nested_type": False},
    ],
)
def test_parquet(db, events, options):
    pq.write_table(events, "t.parquet", **options)
    for _ in range(2):
        assert read(db, "from 't.parquet'") == events.to_pylist()


@pytest.mark.parametrize("source", ["'t.parquet'", "'part*.parquet'", "'t.arrow'", "held"])
def test_a_field_alone(db, events, source):
    pq.write_table(events, "t.parquet", row_group_size=700)
    pq.write_table(events[:1000], "part1.parquet")
    pq.write_table(events[1000:], "part2.parquet")
    with pa.ipc.new_file("t.arrow", events.schema) as writer:
        writer.write_table(events, max_chunksize=900)
    db.register("held", events)
    flat = events.select(["user"]).flatten().flatten()
    expected = list(zip(*(column.to_pylist() for column in flat), strict=True))
    fields = "e.user.n, e.user.place.city, e.user.place.lat, e.user.seen"
    for _ in range(3):
        assert rows_of(db, f"select {fields} from {source} e") == expected
    kept = [row for row in expected if row[2] is not None and row[2] > 300]
    assert rows_of(db, f"select {fields} from {source} e where e.user.place.lat > 300") == kept


def test_a_field_is_read_without_the_others(db):
    names = [f"name {row}" for row in range(ROWS)]
    table = pa.table({"s": [{"text": name, "n": 2} for name in names]})
    pq.write_table(table, "t.parquet", write_page_checksum=True, compression="none")
    with open("t.parquet", "r+b") as file:
        file.seek(2000)
        file.write(b"damage")
    assert rows_of(db, "select sum(s.n) from 't.parquet'") == [(2 * ROWS,)]
    with pytest.raises(sluice.FileError):
        db.sql("select max(s.text) from 't.parquet'")


def test_a_map_without_a_key_is_an_error(db, tmp_path):
    maps = pa.array([[(7, None), (8, None)], []], pa.map_(pa.int32(), pa.int32()))
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"m": maps}), path, compression="none", use_dictionary=False)
    # The definition levels 2, 2, 1 become 2, 1, 1.
    path.write_bytes(path.read_bytes().replace(b"\x03\x1a\x00", b"\x03\x16\x00"))
    with pytest.raises(sluice.DataError, match="a key that is NULL"):
        db.sql("from 't.parquet'")


def test_slices_and_other_layouts_of_arrow(db, events):
    db.register("t", events[17:400])
    assert read(db, "from t") == events[17:400].to_pylist()
    pairs = [[1, None], None, [3, 4], [5, 6]]
    item = pa.int16()
    for layout in (pa.large_list(item), pa.list_(item, 2), pa.list_view(item)):
        db.register("t", pa.table({"v": pa.array(pairs, layout)[1:]}))
        assert rows_of(db, "from t") == [(pair,) for pair in pairs[1:]]
    key = uuid.UUID(int=2**127 + 5)
    db.register("t", pa.table({"u": pa.array([key.bytes], pa.uuid())}))
    assert rows_of(db, "select u, typeof(u) from t") == [(str(key), "UUID")]


@pytest.mark.parametrize("name", ["out.parquet", "out.arrow"])
def test_what_copy_writes(db, events, name):
    db.register("t", events)
    db.sql(f"copy t to '{name}'")
    written = pq.read_table(name) if name.endswith("parquet") else pa.ipc.open_file(name).read_all()
    assert written.to_pylist() == read(db, f"from '{name}'") == events.to_pylist()


def test_json_both_ways(db, events, tmp_path):
    records = events.select(["id", "tags", "user", "grid"]).to_pylist()
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert read(db, "from 'in.jsonl'") == records
    db.sql("copy (from 'in.jsonl') to 'out.json' (array)")
    assert json.loads((tmp_path / "out.json").read_text()) == records


def test_the_types_of_json_rest_on_every_file(db, tmp_path):
    (tmp_path / "1.json").write_text('{"s": {"a": 1}, "l": [], "mixed": [1], "none": {}}')
    (tmp_path / "2.json").write_text('{"s": {"b": "x", "a": 0.5}, "l": [true], "mixed": {"k": 2}}')
    assert rows_of(db, "select s, s.b, l, mixed, none from '*.json'") == [
        ({"a": 1.0, "b": None}, None, [], "[1]", []),
        ({"a": 0.5, "b": "x"}, "x", [True], '{"k":2}', None),
    ]


def test_the_command_prints_them(command):
    sql = "select [1, null] l, {'a': 'x y', 'b': [date '2020-01-02']} s, map {1: 2.5} m"
    assert json.loads(command("query", "--format", "json", sql).stdout) == [
        {"l": [1, None], "s": {"a": "x y", "b": ["2020-01-02"]}, "m": {"1": 2.5}}
    ]
    assert command("query", "--format", "csv", sql).stdout.splitlines()[1] == (
        "\"[1, NULL]\",\"{'a': x y, 'b': [2020-01-02]}\",{1=2.5}"
    )


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.zst", "t.jsonl.gz", "t.json.zst"])
def test_copy_compresses_text(db, tmp_path, name):
    rows = "select range as n, 'row ' || range as s from range(100000)"
    plain = name.rsplit(".", 1)[0]
    db.sql(f"copy ({rows}) to '{name}'; copy ({rows}) to '{plain}'")
    with gzip.open(name) if name.endswith("gz") else pa.input_stream(name) as file:
        assert file.read() == (tmp_path / plain).read_bytes()
    assert rows_of(db, f"from '{name}'") == rows_of(db, rows)


@pytest.mark.parametrize("codec", ["zstd", "gzip", "brotli", "lz4", "uncompressed"])
def test_copy_compresses_parquet(db, codec):
    db.sql(f"copy (from range(1000)) to 't.parquet' (compression {codec})")
    assert pq.read_metadata("t.parquet").row_group(0).column(0).compression == codec.upper()
    assert rows_of(db, "select sum(range) from 't.parquet'") == [(499500,)]


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_copy_partitions(db, kind):
    cities = ["Oslo", "a/b=c %20", "..", None, "NULL", "é"]
    table = pa.table({"n": range(60), "city": cities * 10, "year": [2023, 2024, 2024, 1] * 15})
    db.register("t", table)
    copy = f"copy t to 'out' (format {kind}, partition_by (year, city)"
    assert rows_of(db, f"{copy})") == [(60,)]
    theirs = pyarrow.dataset.dataset("out", format=kind, partitioning="hive").to_table()
    assert theirs.sort_by("n").to_pylist() == table.to_pylist()
    with pytest.raises(sluice.FileError, match="OVERWRITE_OR_IGNORE"):
        db.sql(f"{copy})")
    db.sql(f"{copy}, overwrite_or_ignore)")
    assert read(db, "from 'out/' order by n") == table.to_pylist()
