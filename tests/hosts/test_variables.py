"""Frames that a query finds by their variable's name."""

import gc
import weakref
from datetime import date
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sluice

ROWS = 700_001  # Several segments, the last of them ragged.
shadowed = pa.table({"n": [1]})


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(1)
    whole = pa.table(
        {
            "n": np.arange(ROWS + 5),
            "k": pa.array(random.integers(0, 1000, ROWS + 5), mask=random.random(ROWS + 5) < 0.1),
            "s": pa.array([f"text {n}" for n in range(50)]).take(random.integers(0, 50, ROWS + 5)),
        }
    )
    return pa.Table.from_batches(whole.slice(5).to_batches(99_991))


@pytest.mark.parametrize("kind", ["arrow", "pandas", "objects", "polars", "result"])
@pytest.mark.parametrize(
    "query",
    [
        "select count(*) from frame",
        "select s, count(k), sum(n) from frame where k > 10 or k is null group by s order by s",
        "select n, s from frame where s like '%49' and n % 1000 = 3",
        "select n, s from frame limit 3 offset 400000",
        "select count(*), max(b.s) from frame a join frame b on a.k = b.n where a.n % 7 = 0",
        "select median(n), count(distinct k) from frame",
        "select n from frame qualify row_number() over (partition by s order by n desc) = 1 "
        "order by n",
    ],
)
def test_large_frames_give_duckdbs_answers(db, table, kind, query):
    frame = table
    expected = duckdb.sql(query).fetchall()
    frame = {  # noqa: F841 - the query reads it.
        "arrow": lambda: table,
        "pandas": table.to_pandas,
        "objects": lambda: table.to_pandas().astype({"s": object}),
        "polars": lambda: pl.from_arrow(table, rechunk=False),
        "result": lambda: (lambda given: db.sql("from given"))(table),
    }[kind]()
    assert db.sql(query).fetchall() == expected


@pytest.mark.parametrize("rows", [0, 1, 500_003])
def test_a_variable_holds_what_a_table_of_it_would(db, rows):
    random = np.random.default_rng(rows)

    def drawn(values, kind=None):
        return pa.array([*values, None], kind).take(random.integers(0, len(values) + 1, rows + 3))

    texts = drawn(["", "é", "more than twelve bytes"])
    columns = {
        "b": drawn([True, False]),
        "ends": drawn([-(2**63), 2**63 - 1, 0]),
        "u": drawn([0, 2**64 - 1], pa.uint64()),
        "f": drawn([0.5, -np.inf, np.nan], pa.float32()),
        "d": drawn([-0.0, 5e-324, np.inf, np.nan, 1e300]),
        "cost": drawn([Decimal("-1.5"), Decimal(10**30)], pa.decimal128(38, 2)),
        "t": drawn([0, 10**9], pa.timestamp("s", "Asia/Tokyo")),
        "views": texts.cast(pa.string_view()),
        "coded": texts.dictionary_encode(),
        "nothing": pa.nulls(rows + 3),
        "no_text": pa.nulls(rows + 3, pa.string()),
    }
    frame = pa.Table.from_batches(pa.table(columns).to_batches(7001)).slice(3)
    db.register("stored", frame)
    result = db.table("stored")  # noqa: F841
    query = "select columns(*)::text from {}"
    expected = db.sql(query.format("stored")).to_arrow()
    for name in "frame", "result":
        assert db.sql(query.format(name)).to_arrow().equals(expected)
        assert db.sql(f"describe {name}").fetchall() == db.sql("describe stored").fetchall()


def test_text_of_many_values_is_filtered_as_it_is_read(db):
    frame = pa.table({"s": pa.array([*range(ROWS), None]).cast(pa.string())})  # noqa: F841
    for query in [
        "select count(*) from frame where s <> '5'",
        "select s from frame where s like '%99999'",
        "select count(*) from frame where s = '5' or s is null",
    ]:
        assert db.sql(query).fetchall() == duckdb.sql(query).fetchall()


def test_text_that_is_not_utf8_is_refused(db):
    frame = pa.table({"s": pa.array([b"\xff"]).view(pa.string())})  # noqa: F841
    with pytest.raises(sluice.DataError, match=r'"s".*UTF-8'):
        db.sql("from frame")


