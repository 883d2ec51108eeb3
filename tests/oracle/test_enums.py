"""ENUM and CREATE TYPE, against DuckDB."""

import duckdb
import pytest

import sluice
from oracle.calls import SIGNATURES
from oracle.compare import rows_of
from oracle.test_changes import connect_both

SETUP = """
create type Mood as enum ('sad', 'ok', 'it''s great', '7');
create type if not exists mood as enum ('other');
create type side as enum ('z', 'ok');
create table t(id int, m mood, s side, text varchar, many mood[]);
insert into t values (1, 'ok', 'z', 'ok', ['7', 'sad']), (2, 'sad', 'ok', 'zest', []),
  (3, null, 'ok', null, null), (4, 'it''s great', null, 'sad', [null, 'ok']),
  (5, '7', 'z', '7', ['ok']), (6, 'ok', 'ok', 'Ok', ['it''s great']);
"""


@pytest.fixture(scope="module")
def engines(backend):
    return connect_both(backend, SETUP)


def assert_same(engines, sql):
    assert engines[0].sql(sql).fetchall() == engines[1].execute(sql).fetchall(), sql


@pytest.mark.parametrize(
    "sql",
    [
        "from t order by m desc, id",
        "select m, count(*), min(s), max(s), count(distinct s) from t group by m order by m",
        "select id from t where m = 'ok' or m in ('7', 'absent') order by id",
        "select id, m > 'ok', m > 'ok'::mood, m = s, m < text, m between 'ok' and 'sad' from t",
        "select m::text, try_cast(m as int), try_cast(text as mood), try_cast(m as side) from t",
        "select typeof(m), typeof(many), typeof(coalesce(m, 'ok')) from t",
        "select typeof(coalesce(m, null)) from t",
        "select upper(m), length(m), m || s, concat(m, 1), m like 's%', format('{}', m) from t",
        "select many::text, list_sort(many), many[1], to_json({'m': m}), 'ok' in many from t",
        "select min(m), median(m), mode(m), arg_max(id, m), string_agg(m, '/' order by m) from t",
        "select rank() over (order by m), lag(m, 1, 'ok') over (order by id) from t order by id",
        "select a.id, b.id from t a join t b on a.m = b.s or a.m = b.m order by all",
        "select id from t where m in (select text from t) order by id",
        "select m from t union select s from t order by 1",
        "select m from t union select m from t order by 1",
        "select enum_code(m), enum_first(m), enum_last(null::side), enum_range(m) from t",
        "select 'b'::enum('b', 'a') < 'a'::enum('b', 'a'), mood 'ok'",
        "select column_name, data_type from information_schema.columns order by all",
        "pivot (select m, s from t) on m using count(*) order by s",
    ],
)
def test_query(engines, sql):
    assert_same(engines, sql)


@pytest.mark.parametrize(
    "script",
    [
        "update t set m = 'sad' where id > 4; delete from t where m = 'ok'",
        "alter table t alter text type enum('zest', 'sad', 'ok', 'Ok', '7')",
        "create type e as enum (select text from t order by id); alter table t alter text type e",
        "create type words as text[]; create or replace table t as select id, many::words m from t",
        "create type e as enum ('a'); drop type e; drop type if exists e; alter table t add e side",
        "copy t to '{file}'; copy t from '{file}'",
    ],
)
def test_script(script, tmp_path):
    engines = connect_both("cpu", SETUP, script.format(file=tmp_path / "t.csv"))
    for sql in "from t order by m, id", "select typeof(columns(*)) from t":
        assert_same(engines, sql)


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("insert into t(m) values ('Sad')", "Sad"),
        ("select text::mood from t", "zest"),
        ("select 1::mood", "cannot cast"),
        ("select sum(m) from t", "ENUM"),
        ("select m + 1 from t", "ENUM"),
        ("select null::moody[]", "unknown type"),
        ("create type mood as int", "already exists"),
        ("create type int as text", "built-in"),
        ("create type e as enum ('a', 'a')", "twice"),
        ("drop type e", "does not exist"),
    ],
)
def test_what_duckdb_refuses(sql, words):
    db, duck = connect_both("cpu", SETUP)
    with pytest.raises(duckdb.Error):
        duck.execute(sql).fetchall()
    with pytest.raises(sluice.Error, match=words):
        db.sql(sql)


def test_no_function_takes_a_label_for_its_place():
    db, duck = connect_both("cpu", SETUP)
    compared, different = 0, []
    for name, _, family, _ in SIGNATURES:
        if name in ("array_value", "json_valid"):  # These are listed differences.
            continue
        for arguments in "m", "m, m", "many", "many, m", "m, 1":
            sql = f"select {name}({arguments})::text from t where id = 4"
            try:
                actual = rows_of(db, sql)
                expected = duck.execute(sql).fetchall()
            except (sluice.Error, duckdb.Error):
                continue
            compared += 1
            different += [(family, sql, actual, expected)] * (actual != expected)
    assert different == []
    assert compared > 100


def test_a_host_appends_labels():
    db, _ = connect_both("cpu", SETUP)
    db.append("t", {"id": [9], "m": ["sad"]})
    assert rows_of(db, "select min(m), count(m) from t where id > 5") == [("sad", 2)]
    with pytest.raises(sluice.DataError, match="glad"):
        db.append("t", {"m": ["glad"]})
