"""Variance, correlation, quantiles and the greatest values of each group."""

import math

import numpy as np
import pyarrow as pa
import pytest

import sluice
from gpu.support import Pair, draw_keys, explain
from oracle.compare import assert_same_columns, rows_of
from oracle.reference import exact_covariance

ROWS = 70_000


def exact_correlation(xs, ys):
    together = exact_covariance(xs, ys, 0)
    square = together**2 / (exact_covariance(xs, xs, 0) * exact_covariance(ys, ys, 0))
    return math.sqrt(square) if together > 0 else -math.sqrt(square)


DRAWS = {
    "small integers": lambda rng, n: rng.integers(-9, 9, n),
    "the widest that multiply": lambda rng, n: rng.choice([-(2**31), 2**31, 5], n),
    "large integers": lambda rng, n: rng.integers(-(2**62), 2**62, n),
    "far from zero": lambda rng, n: 1e15 + rng.integers(0, 9, n) / 8,
    "normal": lambda rng, n: rng.normal(size=n),
    "single precision": lambda rng, n: rng.normal(size=n).astype(np.float32),
    "every magnitude": lambda rng, n: np.ldexp(rng.normal(size=n), rng.integers(-1070, 500, n)),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_statistics_are_rounded_once(backend, kind):
    rng, rows = np.random.default_rng(1), 3000
    k, x, y = rng.integers(0, 3, rows), DRAWS[kind](rng, rows), DRAWS[kind](rng, rows)
    missing = rng.random(rows) < 0.1
    db = Pair(backend).load(k=k, x=x, y=pa.array(y, mask=missing)).db
    sql = "select variance(x), covar_pop(x, y), corr(x, y), corr(y, y) from t group by k order by k"
    for key, (variance, covariance, correlation, one) in enumerate(rows_of(db, sql)):
        xs = x[k == key].astype(float).tolist()
        pairs = [each[(k == key) & ~missing].astype(float).tolist() for each in (x, y)]
        assert variance == float(exact_covariance(xs, xs, 1))
        assert covariance == float(exact_covariance(*pairs, 0))
        assert correlation == pytest.approx(exact_correlation(*pairs), rel=5e-16, abs=1e-150)
        assert one == 1


def test_statistics_are_within_the_stated_tolerance_of_duckdb():
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 100, ROWS)
    pair = Pair("cpu").load(k=rng.integers(0, 50, ROWS), x=x, y=x + rng.normal(0, 30, ROWS))
    one = ("stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop")
    items = [f"{name}(x)" for name in one]
    items += [f"{name}(x, y)" for name in ("corr", "covar_samp", "covar_pop")]
    sql = f"select {', '.join(items)} from t group by k order by k"
    assert_same_columns(pair.db, pair.duck, sql)
    np.testing.assert_allclose(rows_of(pair.db, sql), pair.duck.sql(sql).fetchall(), rtol=1e-12)


@pytest.mark.parametrize("values", ["", "(1, 2)", "(1, 2), (1, 3)", "(1, null), (2, 5), (null, 3)"])
def test_statistics_of_too_few_values(values):
    rows = f"(values {values}) t(x, y)" if values else "(values (1, 2)) t(x, y) where x = 0"
    items = "stddev(x), var_pop(x), corr(x, y), covar_samp(x, y), covar_pop(x, y), median(x)"
    Pair("cpu").check(f"select {items} from {rows}")


@pytest.mark.parametrize("value", ["inf", "nan", "1e308"])
def test_a_variance_that_is_not_finite_is_an_error(value):
    with pytest.raises(sluice.DataError, match="variance is out of range"):
        sluice.connect("cpu").sql(f"select stddev(x::double) from (values ('{value}'), ('1')) t(x)")


