"""Arithmetic that WGSL does on pairs of words, against NumPy's and Python's, bit for bit."""

import numpy as np
import pyarrow as pa
import pytest

import sluice

ROWS = 40_000
# Past 2^52 every double is whole, and past 2^63 none is a BIGINT.
SPECIALS = [0, np.inf, np.nan, 5e-324, 2.0**-1022, 0.5, 1.5, 2.5, 2.0**52 - 0.5, 2.0**53, 2.0**63]
SPECIALS += [np.finfo(float).max, 0.49999999999999994, 2.0**-149, 2.0**-150, 2.0**128 - 2.0**103]


def doubles(rng, exponents):
    """Runs of zeros and of ones at the end of a mantissa make ties and carries."""
    mantissas = rng.integers(2**52, 2**53, ROWS)
    tails = (1 << rng.integers(0, 53, ROWS)) - 1
    mantissas = np.where(rng.random(ROWS) < 0.5, mantissas & ~tails, mantissas | tails)
    values = np.ldexp(mantissas.astype(float), np.clip(exponents, -1080, 1023) - 52)
    values = np.where(rng.random(ROWS) < 0.1, rng.choice(SPECIALS, ROWS), values)
    return values * rng.choice([-1, 1], ROWS)


def integers(rng):
    return rng.integers(-(2**63) + 1, 2**63, ROWS) >> rng.integers(0, 64, ROWS)


def draw_columns():
    rng = np.random.default_rng(0)
    centres = rng.choice([-1050, -520, -140, 0, 30, 120, 510, 1000], ROWS)
    exponents = centres + rng.integers(-30, 30, ROWS)
    gaps = rng.integers(-2000, 2000, ROWS) >> rng.integers(0, 12, ROWS)
    a, b = doubles(rng, exponents), doubles(rng, exponents + gaps)
    f, g = (doubles(rng, rng.integers(-152, 128, ROWS)).astype(np.float32) for _ in range(2))
    j = integers(rng)
    return {"a": a, "b": b, "f": f, "g": g, "i": integers(rng), "j": np.where(j == 0, 3, j)}


def half_away(x):
    return np.where(np.abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x))


def fitting(x, bound):
    return np.where(np.abs(x) < bound, x, 0)


# `id` keeps the planner from tabulating an expression of one column.
REAL, WHOLE = "if(id >= 0, a, b)", "if(id >= 0, i, j)"
CASES = {
    "a + b": lambda c: c["a"] + c["b"],
    "a - b": lambda c: c["a"] - c["b"],
    "a * b": lambda c: c["a"] * c["b"],
    "a / b": lambda c: c["a"] / c["b"],
    "a * b + a": lambda c: c["a"] * c["b"] + c["a"],
    "f * g + f": lambda c: c["f"] * c["g"] + c["f"],
    "f / g": lambda c: c["f"] / c["g"],
    "a < b": lambda c: (c["a"] < c["b"]) | (np.isnan(c["b"]) & ~np.isnan(c["a"])),
    f"floor({REAL})": lambda c: np.floor(c["a"]),
    f"ceil({REAL})": lambda c: np.ceil(c["a"]),
    f"round({REAL})": lambda c: half_away(c["a"]),
    f"if(abs(a) < 3e38, {REAL}, 0)::float": lambda c: fitting(c["a"], 3e38).astype(np.float32),
    f"if(abs(a) < 9e18, {REAL}, 0)::bigint": lambda c: np.rint(fitting(c["a"], 9e18)).astype(
        np.int64
    ),
    f"{WHOLE}::double": lambda c: c["i"].astype(float),
    f"{WHOLE}::float": lambda c: c["i"].astype(np.float32),
    "i // j": lambda c: (c["i"] - np.fmod(c["i"], c["j"])) // c["j"],
    "i % j": lambda c: np.fmod(c["i"], c["j"]),
}


@pytest.fixture(scope="module")
def table(backend):
    with np.errstate(all="ignore"):
        columns = draw_columns()
    db = sluice.connect(backend)
    db.register("t", pa.table({"id": np.arange(ROWS), **columns}))
    return db, columns


@pytest.mark.parametrize("expression", CASES)
def test_an_operator(table, expression):
    db, columns = table
    with np.errstate(all="ignore"):
        expected = CASES[expression](columns)
    # An aggregate's argument is computed on the device, and keeps the sign of a zero.
    answer = db.sql(f"select max({expression}) from t group by id order by id").to_arrow()
    found = answer[0].to_numpy()
    np.testing.assert_array_equal(found, expected, strict=True)
    if found.dtype.kind == "f":
        np.testing.assert_array_equal(
            np.signbit(found[found == 0]), np.signbit(expected[found == 0])
        )
