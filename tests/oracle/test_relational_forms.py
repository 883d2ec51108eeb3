"""The corners of joins, subqueries, set operations, grouping sets and WITH, against DuckDB."""

import re
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, assert_same_rows

LINES = Path(__file__).with_name("relational_forms.sql").read_text(encoding="utf-8").splitlines()
QUERIES = [line for line in LINES if line and not line.startswith("--")]
TABLES = """
    create table a as from (values
        (1, 'p', 10, date '2020-01-01'), (2, 'q', 20, '2020-01-02'), (2, 'r', 30, '2020-01-03'),
        (3, null, 40, null), (null, 'p', 50, '2020-01-02')
    ) v(k, s, x, d);
    create table b as from (values
        ('p', 1::bigint, 2e0), ('q', 2, 1), ('q', 2, 3), ('r', null, 4.5), (null, 5, null)
    ) v(s, k, y);
    create table c as from (values
        (1.0, timestamp '2020-01-01'), (2.5, '2020-01-02 12:00'), (3.0, '2020-01-03'), (null, null)
    ) v(k, ts);
    create table e(k int, s text)
"""


@pytest.fixture(scope="module")
def engines():
    db, duck = sluice.connect("cpu"), reference.connect()
    db.sql(TABLES)
    duck.execute(TABLES)
    return db, duck


def is_ordered(sql):
    """Whether it has an ORDER BY outside all parentheses."""
    while (outer := re.sub(r"\([^()]*\)", "", sql)) != sql:
        sql = outer
    return "order by" in sql


@pytest.mark.parametrize("sql", QUERIES)
def test_query(engines, sql):
    db, duck = engines
    assert_same_columns(db, duck, sql)
    actual, expected = db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table()
    assert_same_rows(actual, expected, ordered=is_ordered(sql), signed_zeros=False)


@pytest.mark.parametrize(
    "sql",
    [
        "select (select k from b)",
        "select (select k from b where k = 2)",
        "select (select y from b where b.k = a.k) from a",
        "from a where x > (select y from b where b.k <= a.k)",
        "select (select a.k union all select a.k) from a",
    ],
)
def test_a_scalar_subquery_with_two_rows_is_an_error(engines, sql):
    db, duck = engines
    with pytest.raises(reference.DATA_ERRORS):
        duck.execute(sql).fetchall()
    with pytest.raises(sluice.DataError):
        db.sql(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "select b.k from a semi join b using (k)",
        "select s from a full join b using (k)",
        "from a join b on true join c using (k)",
        "from a natural join (select 1 as z)",
        "from a asof join c on a.k = c.k",
        "from a asof join c on a.k >= c.k and a.d >= c.ts",
        "from a right join lateral (select a.k as v) on true",
        "from a where k = any (select k, y from b)",
        "select (select y from b where b.k = a.x) from a group by k",
        "select x from a limit (select a.k)",
        "select k from a intersect select k, y from b",
        "select k from a union select k from b order by x",
        "select k, k from a union by name select k from b",
        "select grouping(x) from a group by rollup (k)",
        "select grouping(k) from a",
        "select k from a where grouping(k) = 0 group by k",
        "with recursive r(n) as (select 1 union all select n, n from r) from r",
        "with r(n) as (select 1 union all select n + 1 from r where n < 3) from r",
    ],
)
def test_what_duckdb_cannot_bind_is_an_error(engines, sql):
    db, duck = engines
    with pytest.raises((duckdb.BinderException, duckdb.CatalogException)):
        duck.execute(sql)
    with pytest.raises(sluice.BindError):
        db.sql(sql)


def test_a_recursion_fails_only_in_a_round_that_its_limit_needs(engines):
    db, sql = engines[0], "with recursive r(n) as (select 1 union all select n * 10 from r) from r"
    assert db.sql(f"{sql} limit 10").to_arrow()["n"].to_pylist() == [10**n for n in range(10)]
    with pytest.raises(sluice.DataError):
        db.sql(f"{sql} limit 11")


def test_many_correlated_subqueries_in_one_list(engines):
    counts = ", ".join(f"(select count(*) from b where b.k < a.k + {n}) n{n}" for n in range(40))
    test_query(engines, f"select {counts} from a")


def test_a_chain_of_windows(engines):
    steps = "".join(
        f", w{n + 1} as (select x + max(x) over () % 7 as x from w{n})" for n in range(40)
    )
    test_query(engines, f"with w0 as (select x from a){steps} from w40")


def test_subqueries_that_each_read_the_last_one_twice(engines):
    sql = "select min(x) as v from a"
    for _ in range(30):
        sql = f"select (v + v) % 1000 as v from (select ({sql}) as v)"
    expected = 10 * 2**30 % 1000
    assert engines[0].sql(sql).to_arrow().to_pydict() == {"v": [expected]}


def test_a_limit_stops_a_join_of_a_trillion_pairs():
    db = sluice.connect("cpu")
    db.register("t", pa.table({"k": np.zeros(10**6, np.int32), "v": np.arange(10**6)}))
    rows = db.sql("select l.v as x, r.v as y from t l join t r using (k) limit 5").to_arrow()
    assert len({(row["x"], row["y"]) for row in rows.to_pylist()}) == 5


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([-(2**63), 2**63 - 1, 0, None, 0, 2**40]),
        pa.array([0.0, -0.0, float("nan"), float("inf"), None, 1e-300]),
        pa.array(np.arange(3000) % 2),  # More pairs than are held at once.
    ],
    ids=["wide", "floats", "repeated"],
)
@pytest.mark.parametrize("kind", ["inner", "full"])
def test_extreme_keys(keys, kind):
    db, duck = sluice.connect("cpu"), reference.connect()
    table = pa.table({"k": keys, "v": np.arange(len(keys))})
    db.register("t", table)
    duck.register("frame", table)
    duck.execute("create table t as from frame")
    join = f"t l {kind} join t r on l.k = r.k"
    test_query((db, duck), f"select count(*) as n, sum(l.v * r.v % 7) as s from {join}")
