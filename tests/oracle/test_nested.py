"""Lists, structs, maps, JSON and the other types that are held as bytes, against DuckDB."""

import warnings
from pathlib import Path

import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, rows_of

LINES = Path(__file__).with_name("nested_forms.sql").read_text(encoding="utf-8").splitlines()
TABLE = """
    create table t(
        id int, k int, s text, n int[], w text[], p struct(x int, name text), m map(text, int),
        deep struct("at" date, tags text[])[], j json
    );
    insert into t values
        (1, 2, 'b', [1, 2, 3], ['b', 'a b'], {'x': 1, 'name': 'ann'}, map {'a': 1, 'b': null},
            [{'at': '2020-01-31', 'tags': ['x', 'y']}], '{"a": "é", "b": [1, {"c": null}]}'),
        (2, 1, 'a', [], [''], {'x': null, 'name': null}, map {}, [], '[10, 20]'),
        (3, null, null, null, null, null, null, null, null),
        (4, 2, '7', [1, 2, 3], ['7', null], {'x': 300, 'name': 'n, "o"'}, map {'7': -1},
            [null, {'at': null, 'tags': []}, {'at': '1999-12-31', 'tags': ['y']}], 'null'),
        (5, 3, 'é', [2, null, -300], ['b'], {'x': 2, 'name': 'ann'}, map {'é': 5, 'a': 2},
            [{'at': '2020-01-31', 'tags': null}], '{"b": [2.50, {"c": "deep"}], "a": {}}')
"""
LARGE = """
    create table big as select range as id, {'k': range % 7, 'in': {'s': 's' || range % 1000}} as p,
        if(range % 11 = 0, null, range(range % 4)) as n from range(200000)
"""


def connect(backend, script=TABLE):
    db, duck = sluice.connect(backend), reference.connect()
    db.sql(script)
    duck.execute(script)
    return db, duck


@pytest.fixture(scope="module")
def engines():
    return connect("cpu")


def assert_same_result(engines, sql):
    db, duck = engines
    actual, expected = db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table()
    actual.validate(full=True)
    assert actual.schema.types == expected.schema.types
    # As text, NaN equals itself.
    assert repr([c.to_pylist() for c in actual]) == repr([c.to_pylist() for c in expected])


@pytest.mark.parametrize("sql", [line for line in LINES if line and not line.startswith("--")])
def test_query(engines, sql):
    assert_same_columns(*engines, sql)
    assert_same_result(engines, sql)


@pytest.mark.parametrize(
    "change",
    [
        "insert into t(id, n, p) values (6, '[4, 5]', (8, 'row'))",
        "update t set p = {'x': p.x + 1, 'name': s}, n = list_append(n, k) where id > 1",
        "delete from t where p.x = 1",
        "alter table t drop column s",
        "alter table t alter p type struct(name text, x double)",
    ],
)
def test_fields_follow_a_change(change):
    db, duck = engines = connect("cpu")
    query = "select p.x, p.name, p, n from t"
    assert_same_result(engines, query)
    db.sql(change)
    duck.execute(change)
    assert_same_result(engines, query)


@pytest.mark.parametrize(
    ("expr", "error", "words"),
    [
        ("w::int[]", sluice.DataError, "cannot cast"),
        ("map([k, k], [1, 2])", sluice.DataError, "key"),
        ("map([1], n)", sluice.DataError, "key"),
        ("list_reduce(n, lambda a, x: a + x)", sluice.DataError, "empty"),
        ("list_transform(n, lambda x: x * 2147483647)", sluice.DataError, "does not fit"),
        ("s::json", sluice.DataError, "JSON"),
        ("s::uuid", sluice.DataError, "UUID"),
        ("p.nmae", sluice.BindError, "nmae"),
        ("n + 1", sluice.BindError, "INTEGER"),
        ("{'a': 1, 'A': 2}", sluice.BindError, "two fields"),
        ("unnest(k)", sluice.BindError, "unnest"),
    ],
)
def test_errors(engines, expr, error, words):
    with pytest.raises(error, match=words):
        engines[0].sql(f"select {expr} from t")


def test_a_lambda_fails_only_for_the_items_that_it_reaches(engines):
    sql = "select [x::int for x in w if x = '7'] from t"
    assert rows_of(engines[0], sql) == [([],), ([],), (None,), ([7],), ([],)]


@pytest.mark.parametrize(
    "sql",
    [
        "select p.k, max(p.in.s), sum(id) from big where p.in.s like 's1%' group by 1 order by 1",
        "select n, count(*), max(p) from big group by n order by n",
        "select len(n), sum(n[2]), count(*) filter (2 in n) from big group by 1 order by 1",
        "select n, p from big where n > [0] order by p desc, id limit 5",
        "select count(*) from big a join (select distinct n from big) b using (n)",
    ],
)
def test_many_rows(backend, sql):
    assert_same_result(connect(backend, LARGE), sql)


def test_unnest_tells_a_forced_gpu_that_it_ran_on_the_cpu(device):
    engines = connect(device, LARGE)
    with pytest.warns(RuntimeWarning, match="unnest"):
        assert_same_result(
            engines,
            "select x, sum(id) from (select id, unnest(n) x from big) group by 1 order by 1",
        )


@pytest.mark.parametrize("excluded", ["no others", "current row", "group", "ties"])
@pytest.mark.parametrize(
    "frame",
    [
        "rows between 2 preceding and 3 following",
        "rows between 1 following and 4 following",
        "range between 1 preceding and current row",
        "groups between unbounded preceding and unbounded following",
    ],
)
def test_a_frame_that_excludes(backend, frame, excluded):
    script = """create table r as select range id, range % 2 g, range // 6 o,
        nullif(range * 37 % 11, 3) x from range(60)"""
    calls = "count(*)", "sum(x)", "min(x)", "max(x::text)", "median(x)", "count(distinct x)"
    calls += "list(x)", "first_value(x)", "last_value(x ignore nulls)", "nth_value(x, 3)"
    # Which of the tied rows comes first is fixed only by a unique order.
    if not frame.startswith("rows"):
        calls = (*calls[:6], "first_value(o)", "last_value(o)", "nth_value(o, 3)")
    order = "o, id" if frame.startswith("rows") else "o"
    items = ", ".join(f"{call} over w" for call in calls)
    window = f"partition by g order by {order} {frame} exclude {excluded}"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*window function", RuntimeWarning)
        assert_same_result(
            connect(backend, script), f"select {items} from r window w as ({window}) order by id"
        )


def test_an_interval_keeps_its_months_in_a_table_and_in_arrow():
    script = "create table spans as select to_months(range::int) + interval 2 day v from range(14)"
    assert_same_result(connect("cpu", script), "select v, v * 2 from spans order by v desc")


def test_listed_differences(engines):
    sql = "select [-0e0]::text, [1, 2]::int[3], list_distinct([3, 1, 3, null, 2])"
    assert rows_of(engines[0], sql) == [("[0.0]", [1, 2], [3, 1, 2])]
