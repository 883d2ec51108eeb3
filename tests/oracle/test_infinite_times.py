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
        "strftime(d, '%Y')",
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


@pytest.mark.parametrize("expr", ["epoch(t)", "t - interval 1 day", "date '2000-01-01' - d"])
def test_arithmetic_never_makes_them_finite(path, expr):
    with pytest.raises(sluice.DataError, match="infinite date"):
        sluice.connect("cpu").sql(f"select {expr} from '{path}'")
