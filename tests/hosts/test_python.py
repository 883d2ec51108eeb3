import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

import sluice

PARAMETERS = [
    None,
    True,
    *(-(2**31), 2**31, 2**63, -(2**63) - 1, 2**64),
    *(0.1, -0.0, 5e-324, float("inf"), float("nan")),
    *(Decimal(text) for text in ("0", "-1.50", "0.5", "0.05", "9" * 38, "9" * 39, "NaN")),
    *("", "it's; -- é\0"),
    date(1, 2, 3),
    datetime(2024, 2, 29, 1, 2, 3, 4),
]


def value(result):
    return result.to_arrow()[0][0].as_py()


@pytest.mark.parametrize("parameter", PARAMETERS, ids=ascii)
def test_parameters_are_typed_as_in_duckdb(db, parameter):
    found = db.sql("select ? as v", [parameter]).to_arrow()
    expected = duckdb.execute("select ? as v", [parameter]).to_arrow_table()
    assert found[0].type == expected[0].type
    assert repr(found.to_pylist()) == repr(expected.to_pylist())


def test_a_decimal_with_a_positive_exponent(db):
    assert value(db.sql("select ?", [Decimal("1.2E+3")])) == 1200


def test_instants_and_spans_come_back_equal(db):
    instant = datetime(2024, 1, 1, 2, 3, tzinfo=timezone(timedelta(hours=5.5)))
    for given in (instant, timedelta(days=-2, microseconds=7)):
        assert value(db.sql("select ?", [given])) == given


def test_numbered_and_named_parameters(db):
    assert value(db.sql("select $2 - $1", (1, 10))) == 9
    assert value(db.sql("select $a * $a + $b", {"b": 1, "a": 3})) == 10


@pytest.mark.parametrize("parameter", [b"x", {1}, 2**127])
def test_unsupported_parameters(db, parameter):
    with pytest.raises(sluice.UnsupportedError, match="parameter"):
        db.sql("select ?", [parameter])


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ("select from where", sluice.ParseError),
        ("select * from absent", sluice.BindError),
        ("select ?", sluice.BindError),
        ("select sum(distinct 1) over ()", sluice.UnsupportedError),
        ("select 'x'::integer", sluice.DataError),
        ("select * from 'absent.csv'", sluice.FileError),
    ],
)
def test_errors_have_their_class_and_keep_the_connection(db, query, error):
    with pytest.raises(error) as caught:
        db.sql(query)
    assert isinstance(caught.value, sluice.Error)
    assert value(db.sql("select 1")) == 1


def test_misuse_raises_ordinary_exceptions(db):
    with pytest.raises(ValueError, match=r"cpu, cuda.*not 'gpu'"):
        sluice.connect("gpu")
    with pytest.raises(ValueError, match="threads"):
        sluice.connect(threads=0)
    with pytest.raises(TypeError, match="list does not"):
        db.register("t", [1])
    with pytest.raises(TypeError, match="list or a dict"):
        db.sql("select ?", "x")


def test_a_result_says_how_it_ran(db):
    db.register("t", pa.table({"n": [1, 2, 2]}))
    result = db.sql("select 0; select count(*) from t where n > 1")
    assert (value(result), result.backend) == (2, "cpu")
    assert result.strategy
    assert result.elapsed_ms > 0


def test_threads_share_a_connection(db):
    db.register("t", pa.table({"n": range(100_000)}))

    def count_below(limit):
        return value(db.sql("select count(*) from t where n < ?", [limit]))

    limits = list(range(0, 100_000, 500))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_below, limits)) == limits


def test_a_stream_cannot_deadlock_its_connection(db):
    batches = (db.sql("select 1 as n").to_arrow().to_batches()[0] for _ in range(2))
    reader = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int32()}), batches)
    with pytest.raises(sluice.Error, match="may not use the connection"):
        db.register("t", reader)


def test_ctrl_c_stops_a_call_and_keeps_the_connection(db):
    batch = pa.record_batch({"n": [1]})
    heard = []

    def endless():
        signal.raise_signal(signal.SIGINT)
        yield from itertools.repeat(batch, 100_000)

    # A handler that raised would end the stream by itself, without Sluice's help.
    previous = signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    try:
        with pytest.raises(sluice.CancelledError):
            db.register("t", pa.RecordBatchReader.from_batches(batch.schema, endless()))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert heard
    assert value(db.sql("select 1")) == 1


def test_queries_sent_together_share_a_scan(db):
    db.register("t", pa.table({"n": range(100_000)}))
    results = db.sql_all(
        ["select sum(n) from t", ("select count(*) from t where n < ?", [10]), "select 1; select 2"]
    )
    found = [(value(result), result.queries_in_scan) for result in results]
    assert found == [(4_999_950_000, 2), (10, 2), (1, 1), (2, 1)]
    assert db.sql_all([]) == []
    with pytest.raises(sluice.BindError, match="nothing"):
        db.sql_all(["select sum(n) from t", "select nothing from t"])
    with pytest.raises(TypeError, match="list"):
        db.sql_all("select 1")