def test_every_back_end_reads_a_frame(backend):
    frame = pd.DataFrame({"k": np.arange(50_000) % 3, "x": 0.5})  # noqa: F841
    result = sluice.connect(backend).cursor().sql("select sum(x) from frame where k = 1")
    assert (result.fetchall(), result.backend) == ([(8333.5,)], backend)


def test_only_what_is_used_is_encoded():
    """Whole, the frame would pass the limit, and one of its columns cannot be read at all."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame({f"x{n}": random.random(1_000_000) for n in range(8)})
    frame["mixed"] = pd.Series(["a", 1] * 500_000, dtype=object)
    db = sluice.connect("cpu", threads=1, memory_limit=40_000_000)
    with pytest.raises(MemoryError):
        db.register("t", frame.drop(columns="mixed"))
    assert db.sql("select max(x3) from frame").fetchall() == [(frame["x3"].max(),)]
    with pytest.raises(sluice.DataError, match='"mixed"'):
        db.sql("select max(mixed) from frame")


def test_a_column_that_arrow_cannot_hold_fails_only_its_queries(db):
    frame = pd.DataFrame({"n": [1, 2], "odd": [date(2020, 1, 1), 5], "z": [1j, 2j]})  # noqa: F841
    assert db.sql("select sum(n) from frame").fetchall() == [(3,)]
    for column in "odd", "z":
        with pytest.raises(sluice.UnsupportedError, match=f'"{column}"'):
            db.sql(f"select {column} from frame")


def test_frames_of_one_shape_keep_their_own_types(db):
    for dtype, expected in [("Int8", "TINYINT"), ("u2", "USMALLINT"), ("category", "BIGINT")]:
        frame = pd.DataFrame({0: pd.Series([1, 2], dtype=dtype)})  # noqa: F841
        result = db.sql('select "0" from frame')
        assert (result.types, result.fetchall()) == ([expected], [(1,), (2,)])


def test_a_local_variable_comes_before_a_global_one(db):
    assert db.sql("from shadowed").fetchall() == [(1,)]
    assert (lambda shadowed: db.sql("from shadowed"))(pa.table({"n": [2]})).fetchall() == [(2,)]


def test_other_variables_are_no_tables(db):
    number, options, kind = 1, {"a": [1]}, pd.DataFrame  # noqa: F841
    for name in "number", "options", "kind", "db", "Shadowed":
        with pytest.raises(sluice.BindError, match="unknown table"):
            db.sql(f"from {name}")
    with pytest.raises(sluice.BindError, match="unknown table"):
        db.sql("insert into shadowed values (1)")
    with pytest.raises(sluice.BindError, match="unknown table"):
        sluice.connect(config={"python_enable_replacements": False}).sql("from shadowed")


def test_every_call_finds_them(db):
    assert db.explain("select sum(n) from shadowed")["backend"] == "cpu"
    results = db.sql_all(["select sum(n) from shadowed", "select count(*) from shadowed"])
    assert [result.fetchall() for result in results] == [[(1,)], [(1,)]]


def test_a_stream_is_read_once_for_a_whole_statement(db):
    stream = pa.table({"n": [1, 2]}).to_reader()  # noqa: F841
    assert db.sql("select count(*) from stream a, stream b").fetchall() == [(4,)]


def test_an_error_of_a_lazy_frame_comes_through(db):
    lazy = pl.LazyFrame({"a": ["x"]}).select(pl.col("a").cast(int))  # noqa: F841
    with pytest.raises(pl.exceptions.InvalidOperationError):
        db.sql("from lazy")
    assert db.sql("select 1").fetchall() == [(1,)]


def test_nothing_holds_a_frame_after_its_query(db):
    values = np.arange(5)
    variables = {"db": db, "frame": pd.DataFrame({"n": values}, copy=False)}
    result = eval("db.sql('create table t as from frame; from frame')", variables)
    values[:] = 0
    alive = weakref.ref(values)
    del values, variables
    gc.collect()
    assert alive() is None
    assert result.fetchall() == db.sql("from t").fetchall() == [(n,) for n in range(5)]
