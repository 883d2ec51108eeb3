"""UPDATE, DELETE, ALTER TABLE and COPY FROM, against DuckDB."""

import random

import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, assert_same_rows, rows_of
from oracle.test_sql_forms import TABLE

OTHER = "create table u as from (values (2, 'two'), (3, 'three'), (9, 'nine')) v(k, name)"


def connect_both(backend, *setup):
    engines = sluice.connect(backend), reference.connect()
    for sql in setup:
        engines[0].sql(sql)
        engines[1].execute(sql)
    return engines


def change_both(engines, sql):
    db, duck = engines
    result, counts = db.sql(sql), duck.execute(sql).fetchall()
    if not sql.startswith(("alter", "insert")):
        assert [(result.to_arrow()["Count"][0].as_py(),)] == counts, sql


def assert_same_answer(engines, sql):
    db, duck = engines
    assert_same_columns(db, duck, sql)
    assert_same_rows(db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table())


@pytest.mark.parametrize(
    "script",
    [
        "update t set k = k + 1, s = s || k",
        "update t set k = price, price = k where b",
        "update t set s = null, d = default, x = '1e3' where k is null or k = 1",
        "update t set ts = ts + interval 1 month where false",
        "update T as a set K = (select max(k) from t where k < a.k) where a.s in (select s from t)",
        "update t set s = name from u where t.k = u.k",
        "update t set k = 10 // (k - 2), s = (k * 1000000000)::text where k < 3",
        "delete from t",
        "truncate t; insert into t(k) values (7)",
        "delete from t where k = 2",
        "delete from t where x > 1 or null",
        "delete from t a where not exists (from u where k = a.k)",
        "delete from t using u where t.k < u.k and name != 'nine'",
        "alter table t add column note text; update t set note = s where b",
        "alter table t add if not exists k text; alter table t drop column if exists absent",
        "alter table t drop s; alter table t rename k to s; insert into t(s) values (5)",
        "alter table t alter k type text; alter table t alter column price set data type int",
        "alter table t alter s type bigint using length(s) + k",
        "delete from t; alter table t add n int; alter table t alter k type date using null",
        "alter table t rename to w; alter table u rename to t; alter table if exists u drop k",
    ],
)
def test_statement(script):
    engines = connect_both("cpu", TABLE, OTHER)
    for sql in script.split("; "):
        change_both(engines, sql)
    assert_same_answer(engines, "from t")
    assert rows_of(engines[0], "show tables") == engines[1].execute("show tables").fetchall()


@pytest.mark.parametrize(
    ("sql", "error", "words"),
    [
        ("update t set k = 1, price = price * 100", sluice.DataError, "DECIMAL"),
        ("delete from t where k = 1 or s::int > 0", sluice.DataError, "cannot cast"),
        ("alter table t alter s type int", sluice.DataError, "cannot cast"),
        ("update t set k = max(k)", sluice.BindError, "aggregate"),
        ("update t set k = 1, K = 2", sluice.BindError, "twice"),
        ("update t set prise = 1", sluice.BindError, 'did you mean "price"'),
        ("update t set k = columns('k|x')", sluice.BindError, "one expression"),
        ("delete from v", sluice.BindError, "is a view"),
        ("alter table t add S int", sluice.BindError, "already has"),
        ("alter table t rename k to s", sluice.BindError, "already has"),
        ("alter table t rename to v", sluice.BindError, "already exists"),
    ],
)
def test_a_failure_changes_nothing(sql, error, words):
    engines = connect_both("cpu", TABLE, "create view v as from t")
    with pytest.raises(error, match=words):
        engines[0].sql(sql)
    assert_same_answer(engines, "from t")


def test_a_deleted_value_leaves_no_trace(backend):
    db = sluice.connect(backend)
    db.sql("""create table t as select range id, if(range = 7, 'x', (range % 3)::text) s,
        if(range = 8, 'nan'::double, range % 5) x, nullif(range, 9) n from range(50000)""")
    db.sql("delete from t where id = 100; delete from t where id in (7, 8, 9, 49999)")
    left = [n for n in range(49999) if n not in (7, 8, 9, 100)]
    assert rows_of(db, "select sum(s::int), sum(x), count(n), max(id), max(s) from t") == [
        (sum(n % 3 for n in left), sum(n % 5 for n in left), len(left), 49998, "2")
    ]


def test_a_row_with_several_matches_changes_once():
    db = sluice.connect("cpu")
    db.sql("create table t as from range(4) r(n)")
    assert rows_of(db, "update t set n = n + 10 from range(3) where n <= range") == [(3,)]
    assert rows_of(db, "from t") == [(10,), (11,), (12,), (3,)]


def test_many_changes_to_a_table_of_several_segments(backend):
    def rows(first, end):
        return f"select range id, range % 97 n, 'v' || range % 1000 s from range({first}, {end})"

    engines = connect_both(
        backend, f"create table t as {rows(0, 70_000)}", f"insert into t {rows(70_000, 90_000)}"
    )
    choose = random.Random(24)
    for step in range(12 if backend == "cpu" else 3):
        start = choose.randrange(90_000)
        where = choose.choice(
            [f"id between {start} and {start + 20_000}", f"n = {step}", f"id = {start}"]
        )
        verb = ["update t set n = nullif(n + 50, 60), s = s || n", "delete from t"][step % 3 // 2]
        change_both(engines, f"{verb} where {where}")
        assert_same_answer(engines, "select min(n), max(s), count(n), sum(id * n) from t")
    assert_same_answer(engines, "from t")


def test_columns_without_a_type_or_with_an_unsupported_one():
    db, wide = sluice.connect("cpu"), pa.nulls(3, pa.decimal256(50, 0))
    db.register("t", pa.table({"k": [1, 2, 3], "nothing": pa.nulls(3), "items": wide}))
    db.sql("delete from t where k = 2; update t set k = -k where k > 1; alter table t drop items")
    assert rows_of(db, "from t") == [(1, None), (-3, None)]


@pytest.mark.parametrize(
    ("name", "text", "clauses"),
    [
        ("a.csv", "code,n,day\n007,1,2020-01-02\n,2,\n", "t from '{}'"),
        ("a.txt", "007|1\nNA|2\n", "t(code, n) from '{}' (delimiter '|', header false, null 'NA')"),
        ("a.json", '{"n": 1, "code": "007", "day": "2020-01-02"}\n', "t from '{}'"),
        ("a.parquet", None, "t from '{}'"),
    ],
)
def test_copy_from(tmp_path, name, text, clauses):
    engines = connect_both("cpu", "create table t(code text, n smallint, day date)")
    path = tmp_path / name
    if text is None:
        engines[1].execute(f"copy (select 7 a, 1.0 b, '2020-01-02' c) to '{path}'")
    else:
        path.write_text(text)
    change_both(engines, f"copy {clauses.format(path)}")
    assert_same_answer(engines, "from t")
