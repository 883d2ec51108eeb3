"""Parquet and Arrow files of every type, codec and encoding that PyArrow and DuckDB write."""

import random
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import sluice
from browser.files import assert_loads_as_natively
from oracle.compare import rows_of

TEXTS = ["", "a", "\ufeffstarts with a BOM", "año", "nul\0inside", "日本語" * 30, "a shared start"]
FLOATS = [0.0, -0.0, 1.5, -65504.0, float("nan"), float("inf"), 2.0**-24]


def decimals(kind):
    unscaled = (0, 1, -1, 255, -256, 10**kind.precision - 1, 1 - 10**kind.precision)
    return pa.array([Decimal(f"{value}e-{kind.scale}") for value in unscaled], kind)


def integers(dtype):
    limits = np.iinfo(dtype)
    return pa.array(np.array([0, 1, 100, limits.min, limits.max, limits.max - 1, 7], dtype))


MOMENTS = [0, 1, -1, 86_400, -62_135_596_800, 253_402_300_799, 1_000_000_007]
DAYS = [0, 1, -1, 365, -719_162, 2_932_896, 19_000]
SUPPORTED = {
    "flag": pa.array([True, False, True, True, False, False, True]),
    "nothing": pa.nulls(7),
    **{f"{u}int{n}": integers(f"{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)},
    **{f"float{n}": pa.array(np.array(FLOATS, f"float{n}")) for n in (16, 32, 64)},
    "decimal32": decimals(pa.decimal32(9, 2)),
    "decimal64": decimals(pa.decimal64(18, 18)),
    "decimal128": decimals(pa.decimal128(38, 10)),
    "decimal256": decimals(pa.decimal256(25, 0)),
    "date32": pa.array(DAYS, pa.date32()),
    "date64": pa.array([day * 86_400_000 for day in DAYS], pa.date64()),
    **{f"time_{unit}": pa.array(MOMENTS, pa.timestamp(unit)) for unit in ("s", "ms", "us", "ns")},
    **{f"zoned_{unit}": pa.array(MOMENTS, pa.timestamp(unit, "CET")) for unit in ("ms", "ns")},
    **{f"span_{unit}": pa.array(MOMENTS, pa.duration(unit)) for unit in ("s", "ms", "ns")},
    "text": pa.array(TEXTS),
    "large_text": pa.array(TEXTS, pa.large_string()),
    "text_view": pa.array(TEXTS, pa.string_view()),
    "labels": pa.array(TEXTS).dictionary_encode().cast(pa.dictionary(pa.uint64(), pa.string())),
    "levels": integers("int64").dictionary_encode().cast(pa.dictionary(pa.int8(), pa.int64())),
    "blob": pa.array(TEXTS, pa.binary()),
    "fixed_blob": pa.array([b"\xff\x00"] * 7, pa.binary(2)),
    "clock": pa.array(range(7), pa.time64("us")),
    "list": pa.array([[day, None] for day in DAYS]),
    "struct": pa.array([{"a": day, "b": str(day)} for day in DAYS]),
    "map": pa.array([[("a", day)] for day in DAYS], pa.map_(pa.string(), pa.int32())),
    "nested": pa.array([[{"a": [text, None], "b": {"c": 1.5}}, None] for text in TEXTS]),
}
UNSUPPORTED = {
    "decimal50": decimals(pa.decimal256(50, 2)),
    "wide_list": pa.array([[1, None]] * 7, pa.list_(pa.decimal256(50, 2))),
}


def make_table(rows, null_share=0.2):
    """Unsupported columns come first, since a reader must step over them."""
    rng = np.random.default_rng(rows)

    def draw(values):
        picks = pa.array(rng.integers(0, 7, rows), mask=rng.random(rows) < null_share)
        if pa.types.is_string_view(values.type):
            return values.cast(pa.string()).take(picks).cast(values.type)
        return values.take(picks)

    return pa.table({name: draw(values) for name, values in (UNSUPPORTED | SUPPORTED).items()})


def write_ipc(path, table, *, stream, rows_per_batch=None, **options):
    new_writer = pa.ipc.new_stream if stream else pa.ipc.new_file
    with new_writer(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, rows_per_batch)


def names_with(*parts):
    return [name for name in SUPPORTED if name.startswith(parts)]


def encoded(encoding, *parts):
    return {"use_dictionary": False, "column_encoding": dict.fromkeys(names_with(*parts), encoding)}


PARQUET_OPTIONS = {
    **{codec: {"compression": codec} for codec in ("none", "snappy", "gzip", "brotli", "lz4")},
    "zstd": {"compression": "zstd"},
    "plain": {"use_dictionary": False},
    "full dictionary": {"dictionary_pagesize_limit": 8, "write_batch_size": 64},
    "small pages": {"data_page_size": 1, "write_batch_size": 3, "row_group_size": 333},
    "no Arrow schema": {"store_schema": False},
    "version 1": {"version": "1.0", "coerce_timestamps": "ms", "allow_truncated_timestamps": True},
    "integer decimals": {"store_decimal_as_integer": True},
    "INT96": {"use_deprecated_int96_timestamps": True},
    "deltas": encoded("DELTA_BINARY_PACKED", "int", "uint", "date", "time"),
    "delta lengths": encoded("DELTA_LENGTH_BYTE_ARRAY", "text", "large"),
    "shared starts": encoded("DELTA_BYTE_ARRAY", "text", "large", "decimal", "float16"),
    "split bytes": encoded("BYTE_STREAM_SPLIT", "int", "uint", "float", "decimal"),
}


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
@pytest.mark.parametrize("options", PARQUET_OPTIONS.values(), ids=PARQUET_OPTIONS)
def test_parquet(db, tmp_path, options, page_version):
    path = tmp_path / "t.parquet"
    pq.write_table(make_table(1001), path, data_page_version=page_version, **options)
    assert assert_loads_as_natively(db, path) >= len(SUPPORTED)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("codec", [None, "lz4", "zstd"])
def test_arrow(db, tmp_path, codec, stream):
    path = tmp_path / "t.arrow"
    write_ipc(path, make_table(20_001), stream=stream, rows_per_batch=9001, compression=codec)
    assert assert_loads_as_natively(db, path) == len(SUPPORTED)


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
@pytest.mark.parametrize(("rows", "null_share"), [(0, 0), (1, 0), (999, 0), (999, 1)])
def test_no_rows_no_nulls_and_only_nulls(db, tmp_path, suffix, rows, null_share):
    path, table = tmp_path / f"t.{suffix}", make_table(rows, null_share)
    if suffix == "parquet":
        pq.write_table(table, path)
    else:
        write_ipc(path, table, stream=False)
    assert assert_loads_as_natively(db, path) == len(SUPPORTED)


@pytest.mark.parametrize("writer", ["parquet", "arrow", "duckdb v1", "duckdb v2"])
def test_more_rows_than_one_round_takes(db, tmp_path, writer):
    numbers = pa.array(np.arange(600_001))
    table = make_table(len(numbers)).select(["flag", "decimal64", "labels"])
    table = table.append_column("distinct", numbers.cast(pa.string()))
    table = table.append_column("wide", pc.multiply(numbers, 2**40 + 1))
    path = tmp_path / ("t.arrow" if writer == "arrow" else "t.parquet")
    if writer == "parquet":
        pq.write_table(table, path, row_group_size=555_555)
    elif writer == "arrow":
        write_ipc(path, table, stream=True)
    else:
        version = writer.split()[1]
        duckdb.from_arrow(table).query("t", f"copy t to '{path}' (parquet_version {version})")
    assert assert_loads_as_natively(db, path) == table.num_columns


def test_an_old_writers_timestamps_are_in_utc(db, tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(make_table(9).select(["time_ms", "int8"]), path, store_schema=False)
    # The converted type TIMESTAMP_MILLIS stays, and the logical type's field gets a new number.
    converted, logical, unknown = b"\x25\x12", b"\x4c", b"\x9c"
    path.write_bytes(path.read_bytes().replace(converted + logical, converted + unknown))
    assert assert_loads_as_natively(db, path) == 2
    assert db.sql("select time_ms from t").to_arrow().schema.types == [pa.timestamp("us", "UTC")]


@pytest.mark.parametrize("deltas", [False, True])
def test_a_stream_changes_its_dictionary(db, tmp_path, deltas):
    dictionaries = [["a", None], ["a", None, "b"], ["c", "a"], ["c", "a", "d"]]
    chunks = [pa.DictionaryArray.from_arrays([len(d) - 1, None, 0], d) for d in dictionaries]
    table = pa.table({"s": pa.chunked_array(chunks)})
    write_ipc(tmp_path / "t.arrows", table, stream=True, emit_dictionary_deltas=deltas)
    db.register("t", tmp_path / "t.arrows")
    assert db.sql("from t").to_arrow().to_pydict() == table.to_pydict()


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_invalid_utf8_is_an_error(db, tmp_path, suffix):
    path, table = tmp_path / f"t.{suffix}", pa.table({"s": pa.array([b"\xff"]).view(pa.string())})
    if suffix == "parquet":
        pq.write_table(table, path)
    else:
        write_ipc(path, table, stream=False)
    with pytest.raises(sluice.DataError, match=rf't\.{suffix}": column "s": .* not valid UTF-8'):
        db.register("t", path)


@pytest.mark.parametrize("kind", ["parquet", "delta parquet", "file", "stream", "lz4 stream"])
def test_damage_is_an_error_that_leaves_the_engine_usable(db, tmp_path, kind, request):
    path = tmp_path / ("t.parquet" if "parquet" in kind else "t.arrow")
    table = make_table(20).select(["list", "flag", "int64", "text", "text_view", "labels"])
    if "parquet" in kind:
        options = encoded("DELTA_BYTE_ARRAY", "text") if "delta" in kind else {}
        pq.write_table(table, path, compression="none", store_schema=False, **options)
    else:
        write_ipc(path, table, stream=kind != "file", compression="lz4" if "lz4" in kind else None)
    whole, rng = path.read_bytes(), random.Random(request.config.getoption("seed"))
    for length in (12, 101, len(whole) // 2 + 1, len(whole) - 9, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(sluice.FileError, match=path.name):
            db.register("t", path)
    refusals = 0
    for _ in range(max(20, request.config.getoption("queries") // 8)):
        damaged = bytearray(whole)
        for _ in range(4):
            damaged[rng.randrange(len(whole))] = rng.choice([0x7F, 0xFF, rng.randrange(256)])
        path.write_bytes(damaged)
        try:
            # Damage to a value cannot be told from another value.
            rows = db.register("t", path)["rows"]
        except (sluice.FileError, sluice.DataError, sluice.UnsupportedError):
            refusals += 1
        else:
            assert rows_of(db, "select count(*) from t") == [(rows,)]
    assert refusals > 0
