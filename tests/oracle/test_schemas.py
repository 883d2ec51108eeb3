"""Tables and views in schemas, against DuckDB."""

import duckdb
import pytest

import sluice
from oracle.test_changes import assert_same_answer, connect_both

SETUP = """
create schema Shop; create schema if not exists shop; create schema "other one";
create table t as select 1 as k;
create table shop.t as select 2 as k union all select 3;
create view "other one".v as select k + 10 as k from shop.t;
"""
LISTS = [
    "select lower(table_schema), table_name, table_type from information_schema.tables order by all",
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
