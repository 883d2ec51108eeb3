from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sluice

TEXTS = ["", None, "é", "longer than an inline view", "é"]
DECIMALS = [Decimal("-999.99"), None, Decimal("0.01")]
MOMENTS = [datetime(1969, 12, 31, 23, 59, 59), None, datetime(2200, 1, 1)]
DAYS = [date(1, 1, 1), None, date(9999, 12, 31)]
FLOATS = [-0.0, None, 2.0**-24, 65504.0, float("inf"), float("nan")]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]

# The type that goes in, its values, and the type that comes out if it differs.
CASES = [
    *((pa.type_for_alias(n), [np.iinfo(n).min, None, np.iinfo(n).max], None) for n in INTEGERS),
    (pa.bool_(), [True, None, False, False], None),
    (pa.float16(), FLOATS, pa.float32()),
    (pa.float32(), FLOATS, None),
    (pa.float64(), FLOATS, None),
    (pa.decimal32(5, 2), DECIMALS, pa.decimal128(5, 2)),
    (pa.decimal64(18, 2), DECIMALS, pa.decimal128(18, 2)),
    (pa.decimal128(38, 2), DECIMALS, None),
    (pa.decimal256(38, 2), DECIMALS, pa.decimal128(38, 2)),
    (pa.date32(), DAYS, None),
    (pa.date64(), DAYS, pa.date32()),
    *((pa.timestamp(unit), MOMENTS, pa.timestamp("us")) for unit in ("s", "ms", "us")),
    (pa.timestamp("ns"), MOMENTS, None),
    (pa.timestamp("ms", "UTC"), MOMENTS, pa.timestamp("us", "UTC")),
    (pa.duration("s"), [-5, None, 86_401], pa.duration("us")),
    *((text, TEXTS, pa.string()) for text in (pa.string(), pa.large_string(), pa.string_view())),
    (pa.dictionary(pa.int8(), pa.string()), TEXTS, pa.string()),
    (pa.dictionary(pa.int64(), pa.float64()), [0.5, None, -1.0], pa.float64()),
    (pa.null(), [None], pa.int32()),
]


def round_trip(db, data):
    db.register("t", data)
    table = db.sql("select * from t").to_arrow()
    table.validate(full=True)
    return table


@pytest.mark.parametrize(("given", "values", "returned"), CASES, ids=[str(c[0]) for c in CASES])
def test_every_type_in_slices(db, given, values, returned):
    array = pa.array(values * 20, given)
    sliced = pa.chunked_array([array[3:], array[:0], pa.array(values[::-1], given), array[9:11]])
    found = round_trip(db, pa.table({"v": sliced}))[0]
    assert found.type == (returned or given)
    assert repr(found.to_pylist()) == repr(sliced.to_pylist())


def test_an_offset_on_the_batch_itself(db):
    rows = pa.array([{"n": n, "s": str(n)} for n in range(20)])
    assert round_trip(db, pa.chunked_array([rows[13:]])).to_pylist() == rows[13:].to_pylist()


def test_many_batches_with_their_own_dictionaries(db):
    chunks = [pa.array([f"{n % 50}", None, f"x{n}"]).dictionary_encode() for n in range(3000)]
    given = pa.chunked_array(chunks)
    assert round_trip(db, pa.table({"v": given}))[0].to_pylist() == given.to_pylist()


def test_dictionaries_far_larger_than_their_batches(db):
    words = [pa.array([None, *(f"{letter}{n}" for n in range(100))]) for letter in "ab"]
    words[1] = words[1][1:]
    picks = ([99, None, 0, 7], [], [None], [3, 3])
    given = pa.chunked_array(
        pa.DictionaryArray.from_arrays(pa.array(rows, pa.int8()), entries)
        for entries in (*words, words[0])
        for rows in picks
    )
    assert round_trip(db, pa.table({"v": given}))[0].to_pylist() == given.to_pylist()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_data_frames(db, frame):
    data = {"n": [1, 2, 3], "s": ["a", None, "a string that is not inline"]}
    assert round_trip(db, frame(data)).to_pydict() == data


def test_other_libraries_read_a_result_after_its_connection_is_gone():
    result = sluice.connect().sql("select 7.25::double as x, 'y' as s")
    assert pl.DataFrame(result).rows() == [(7.25, "y")]
    assert pa.table(result).to_pylist() == [{"x": 7.25, "s": "y"}]


def test_repeated_names_are_made_distinct_as_in_duckdb(db):
    table = pa.table([[1]] * 5, names=["a", "A", "a", "b", "a_1"])
    assert round_trip(db, table).column_names == duckdb.from_arrow(table).columns


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (pa.sparse_union([pa.field("a", pa.int8())]), "UNION"),
        (pa.list_(pa.decimal256(39, 0)), "DECIMAL"),
        (pa.decimal256(39, 0), "DECIMAL"),
    ],
)
def test_an_unsupported_column_blocks_only_its_own_queries(db, given, name):
    db.register("t", pa.table({"odd": pa.nulls(2, given), "n": [1, 2]}))
    assert db.sql("select max(n) as m from t").to_arrow().to_pylist() == [{"m": 2}]
    with pytest.raises(sluice.UnsupportedError, match=name):
        db.sql("select odd from t")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (pa.array([2**62], pa.timestamp("s")), "out of range for TIMESTAMP"),
        (pa.array([b"\xff"]).view(pa.string()), "UTF-8"),
        (pa.DictionaryArray.from_arrays([1], ["a"], safe=False), "outside its dictionary"),
    ],
    ids=["overflow", "text", "index"],
)
def test_bad_values_name_their_column(db, array, message):
    with pytest.raises(sluice.DataError, match=f'column "v": .*{message}'):
        db.register("t", pa.table({"v": array}))


def test_a_stream_that_fails_leaves_the_old_table(db):
    batch = pa.record_batch({"n": [1]})

    def batches():
        yield batch
        raise OSError("the source dried up")

    db.register("t", pa.table({"n": [5]}))
    with pytest.raises(sluice.DataError, match="dried up"):
        db.register("t", pa.RecordBatchReader.from_batches(batch.schema, batches()))
    assert db.sql("select n from t").to_arrow().to_pylist() == [{"n": 5}]
