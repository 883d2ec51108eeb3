"""Dates and timestamps of 'infinity', in a file that DuckDB wrote."""

import pytest

import sluice
from oracle import reference
from oracle.compare import rows_of


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("infinite") / "t.parquet"
    reference.connect().execute(f"""
        copy (
            select id, s::date d, s::timestamp t, s::timestamp_ms ms, s::timestamp_ns ns
            from (values (0, 'infinity'), (1, '-infinity'), (2, '2024-07-01'), (3, '1999-12-31'),
                         (4, null)) v(id, s)
        ) to '{path}'""")
    return path


@pytest.mark.parametrize(
    "expr",
    [
        *("d", "t", "ms", "ns", "d::timestamp", "t::date", "ns::timestamp", "d + id", "d - 1"),
        *("year(d)", "month(t)", "hour(t)", "date_trunc('month', t)"),
        *("d > timestamp '2024-06-01'", "d = 'infinity'", "d = t", "t + interval 1 month"),
        *("strftime(d, '%Y')", "dayname(d)", "monthname(t)", "isfinite(d)", "isinf(t)"),
    ],
)
def test_on_the_host(path, expr):
    sql = f"select ({expr})::varchar from '{path}' order by id"
    assert rows_of(sluice.connect("cpu"), sql) == reference.connect().execute(sql).fetchall()


@pytest.mark.parametrize(
    "test",
    [
        "year(d) is null",
        "year(d + id) > 2000",
        "d > timestamp '2024-06-01'",
        "d = t",
        "d = t::date",
    ],
)
def test_in_a_scan(backend, path, test):
    sql = f"select id from '{path}' where {test} order by id"
    assert rows_of(sluice.connect(backend), sql) == reference.connect().execute(sql).fetchall()


@pytest.mark.parametrize(
    "expr",
    ["epoch(t)", "t - interval 1 day", "date '2000-01-01' - d", "time_bucket(interval 1 month, t)"],
)
def test_arithmetic_never_makes_them_finite(path, expr):
    with pytest.raises(sluice.DataError, match="infinite date"):
        sluice.connect("cpu").sql(f"select {expr} from '{path}'")


def test_a_quantile_beside_an_infinity_is_infinite(path):
    sql = "select (median(t) filter (id % 2 = 0))::text, (median(d) filter (id % 2 = 1))::text"
    found = rows_of(sluice.connect("cpu"), f"{sql} from '{path}'")
    assert found == [("infinity", "-infinity")]


@pytest.mark.parametrize("column", ["d", "t", "ns"])
def test_pandas_and_numpy_are_not_given_finite_ones(path, column):
    db = sluice.connect("cpu")
    for convert in (sluice.Result.to_pandas, sluice.Result.to_numpy):
        with pytest.raises(sluice.DataError, match=f'"{column}" holds an infinite'):
            convert(db.sql(f"select {column} from '{path}'"))
        assert len(convert(db.sql(f"select {column} from '{path}' where isfinite(d)"))[column]) == 2


@pytest.mark.parametrize(
    "query",
    [
        "select dayname(e) from (select d + id e, id from {}) order by id",
        "select monthname(max(d)) from {}",
        "select count(*) from {} where dayname(d + id) is null",
    ],
)
def test_after_an_expression_is_rewritten(path, query):
    sql = query.format(f"'{path}'")
    assert rows_of(sluice.connect("cpu"), sql) == reference.connect().execute(sql).fetchall()
