"""Conversions that DuckDB itself rounds wrongly, against exact fractions."""

import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle.compare import rows_of


def nearest_integer(fraction):
    """Halves go away from zero."""
    size = math.floor(abs(fraction) + Fraction(1, 2))
    return -size if fraction < 0 else size


def nearest_float(fraction):
    near = np.float32(float(fraction))
    around = [np.nextafter(near, np.float32(end)) for end in (-np.inf, np.inf)]
    return float(
        min([near, *around], key=lambda x: (abs(Fraction(float(x)) - fraction), x.view("u4") & 1))
    )


def computed(backend, expr, values):
    """With a key of two columns the back end computes it, and not a lookup table."""
    db = sluice.connect(backend)
    db.register("t", {"id": range(len(values)), "v": values})
    sql = f"select max({expr.format('if(id >= 0, v, null)')}) from t group by id order by id"
    return [value for (value,) in rows_of(db, sql)]


def decimals(precision, scale):
    chance = random.Random(precision * 100 + scale)
    unscaled = [0, 1, -1, 10**precision - 1, 1 - 10**precision]
    for _ in range(300):
        unscaled.append(
            chance.choice((-1, 1)) * chance.randrange(10 ** chance.randint(1, precision))
        )
    return pa.array([Decimal(f"{n}e-{scale}") for n in unscaled], pa.decimal128(precision, scale))


def check_decimals_to_floats(backend, precision, scale):
    values = decimals(precision, scale)
    exact = [Fraction(value) for value in values.to_pylist()]
    assert computed(backend, "{}::double", values) == [float(each) for each in exact]
    assert computed(backend, "{}::float", values) == [nearest_float(each) for each in exact]


@pytest.mark.parametrize("scale", [1, 16])
def test_a_decimal_becomes_the_nearest_float(backend, scale):
    check_decimals_to_floats(backend, 18, scale)


@pytest.mark.parametrize("scale", [0, 1, 10, 23, 31, 38])
def test_a_wide_decimal_becomes_the_nearest_float(scale):
    check_decimals_to_floats("cpu", 38, scale)


def test_a_literal_equals_the_double_that_it_spells(backend):
    db = sluice.connect(backend)
    db.register("t", {"v": [0.9999999999999999, 1.0]})
    assert rows_of(db, "select v from t where v = 0.9999999999999999") == [(0.9999999999999999,)]


def check_floats_to_decimals(backend, precision, scale):
    chance = random.Random(scale)
    most = precision - scale
    sizes = [chance.uniform(-0.9, 0.9) * 10 ** chance.randint(-scale - 2, most) for _ in range(300)]
    for kind in (pa.float64(), pa.float32()):
        values = pa.array([0.0, 5e-324, *sizes], kind)
        exact = [nearest_integer(Fraction(x) * 10**scale) for x in values.to_pylist()]
        found = computed(backend, f"{{}}::decimal({precision}, {scale})", values)
        assert [Fraction(value) * 10**scale for value in found] == exact


@pytest.mark.parametrize("scale", [0, 10])
def test_a_float_becomes_the_nearest_decimal(backend, scale):
    check_floats_to_decimals(backend, 18, scale)


@pytest.mark.parametrize("scale", [0, 10, 30, 38])
def test_a_float_becomes_the_nearest_wide_decimal(scale):
    check_floats_to_decimals("cpu", 38, scale)


def test_a_double_gains_no_digits_as_a_decimal():
    assert computed("cpu", "{}::decimal(38, 10)", [1234567890.25]) == [Decimal("1234567890.25")]


def test_the_double_that_stands_for_a_half_rounds_as_a_half(backend):
    halves = [n / 100 for n in range(-995, 1000, 10)]
    values = [*halves, *(math.nextafter(x, 0) for x in halves)]
    expected = [Fraction(nearest_integer(Fraction(repr(x)) * 10), 10) for x in values]
    assert list(map(Fraction, computed(backend, "{}::decimal(9, 1)", values))) == expected


def test_rounding_carries_past_the_first_digit(backend):
    values = pa.array(map(Decimal, ["72.5", "49.9", "-50.0", "0.0"]), pa.decimal128(3, 1))
    for digits in (1, 2, 3):
        unit = 10**digits
        expected = [nearest_integer(Fraction(x) / unit) * unit for x in values.to_pylist()]
        assert computed(backend, f"round({{}}, {-digits})", values) == expected


def test_rounding_of_literals_carries_or_fails():
    db = sluice.connect("cpu")
    assert rows_of(db, "select round(72.5, -2), round(4999999999999999999, -19)") == [(100, 0)]
    for sql in ("round(5000000000000000000, -19)", "round(72::decimal(2, 0), -2)"):
        with pytest.raises(sluice.DataError, match="overflow"):
            db.sql(f"select {sql}")
