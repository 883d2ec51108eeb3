"""Tables and views in schemas, against DuckDB."""

import duckdb
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_rows, rows_of
from oracle.test_changes import assert_same_answer, connect_both

SETUP = """
create schema Shop; create schema if not exists shop; create schema "other one";
create table t as select 1 as k;
create table shop.t as select 2 as k union all select 3;
create view "other one".v as select k + 10 as k from shop.t;
"""
LISTS = [
    "select table_schema, table_name, table_type from information_schema.tables order by all",
    "select table_name, column_name from information_schema.columns order by all",
]


@pytest.mark.parametrize(
    ("script", "query"),
    [
        ("select 1", 'select t.k, v.k from SHOP.t, memory."other one".v order by all'),
        ("insert into shop.t from main.t", "from shop.t order by k"),
        ("update shop.t set k = t.k * 2; delete from shop.t where k = 4", 'from "other one".v'),
        ("alter table shop.t rename to u", "from shop.u order by k"),
        ('drop view "other one".v; drop schema "other one"; drop table shop.t', "from t"),
        ('drop schema "other one" cascade; drop schema if exists absent', "from t"),
    ],
)
def test_a_schema_keeps_its_names_apart(script, query):
    engines = connect_both("cpu", SETUP, script)
    for sql in query, *LISTS:
        assert_same_answer(engines, sql)
    assert engines[0].sql("show tables").fetchall() == [("t",)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("create schema SHOP", "already exists"),
        ("create schema main", "already exists"),
        ("drop schema main", "cannot be dropped"),
        ("drop schema absent", "does not exist"),
        ("drop schema shop", "CASCADE"),
        ("create table absent.t as select 1", "does not exist"),
        ("from shop.absent", "unknown table"),
    ],
)
def test_what_duckdb_refuses(sql, message):
    db, duck = connect_both("cpu", SETUP)
    with pytest.raises(duckdb.Error):
        duck.execute(sql)
    with pytest.raises(sluice.BindError, match=message):
        db.sql(sql)


def test_a_new_schema_takes_in_no_table_by_its_spelling():
    db = sluice.connect("cpu")
    db.sql('create table "shop.t" as select 1')
    with pytest.raises(sluice.BindError, match="rename"):
        db.sql("create schema shop")


TABLES = """
    create schema Raw; create schema if not exists raw; create schema clean;
    create table t as select range k, 'main' v from range(3);
    create table raw.t as select range + 1 k, 'raw' v, {'x': range} p from range(3);
    create table memory.clean.u(k int); insert into clean.u values (2), (7);
"""
LISTED = "select table_schema, table_name, table_type from information_schema.tables order by all"


@pytest.fixture
def db():
    db = sluice.connect("cpu")
    db.sql(TABLES)
    return db


@pytest.mark.parametrize(
    "script",
    [
        "select t.k, raw.t.v, memory.raw.t.k, raw.t.p.x, t.p.x, t.* from RAW.t",
        "select main.t.v, raw.t.v from t join raw.t on main.t.k = raw.t.k order by raw.t.k",
        "from t where exists (from raw.t where raw.t.k = main.t.k)",
        "from raw.t where k not in (select k from t where memory.t.k = raw.t.k)",
        "with t as (select 9) from raw.t",
        "update raw.t set v = t.v || u.k from clean.u where raw.t.k = u.k; from raw.t",
        "delete from raw.t where t.k > 1; select k from raw.t union all select k from t",
        "create view clean.w as select u.k, v from u left join t using (k);"
        " from clean.w order by 1",
        "create view w as select v from raw.t; create view clean.w as from raw.t; from w",
        f"alter table raw.t rename to u; create view raw.t as from u; {LISTED}",
        f"drop table clean.u; drop schema clean; drop schema if exists clean; {LISTED}",
        f"drop schema raw cascade; create schema raw; {LISTED}",
        "select table_schema, column_name from information_schema.columns order by all",
        "select schema_name from information_schema.schemata"
        " where catalog_name = 'memory' order by 1",
        "show tables",
    ],
)
def test_names_with_their_schemas(db, script):
    duck = reference.connect()
    duck.execute(TABLES)
    actual, expected = db.sql(script).to_arrow(), duck.execute(script).to_arrow_table()
    assert actual.column_names == expected.column_names
    assert_same_rows(actual, expected)


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("from u", "unknown table"),
        ("from raw.u", 'unknown table "raw.u"'),
        ("select clean.t.k from raw.t", "unknown table"),
        ("select t.k from t, raw.t", "is in both"),
        ("create view raw.w as from t", "both main and"),
    ],
)
def test_a_name_that_finds_nothing_or_two(db, sql, words):
    with pytest.raises(sluice.Error, match=words):
        db.sql(sql)


def test_a_star_takes_a_schema(db):
    assert rows_of(db, "select main.t.* from t join raw.t on main.t.k = raw.t.k + 1") == [
        (2, "main")
    ]


def test_a_host_uses_the_whole_name(db):
    db.append("clean.u", {"k": [8]})
    assert rows_of(db, "from clean.u") == [(2,), (7,), (8,)]
