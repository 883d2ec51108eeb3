"""The corners of joins, subqueries, set operations, grouping sets and WITH, against DuckDB."""

import re
from pathlib import Path

import duckdb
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
