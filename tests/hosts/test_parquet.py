"""Sluice's Parquet decoder against the values that PyArrow and DuckDB wrote."""

import random
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice

ROWS = 20_000
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def table():
    """Each type: required, with scattered NULLs, and with runs of NULLs and of few values."""
    rng = np.random.default_rng(1)
    wide = rng.integers(-(10**17), 10**17, ROWS)
    reals = rng.normal(size=ROWS)
    reals[::97] = rng.choice([np.nan, np.inf, -0.0, 5e-324], len(reals[::97]))
    arrays = {
        name: pa.array(rng.integers(np.iinfo(name).min, np.iinfo(name).max, ROWS, name, True))
        for name in INTEGERS
    } | {
        "bool": pa.array(wide % 2 == 0),
        "float": pa.array(reals.astype("float32")),
        "double": pa.array(reals),
        "date": pa.array((wide % 40_000 - 20_000).astype("int32")).cast(pa.date32()),
        "millis": pa.array(wide // 10**5).cast(pa.timestamp("ms")),
        "nanos": pa.array(wide).cast(pa.timestamp("ns")),
        "text": pa.array(["é" * (n % 5) + str(n)[: n % 19] for n in wide.tolist()]),
    }
    for digits in (9, 18, 38):
        numbers = [Decimal(f"{n * 10**20 // 10 ** (38 - digits)}e-2") for n in wide.tolist()]
        arrays[f"decimal{digits}"] = pa.array(numbers, pa.decimal128(digits, 2))
    rows = np.arange(ROWS)
    fields, columns = [], []
    for name, array in arrays.items():
        fields += [pa.field(name, array.type, nullable=False)]
        fields += [pa.field(f"{name}_{kind}", array.type) for kind in ("holes", "runs", "none")]
        columns += [
            array,
            array.take(pa.array(rows, mask=rng.random(ROWS) < 0.2)),
            array.take(pa.array(rows // 50 % 7, mask=rows // 3000 % 2 == 0)),
            pa.nulls(ROWS, array.type),
        ]
    return pa.table(columns, schema=pa.schema(fields))


def assert_reads_as(db, path, expected):
    found = db.sql(f"select * from '{path}'").to_arrow()
    assert found.column_names == expected.column_names
    for name in found.column_names:
        ours, theirs = found[name], expected[name].cast(found[name].type)
        if pa.types.is_floating(ours.type):
            assert repr(ours.to_pylist()) == repr(theirs.to_pylist()), name
        else:
            assert ours.equals(theirs), name


def encodings(table, integers, texts):
    def of(field):
        if pa.types.is_boolean(field.type):
            return "RLE"
        if pa.types.is_floating(field.type):
            return "BYTE_STREAM_SPLIT"
        if pa.types.is_decimal(field.type):
            return "DELTA_BYTE_ARRAY" if texts == "DELTA_BYTE_ARRAY" else "BYTE_STREAM_SPLIT"
        return texts if pa.types.is_string(field.type) else integers

    return {"use_dictionary": False, "column_encoding": {f.name: of(f) for f in table.schema}}


LAYOUTS = {
    "usual": lambda _: {},
    "plain": lambda _: {"use_dictionary": False, "store_decimal_as_integer": True},
    "spilled": lambda _: {"dictionary_pagesize_limit": 500, "data_page_size": 2000},
    "deltas": lambda table: encodings(table, "DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY"),
    "split": lambda table: encodings(table, "BYTE_STREAM_SPLIT", "DELTA_LENGTH_BYTE_ARRAY"),
}


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_type_in_every_encoding(db, table, layout, version):
    options = LAYOUTS[layout](table)
    pq.write_table(table, "t.parquet", row_group_size=17_001, data_page_version=version, **options)
    assert_reads_as(db, "t.parquet", table)


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_every_codec(db, command, table, codec):
    some = table.select(["int64", "text_holes"])
    pq.write_table(some, "t.parquet", compression=codec)
    assert_reads_as(db, "t.parquet", some)
    # The command loads the Arrow library only now.
    done = command("query", "--output", "copy.parquet", "select * from 't.parquet'")
    assert done.returncode == 0, done.stderr
    assert_reads_as(db, "copy.parquet", some)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_what_duckdb_writes(db, table, version):
    duckdb.from_arrow(table).query("t", f"copy t to 't.parquet' (parquet_version {version})")
    assert_reads_as(db, "t.parquet", table)


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False}])
def test_a_row_group_in_several_parts(db, options):
    rows = np.arange(800_003)
    numbers = pa.array(rows * 7919 % 300_007, mask=rows % 11 == 0)
    large = pa.table({"n": numbers, "s": numbers.cast(pa.string()), "odd": rows % 2 == 1})
    pq.write_table(large, "t.parquet", max_rows_per_page=7001, **options)
    assert_reads_as(db, "t.parquet", large)  # Streamed.
    assert_reads_as(db, "t.parquet", large)


