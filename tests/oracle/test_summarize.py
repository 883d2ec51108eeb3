"""SUMMARIZE against DuckDB's, whose estimates are replaced by its exact aggregates."""

import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import rows_of
from oracle.edges import load_edges
from oracle.test_sql_forms import TABLE

FINITE = "select * exclude x, if(isfinite(x), x, null) x, k::float f, null n, k from t"


def check(db, duck, source):
    result = db.sql(f"summarize {source}").to_arrow()
    expected = duck.execute(f"summarize {source}").to_arrow_table()
    assert result.schema == pa.schema(expected.schema)
    names = ", ".join(f"c{n}" for n in range(len(expected)))
    rows = f"({source if ' ' in source else f'from {source}'}) q({names})"
    for n, (ours, theirs) in enumerate(zip(result.to_pylist(), expected.to_pylist(), strict=True)):
        exact = {"approx_unique": f"count(distinct c{n})"}
        if theirs["q50"] is not None:
            for percent in (25, 50, 75):
                quantile = f"quantile_cont(c{n}, {percent / 100})"
                exact[f"q{percent}"] = f"{quantile}::{theirs['column_type']}::varchar"
        values = duck.execute(f"select {', '.join(exact.values())} from {rows}").fetchone()
        theirs |= dict(zip(exact, values, strict=True))
        if theirs["std"] is not None:
            for name in ("avg", "std"):
                assert float(ours.pop(name)) == pytest.approx(float(theirs.pop(name)), rel=1e-12)
        assert ours == theirs


@pytest.mark.parametrize("source", [FINITE, f"{FINITE} where false", f"{FINITE} limit 1", "u"])
def test_small_tables(source):
    db, duck = sluice.connect("cpu"), reference.connect()
    script = f"{TABLE}; create view u as select s, k from t union all select 'z', (select 9)"
    db.sql(script)
    duck.execute(script)
    check(db, duck, source)


def test_the_edges_of_each_type():
    check(
        *load_edges("cpu"), "select a_i8, a_i32, a_u16, a_d4, a_d18, a_s, a_dt, a_ts, a_ns from t"
    )


def test_values_that_duckdb_cannot_summarize():
    db = sluice.connect("cpu")
    [row] = rows_of(db, "summarize values ('nan'::double), (1), (2)")
    assert row[2:7] == ("1.0", "nan", 3, "nan", None)
    [row] = rows_of(db, f"summarize select {2**63 - 1}")
    assert row[7:10] == (str(2**63 - 1),) * 3


def test_each_back_end_gives_the_same(backend):
    table = pa.table({"n": [n * n % 1009 for n in range(5000)], "s": ["a", None] * 2500})
    summaries = []
    for db in sluice.connect(backend), sluice.connect("cpu"):
        db.register("t", table)
        summaries.append(rows_of(db, "summarize t"))
    assert summaries[0] == summaries[1]
