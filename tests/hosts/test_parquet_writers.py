"""Parquet files from writers that are old, careless or wrong."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from hosts import raw_parquet as raw
from hosts.raw_parquet import Long, ints, page, run, sized

TEXT = {1: raw.BYTE_ARRAY, 6: 0}
THREE = page(3, sized(run(1, 3)) + ints(1, 2, 3))
NINES = raw.dictionary_page(1, ints(9)) + page(
    2, sized(run(1, 2)) + b"\1" + run(0, 2), raw.DICTIONARY
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.parquet"


def first_scan(path, where="true"):
    return (
        sluice.connect("cpu").sql(f"select v from '{path}' where {where}").to_arrow()[0].to_pylist()
    )


def even_deltas(total, first, step):
    """Blocks of 128 in four lots, none of which needs a bit."""
    blocks = (raw.zigzag(step) + bytes(4)) * -(-(total - 1) // 128)
    return raw.varint(128) + raw.varint(4) + raw.varint(total) + raw.zigzag(first) + blocks


def compressed_page_that_denies_it():
    levels, values = run(1, 3), ints(7, 7, 7)
    body = levels + pa.compress(values, "snappy", asbytes=True)
    header = {1: 3, 2: 0, 3: 3, 4: raw.PLAIN, 5: len(levels), 6: 0, 7: False}
    return raw.thrift({1: 3, 2: len(levels + values), 3: len(body), 8: header}) + body


ODD_FILES = {
    "bit-packed levels": (10, page(10, b"\x07\x01" + ints(1, 2, 3, 4), levels=raw.BIT_PACKED), {}),
    "bit-packed levels in several blocks": (
        40_000,
        page(40_000, b"\x13" * 5000 + ints(*range(15_000)), levels=raw.BIT_PACKED),
        {},
    ),
    "hidden compression": (
        3,
        compressed_page_that_denies_it(),
        {"metadata": {4: raw.SNAPPY}, "writer": "parquet-cpp version 1.5.1-SNAPSHOT"},
    ),
    "an understated chunk": (
        2,
        NINES,
        {"metadata": {7: Long(len(NINES) - 40)}, "writer": "parquet-mr version 1.2.8"},
    ),
    "a chunk that names its own file": (3, THREE, {"chunk": {1: b"t.parquet"}}),
    "a wrong count of values": (3, THREE, {"metadata": {5: Long(4)}}),
    "a late dictionary": (5, THREE + NINES, {}),
    "spare differences": (3, page(3, sized(run(1, 3)) + even_deltas(500, 4, 2), raw.DELTA), {}),
    "spare lengths": (
        2,
        page(2, sized(run(1, 2)) + even_deltas(200, 1, 0) + b"ab" * 100, raw.DELTA_LENGTHS),
        {"node": TEXT},
    ),
    "statistics of the wrong types": (3, THREE, {"metadata": {12: {3: b"x", 5: 7}}}),
    "the old annotation for NULL": (3, THREE, {"node": {6: 24}}),
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_file_reads_as_in_pyarrow(path, name):
    rows, pages, options = ODD_FILES[name]
    raw.write(path, rows, pages, **options)
    assert first_scan(path) == pq.ParquetFile(path).read()[0].to_pylist()


@pytest.mark.parametrize(
    ("rows", "pages", "options", "message"),
    [
        (3, page(3, sized(run(2, 3)) + ints(1, 2, 3)), {}, "level is out of range"),
        (6, THREE + THREE, {"metadata": {7: Long(len(THREE))}}, "too few rows"),
        (4, NINES + NINES, {}, "two dictionaries"),
        (3, b"", {"metadata": {7: Long(30)}, "chunk": {1: b"other"}}, "in another file"),
    ],
)
def test_rows_are_not_guessed(path, rows, pages, options, message):
    raw.write(path, rows, pages, **options)
    with pytest.raises(sluice.Error, match=message):
        first_scan(path)


@pytest.mark.parametrize(
    ("writer", "is_believed"),
    [
        ("parquet-cpp version 1.5.1-SNAPSHOT", False),
        ("parquet-cpp-arrow version 5.0.0", False),
        ("parquet-cpp-arrow version 10.0.1", False),
        ("Arrow2 - Native Rust implementation of Arrow", False),
        ("parquet-cpp-arrow version 12.0.0", True),
    ],
)
def test_statistics_that_miss_rows(path, writer, is_believed):
    pages = page(3, sized(run(1, 2) + run(0, 1)) + sized(b"a", b"z"))
    statistics = {3: Long(0), 5: b"a", 6: b"a"}
    raw.write(path, 3, pages, node=TEXT, metadata={12: statistics}, writer=writer)
    assert first_scan(path, "v = 'z' or v is null") == ([] if is_believed else ["z", None])


@pytest.mark.parametrize(
    ("writer", "statistics", "node"),
    [
        ("unknown", {3: Long(3), 5: ints(3), 6: ints(1)}, {}),
        ("Polars", {3: Long(3)}, {}),
        ("Polars", {5: ints(2), 6: ints(1)}, {6: 13}),
    ],
)
def test_doubtful_statistics_skip_nothing(path, writer, statistics, node):
    raw.write(path, 3, THREE, node=node, metadata={12: statistics}, writer=writer)
    assert first_scan(path, "v = 3") == [3]


@pytest.mark.parametrize(
    "array",
    [
        pa.array([None, "x"]),
        pa.array(map(Decimal, [-300, 999, -1, 7, 7, 7]), pa.decimal128(30, 1)),
        pa.array([0.0, 0.0, 1.5, 2.0, -1.0, 2.0], pa.float16()),
    ],
    ids=lambda array: str(array.type),
)
@pytest.mark.parametrize("page_bytes", [1, 16, 40])
def test_statistics_that_polars_joins_from_pages(path, array, page_bytes):
    frame = pytest.importorskip("polars").from_arrow(pa.table({"v": array}))
    frame.write_parquet(path, data_page_size=page_bytes)
    values = array.drop_null().to_pylist()
    for value in values:
        assert first_scan(path, f"v = '{value}'") == [value] * values.count(value)