@pytest.mark.parametrize(
    "value",
    [
        *(
            f"x::{name}"
            for name in ("bigint", "hugeint", "double", "decimal(9,1)", "decimal(30,3)")
        ),
        "(x / 7)::float",
        "date '1970-01-01' + x::int",
        "(date '1970-01-01' + x::int)::timestamp",
    ],
)
def test_quantiles_of_each_type(value):
    rng = np.random.default_rng(3)
    pair = Pair("cpu").load(k=rng.integers(0, 200, 900), x=rng.integers(-9999, 9999, 900))
    items = ", ".join(f"quantile_cont(v, {at})" for at in (0, 0.1, 0.37, 1, -0.2))
    sql = f"select k, median(v), {items} from (select k, {value} as v from t) group by k"
    assert_same_columns(pair.db, pair.duck, sql)
    pair.check(sql)


def test_a_quantile_between_equal_values_is_that_value():
    wide, late = "147573952589.6764129420", "9000-01-01 00:00:00.000001"
    for value, kind in ((wide, "decimal(38, 10)"), (late, "timestamp")):
        sql = f"select median(x::{kind})::text from (values ('{value}'), ('{value}')) t(x)"
        assert rows_of(sluice.connect("cpu"), sql) == [(value,)]


@pytest.mark.parametrize("groups", [1, 7, 300])
def test_quantiles_of_many_values_take_two_scans(backend, groups):
    """Some groups are all NULL, or sit in one bucket, and some values repeat."""
    rng = np.random.default_rng(groups)
    k = draw_keys(rng, ROWS, groups, "zipf")
    x = np.where(k % 3 == 1, k + rng.random(ROWS) / 1e6, rng.normal(0, 50, ROWS))
    x[rng.random(ROWS) < 0.2] = 1.5
    x[:6] = [np.nan, np.inf, -np.inf, -0.0, 0.0, 5e-324]
    pair = Pair(backend, threads=3)
    pair.load(k=k, x=pa.array(x, mask=(k == 5) | (rng.random(ROWS) < 0.1)), u=rng.random(ROWS))
    pair.duck.execute("create table copied as from t; drop view t; create view t as from copied")
    for item in ("median(x)", "quantile_cont(x, 0.03)", "quantile_cont(x, -0.25), count(x)"):
        pair.check(f"select k, {item} from t group by k", signed_zeros=False)
    pair.check("select median(x), quantile_cont(x, 1) from t where u < 0.5")
    pair.check("select k, median(x) from t where u > 2 group by k")
    assert "buckets of values" in explain(pair.db, "select median(x) from t group by k")["reasons"]


@pytest.mark.parametrize("groups", [0, 4, 900, 40_000])
def test_the_greatest_values_of_each_group(backend, groups):
    rng = np.random.default_rng(groups)
    pair = Pair(backend, threads=3).load(
        k=draw_keys(rng, ROWS, max(groups, 1), "hot"),
        x=pa.array(rng.normal(size=ROWS), mask=rng.random(ROWS) < 0.3),
        few=rng.integers(0, 5, ROWS),
        s=rng.integers(0, 999, ROWS).astype(str),
    )
    key, by = ("k, ", " group by k") if groups else ("", "")
    pair.check(f"select {key}unnest(max(x, 2)) from t{by}")
    pair.check(f"select {key}unnest(min(few, 3)), unnest(max(s, 2)), count(x) from t{by}")
    pair.check(f"select count(*) from (select unnest(min(x, 12)) from t{by})")


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("unnest(max(x))", "unnest takes"),
        ("unnest(x)", "unnest takes"),
        ("unnest(max(x, 0))", "from 1 to 999999"),
        ("unnest(max(x, 1.5))", "a whole number"),
        ("unnest(max(x, x))", "must be a constant"),
        ("unnest(max(x, 2)) as u from t having u > 1 --", "HAVING cannot contain unnest"),
        ("quantile_cont(x, 1.5)", "from -1 to 1"),
        ("quantile_cont(x, null)", "cannot be NULL"),
        ("median(to_hours(x))", "median of INTERVAL"),
        ("stddev(x::text)", "takes a number"),
        ("corr(distinct x, x)", "with DISTINCT"),
        ("corr(x)", "takes 2 arguments"),
    ],
)
def test_what_is_refused(item, message):
    with pytest.raises(sluice.Error, match=message):
        Pair("cpu").load(x=[1, 2]).db.sql(f"select {item} from t")
