"""DuckDB as the oracle, with exact arithmetic in place of its float sums and averages."""

import functools
import math
from fractions import Fraction

import duckdb
import numpy as np
import pyarrow as pa

from sluice import connect as connect_natively  # The browser's tests replace `sluice.connect`.

# What DuckDB raises where Sluice raises DataError.
DATA_ERRORS = (duckdb.OutOfRangeException, duckdb.ConversionException, duckdb.InvalidInputException)

_LEAST_EXPONENT = 1074
_SETTLED = ("ln", "exp", "pow", "sin", "cos", "atan", "atan2")


def nearest_double(fraction):
    try:
        return float(fraction)
    except OverflowError:
        return math.inf if fraction > 0 else -math.inf


def exact_quotient(values, divisor=1):
    """The sum of some floats over the divisor, rounded once."""
    if not all(map(math.isfinite, values)):
        return sum(value for value in values if not math.isfinite(value))
    # Adding numerators over one denominator spares Fraction a gcd for each value.
    ratios = map(float.as_integer_ratio, values)
    total = sum(top << (_LEAST_EXPONENT + 1 - bottom.bit_length()) for top, bottom in ratios)
    return nearest_double(Fraction(total, divisor << _LEAST_EXPONENT))


def _over_lists(reduce):
    def each(lists):
        groups = ([v for v in values or () if v is not None] for values in lists.to_pylist())
        return pa.array([reduce(values) if values else None for values in groups], pa.float64())

    return each


def exact_covariance(xs, ys, lost):
    """Two passes over the values, as a Fraction. A sample has lost one degree of freedom."""
    xs, ys = ([int(Fraction(v) * 2**_LEAST_EXPONENT) for v in values] for values in (xs, ys))
    n, x_sum, y_sum = len(xs), sum(xs), sum(ys)
    scatter = sum((n * x - x_sum) * (n * y - y_sum) for x, y in zip(xs, ys, strict=True))
    return Fraction(scatter, n * n * (n - lost) << 2 * _LEAST_EXPONENT)


def _variance(values, lost):
    if len(values) == 1:
        return None if lost else 0.0
    # Both calls raise where DuckDB does: for a value, or a result, that is not finite.
    return float(exact_covariance(values, values, lost))


def _covariances(lost):
    def of(pairs):
        xs, ys = zip(*pairs, strict=True) if pairs else ((), ())
        if len(xs) <= lost:
            return None
        finite = all(map(math.isfinite, xs + ys))
        return nearest_double(exact_covariance(xs, ys, lost)) if finite else math.nan

    def each(lists):
        groups = ([pair for pair in pairs or () if None not in pair] for pairs in lists.to_pylist())
        return pa.array(map(of, groups), pa.float64())

    return each


def _exact_ratio(totals, counts):
    pairs = zip(totals.to_pylist(), counts.to_pylist(), strict=True)
    return pa.array([float(Fraction(t) / n) if n else None for t, n in pairs], pa.float64())


def _settle_last_places(duck):
    """Has these functions give Sluice's value wherever that is next to DuckDB's.

    Either library may round the other way, and a key, a filter or a floor magnifies that beyond
    any tolerance on a result. Types, errors and greater differences are still DuckDB's.
    """
    host = functools.cache(lambda: connect_natively("cpu", 1))

    def settler(call):
        def settle(theirs, x, y):
            host().register("arguments", pa.table({"x": x, "y": y}))
            ours = host().sql(f"select {call} from arguments").to_arrow()[0].to_numpy()
            theirs = theirs.to_numpy()
            is_next = np.abs(ours.view(np.int64) - theirs.view(np.int64)) == 1
            return pa.array(np.where(is_next, ours, theirs))

        return settle

    double = duckdb.sqltype("DOUBLE")
    for name in _SETTLED:
        call, last = (f"{name}(x, y)", "y") if name in ("pow", "atan2") else (f"{name}(x)", "x")
        duck.create_function(f"settled_{name}", settler(call), [double] * 3, double, type="arrow")
        duck.execute(
            f"create temp macro {call} as "
            f"settled_{name}(system.main.{call}, x::double, {last}::double)"
        )


def restore_own_maths(duck):
    for name in _SETTLED:
        duck.execute(f"drop macro {name}")


def connect():
    """Adds exact_ratio(sum as text, count), and exact forms of aggregates that take a list."""
    duck = duckdb.connect(config={"threads": 1})
    # Its rewrites hide failures, and one gets `date_trunc('hour', a_date) > a_midnight` wrong.
    duck.execute("pragma disable_optimizer")
    duck.execute("set timezone = 'UTC'")
    functions = {
        "exact_sum": (_over_lists(exact_quotient), ["DOUBLE[]"]),
        "exact_avg": (_over_lists(lambda v: exact_quotient(v, len(v))), ["DOUBLE[]"]),
        "exact_var_samp": (_over_lists(lambda v: _variance(v, 1)), ["DOUBLE[]"]),
        "exact_var_pop": (_over_lists(lambda v: _variance(v, 0)), ["DOUBLE[]"]),
        "exact_covar_samp": (_covariances(1), ["DOUBLE[][]"]),
        "exact_covar_pop": (_covariances(0), ["DOUBLE[][]"]),
        "exact_ratio": (_exact_ratio, ["VARCHAR", "BIGINT"]),
    }
    for name, (function, parameters) in functions.items():
        types = [duckdb.sqltype(parameter) for parameter in parameters]
        duck.create_function(
            name, function, types, duckdb.sqltype("DOUBLE"), type="arrow", null_handling="special"
        )
    _settle_last_places(duck)
    return duck


def load(duck, name, table):
    """Copies the table in, since DuckDB's filters on files and Arrow scans mistreat NaN."""
    duck.register("arrow_source", table)
    duck.execute(f"create or replace table {name} as from arrow_source")
    duck.unregister("arrow_source")