WIDE = pa.decimal256(50, 2)


@pytest.mark.parametrize("arrow_type", [WIDE, pa.list_(WIDE), pa.struct({"a": WIDE})])
def test_other_types_are_refused_by_name(db, arrow_type):
    pq.write_table(pa.table({"m": [1], "v": pa.nulls(1, arrow_type), "n": [2]}), "t.parquet")
    assert db.sql("select m + n from 't.parquet'").to_arrow()[0].to_pylist() == [3]
    with pytest.raises(sluice.UnsupportedError, match="DECIMAL"):
        db.sql("select v from 't.parquet'")


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_and_instants_are_read_in_microseconds(db, unit):
    def table(unit, zone):
        seconds = pa.array([-5, None, 86_401])
        spans = seconds.cast(pa.duration("s")).cast(pa.duration(unit))
        instants = seconds.cast(pa.timestamp("s", zone)).cast(pa.timestamp(unit, zone))
        return pa.table({"span": spans, "instant": instants})

    pq.write_table(table(unit, "Asia/Tokyo"), "t.parquet")
    assert db.sql("from 't.parquet'").to_arrow() == table("us", "UTC")


def test_a_dictionary_of_durations_reads_as_in_pyarrow(db):
    pq.write_table(
        pa.table({"v": pa.array([5], pa.duration("s")).dictionary_encode()}), "t.parquet"
    )
    assert_reads_as(db, "t.parquet", pq.read_table("t.parquet"))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (pa.array([b"\xff"]).view(pa.string()), "not valid UTF-8"),
        (pa.array([2**62]).cast(pa.timestamp("ms")), "out of range for TIMESTAMP"),
    ],
)
def test_values_that_their_type_cannot_hold(db, array, message):
    pq.write_table(pa.table({"v": array}), "t.parquet")
    with pytest.raises(sluice.Error, match=f'"t.parquet": column "v": .*{message}'):
        db.sql("select v from 't.parquet' where v is not null")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_damaged_file_gives_rows_or_an_error(db, table, layout, tmp_path):
    some = table.select(["int32_holes", "bool", "double", "text_holes", "decimal38_runs"])[
        2950:3050
    ]
    codec = "snappy" if layout in ("plain", "usual") else "none"
    pq.write_table(some, "t.parquet", compression=codec, **LAYOUTS[layout](some))
    whole = (tmp_path / "t.parquet").read_bytes()
    rng = random.Random(2)
    errors = 0
    for attempt in range(300):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[rng.randrange(len(whole))] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
        (tmp_path / f"{attempt}.parquet").write_bytes(damaged)
        try:
            db.sql(f"select * from '{attempt}.parquet'")
        except sluice.Error:
            errors += 1
    assert errors > 0


def write_large_page():
    rng = random.Random(3)
    texts = [rng.randbytes(rng.randrange(90)).hex() if row % 9 else None for row in range(19_000)]
    options = {"use_dictionary": False, "data_page_size": 2**24, "write_statistics": False}
    pq.write_table(pa.table({"s": texts}), "t.parquet", compression="snappy", **options)
    return texts


def test_a_large_page_is_decompressed_in_pieces(db):
    texts = write_large_page()
    assert db.sql("select s from 't.parquet'").to_arrow()["s"].to_pylist() == texts


@pytest.mark.parametrize("place", [*range(8, 40, 3), 2**17, 2**20])
def test_a_damaged_large_page_is_refused(db, tmp_path, place):
    write_large_page()
    damaged = bytearray((tmp_path / "t.parquet").read_bytes())
    damaged[place : place + 200] = b"\xff" * 200
    (tmp_path / "t.parquet").write_bytes(damaged)
    with pytest.raises(sluice.FileError, match=r"t\.parquet"):
        db.sql("select s from 't.parquet'")
