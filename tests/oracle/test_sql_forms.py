"""Syntax, names, statements and parameters, against DuckDB."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, assert_same_rows

LINES = [
    line
    for name in ("forms.sql", "wider_forms.sql")
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
]
TABLE = """
    create table t as from (values
        (2, 'b', 2.5e0, 1.50, true, date '2020-01-31', timestamp '2020-01-31 23:59:58.25'),
        (1, 'a', 'nan', -12.25, false, '1999-12-31', '1969-07-20 20:17:40'),
        (null, null, null, null, null, null, null),
        (2, 'B', 0, 99.99, true, '2021-01-03', '2021-01-03'),
        (3, 'é', '-inf', 0.05, false, '2024-12-30', '2000-02-29 12:00')
    ) v(k, s, x, price, b, d, ts)
"""


@pytest.fixture(scope="module")
def engines():
    db, duck = sluice.connect("cpu"), reference.connect()
    db.sql(TABLE)
    duck.execute(TABLE)
    return db, duck


def assert_same_result(engines, sql, params=None):
    db, duck = engines
    actual, expected = db.sql(sql, params).to_arrow(), duck.execute(sql, params).to_arrow_table()
    assert actual.column_names == expected.column_names
    assert_same_rows(actual, expected)


@pytest.mark.parametrize("sql", [line for line in LINES if line and not line.startswith("--")])
def test_query(engines, sql):
    assert_same_columns(*engines, sql)
    assert_same_result(engines, sql)


@pytest.mark.parametrize(
    "script",
    [
        "describe t",
        "desc select k + 1, null as nothing, sum(price) from t group by 1",
        "create table a as select k, k, null from t; from a",
        "create temp table b(one) as select s, k from t order by s; from B",
        "create table c as select 1; create or replace table c as select 2 as two from c; from c",
        "create table if not exists t as select 1; select count(*) from t",
        "create table e as from t where false; select count(*), max(s) from e",
        "create table f as from t; drop table F; create table f as select 1; from f;",
        "drop table if exists g; select 1",
        "create table i1(a int, b decimal(4, 1), c timestamptz, d text,); from i1",
        "create table i2(a int, b text); insert into i2 values (1, 2), ('3', 'x'), (default, null)",
        "create table i3 as from t; insert into I3 from i3 where k > 1; from i3",
        "create table i4 as from t; insert into i4(s, k) values ('z', 1.5); from i4",
        "create table i5 as from t; insert into i5 by name select 7 PRICE, 'q' s; from i5",
        "create table i6(n bigint); insert into i6 (select (select max(k) from t)); from i6",
        "create table i7(n int, m int); insert into i7 select distinct k, null from t order by 1; "
        "insert into i7 select 1, 2 where false; from i7",
        "create table r as from t where k = (select max(k) from t); from r",
        "create table u as select 1 a; create view v as select (from u) as a; "
        "create or replace table u as select 2 a; select a in (from v) as found from u",
        "create view h(one) as select k, k, k, null from t where b -- why\n; from H",
        "create view i as select null n; select coalesce(n, 'x') from i",
        "create view j as from t; with t as (select 1) select j.s from j",
        "create table l as select 1 a; create temp view m as from l; "
        "create or replace table l as select 'x' b, 2 c; from m",
        "create view n as select 1; create or replace view n as select 2 union all from (select 3);"
        "create view if not exists n as select 4; create table if not exists n as select 5; from n",
        "create view o as from t; create view p as from o limit 1; describe p",
        "create view q as select 1; drop view Q; drop view if exists q; create table q as select 2;"
        "from q",
    ],
)
def test_statements(engines, script):
    assert_same_result(engines, script)


def test_show_tables():
    engines = sluice.connect("cpu"), reference.connect()
    assert_same_result(engines, "show tables")
    script = 'create table b as select 1; create view "Z" as from b; create table _a as from z;'
    assert_same_result(engines, f"{script} show tables")


@pytest.mark.parametrize(
    ("sql", "params"),
    [
        ("select ?, ?, ?, ?, ?", [1, 2**40, 0.5, "it's", True]),
        ("select ?, ?, ?", [Decimal("-1.50"), date(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 5, 6)]),
        ("select k::tinyint + ?, coalesce(?, s) from t where d > ?", [1, None, "2020-01-01"]),
        ("select $2, $1, $2 + k from t limit $1", [2, 10]),
        (
            "select date_trunc($unit, ts) from t where k in ($Low, $low + 1)",
            {"unit": "day", "low": 1},
        ),
        ("select k // $1, count(*) from t group by k // $1 order by 1", [2]),
        ("select (select ?), (select ?), k in (select ?) from t", [1, 2, 3]),
    ],
)
def test_parameters(engines, sql, params):
    assert_same_result(engines, sql, params)
