"""Arrow's types as Python's values and pandas' columns, against what DuckDB makes of them."""

import datetime as dt
from fractions import Fraction

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import sluice
from sluice import _duckdb_types, _native

VALUES = [
    "time '01:02:03.000004'",
    "'a\\x00\\xff'::blob",
    "'b'::enum('a', 'b')",
    "interval '14 months -3 days 5 microseconds'",
    "[1, 2]",
    "[1, null]",
    "[]::int[]",
    "['a', 'b']",
    "[[1.5::double], []]",
    "{'a': 1, 'b': {'c': 'x', 'd': null::date}}",
    "[{'a': 1.5}, {'a': null}]",
    "map {'a': 1, 'b': null}",
    "map {[1]: 'a'}",
]


def rows_of(value):
    return duckdb.sql(f"select if(range % 3 = 1, null, {value}) v from range(6)")


@pytest.mark.parametrize("value", VALUES)
def test_values(value):
    table = rows_of(value).to_arrow_table().slice(1)
    found = _native.RowReader(table.__arrow_c_stream__()).take(None)
    assert repr(found) == repr(rows_of(value).fetchall()[1:])


@pytest.mark.parametrize("value", [*VALUES[:-3], *VALUES[-2:], f"'{'1' * 32}'::uuid"])
def test_columns(value):
    rows = rows_of(value)
    found = _duckdb_types.data_frame(rows.to_arrow_table().slice(1), [str(rows.types[0])])["v"]
    expected = rows_of(value).df()["v"][1:]
    assert (found.dtype, repr(found.tolist())) == (expected.dtype, repr(expected.tolist()))


def test_decimals_become_the_nearest_floats(db):
    random = np.random.default_rng(1)
    for scale in 0, 2, 22, 30:
        digits = [
            int(n) * 7**power for power in range(0, 30, 3) for n in random.integers(-9e9, 9e9, 9)
        ]
        texts = {"t": np.array([f"{n}e-{scale}" for n in digits])}  # noqa: F841
        found = db.sql(f"select t::decimal(38, {scale}) d from texts").df()["d"].tolist()
        assert found == [float(Fraction(n, 10**scale)) for n in digits]


def test_instants_are_in_utc(db):
    result = db.sql("select timestamptz '2020-01-02 03:04:05+01' t union all select null")
    instant = dt.datetime(2020, 1, 2, 2, 4, 5, tzinfo=dt.UTC)
    assert result.fetchall() == [(instant,), (None,)]
    column = result.df()["t"]
    assert (str(column.dtype), column[0], column.isna()[1]) == (
        "datetime64[us, UTC]",
        instant,
        True,
    )


def test_times_that_do_not_fit_are_errors(db):
    with pytest.raises(sluice.DataError, match="9999"):
        db.sql("select date '10000-01-01'").fetchall()
    for value in "'infinity'::date", "'-infinity'::timestamp", "date '300000-01-01'":
        with pytest.raises(sluice.DataError, match='"t"'):
            db.sql(f"select {value} t").df()


def test_texts_that_look_alike_stay_apart(db):
    texts = ["", "\0", "\0\0", "a", "a\0", "\0a", "\1", "é", "1234567", "12345678"] * 99
    table = pa.table({"t": texts})  # noqa: F841
    assert db.sql('from "table"').fetchall() == [(text,) for text in texts]


def test_frames_are_the_callers_own(db):
    result = db.sql("select 1::bigint a, 2.5::double b, 'x' c")
    frame = result.df()
    frame.loc[0] = [5, 5.0, "y"]
    result.fetchnumpy()["a"][0] = 7
    assert result.fetchall() == [(1, 2.5, "x")]
    assert [len(batch) for batch in db.sql("from range(5)").arrow(2)] == [2, 2, 1]
    assert (
        db.sql("create table t (n int)").df().shape == db.sql("drop table t").pl().shape == (0, 0)
    )
