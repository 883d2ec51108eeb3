"""Logarithms, powers and trigonometry, against exact values, DuckDB and the CPU's bits."""

import functools
import itertools
import math
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle import elementary_tables
from oracle.compare import assert_same_rows, guard_of, rows_of
from oracle.exact_reals import FUNCTIONS, precisely
from oracle.reference import DATA_ERRORS

EXACT_ROWS = 1500
DEVICE_ROWS = 30_000
# The double that is nearest to a multiple of pi / 2, and a small one that is nearly as near.
HARD_ANGLES = [6381956970095103 * 2.0**797, 45.553093477052]
EDGES = [0.0, 5e-324, 0.5, 1.0, 2.0, 3.0, 2.0**53, 1.7976931348623157e308, math.inf]
EDGES = [*EDGES, *(-edge for edge in EDGES), math.nan]


def draw(name, rows):
    """Arguments within the function's domain, from each range that it treats in its own way."""
    rng = np.random.default_rng(0)

    def sizes(least, most):
        return np.ldexp(1 + rng.random(rows), rng.integers(least, most, rows))

    def signed(values):
        return values * rng.choice([-1, 1], rows)

    def mix(*kinds):
        return np.choose(np.arange(rows) % len(kinds), kinds)

    positive = mix(sizes(-1074, 1024), sizes(-3, 3), 1 + signed(sizes(-52, -4)))
    if name in ("ln", "log2", "log10"):
        return [positive]
    if name == "log":
        return [positive, rng.permutation(positive)]
    if name == "exp":
        return [mix(rng.uniform(-750, 709, rows), signed(sizes(-60, 4)))]
    if name == "pow":
        wide = rng.uniform(-745, 709, rows) / np.log(positive)
        return [mix(positive, signed(sizes(-9, 9))), mix(wide, rng.integers(-30, 30, rows) * 1.0)]
    if name in ("asin", "acos"):
        return [signed(mix(rng.random(rows), sizes(-70, -1), 1 - sizes(-54, -2)))]
    if name in ("atan", "atan2"):
        points = [signed(mix(sizes(-1074, 1024), sizes(-4, 4), sizes(-70, 70))) for _ in range(2)]
        return points if name == "atan2" else points[:1]
    right_angles = np.floor(sizes(0, 40)) * (math.pi / 2)
    angles = mix(sizes(-2, 3), sizes(-70, 24), sizes(20, 1024), right_angles)
    angles[:2] = HARD_ANGLES
    return [signed(angles)]


@functools.cache
def connect(backend):
    return sluice.connect(backend)


def compute(backend, name, arguments):
    """An aggregate's argument is computed on the device, and `id` keeps it from being tabulated."""
    db = connect(backend)
    columns = dict(zip("xy", arguments, strict=False))
    db.register("t", pa.table({"id": np.arange(len(arguments[0])), **columns}))
    call = f"{name}({', '.join(f'if(id >= 0, {column}, 1)' for column in columns)})"
    try:
        result = db.sql(f"select max({call}) from t group by id order by id")
    except sluice.BackendError as error:
        if backend != "cuda" and guard_of(error) == "precision" and "needs f64" in str(error):
            pytest.skip("the device has no f64")
        raise
    assert result.backend == backend
    return result.to_arrow()[0].to_numpy()


def assert_same_bits(found, expected):
    assert_same_rows(pa.table({"value": found}), pa.table({"value": expected}))


def test_the_tables_are_as_derived():
    assert elementary_tables.PATH.read_text() == elementary_tables.text()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_nearly_every_result_is_the_nearest_double(name):
    arguments = draw(name, EXACT_ROWS)
    misses = 0
    with precisely():
        for found, *row in zip(compute("cpu", name, arguments), *arguments, strict=True):
            exact = FUNCTIONS[name](*map(Decimal, row))
            if found == float(exact):
                continue
            error = abs(Decimal(found) - exact) / Decimal(math.ulp(found))
            is_subnormal = abs(found) <= 2.0**-1022
            assert error < (0.76 if is_subnormal else 0.6 if name == "pow" else 0.501), row
            misses += not is_subnormal
    assert misses <= 2


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_device_gives_the_bits_of_the_cpu(device, name):
    arguments = draw(name, DEVICE_ROWS)
    assert_same_bits(compute(device, name, arguments), compute("cpu", name, arguments))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_edges_and_errors_are_duckdbs(backend, name):
    duck = duckdb.connect()
    arity = len(draw(name, 2))
    passing, expected, failing = [], [], []
    for row in itertools.product(EDGES, repeat=arity):
        call = f"{name}({', '.join(f"'{value}'::double" for value in row)})"
        try:
            expected.append(duck.execute(f"select {call}").fetchone()[0])
            passing.append(row)
        except DATA_ERRORS:
            failing.append(row)
    found, expected = compute(backend, name, np.transpose(passing)), np.array(expected)
    # DuckDB's `log` and `cot` are quotients of rounded values.
    np.testing.assert_allclose(
        found, expected, rtol=2.0**-51 if name in ("log", "cot") else 2.0**-52
    )
    np.testing.assert_array_equal(np.signbit(found[found == 0]), np.signbit(expected[found == 0]))
    for row in failing[:: 1 + len(failing) // 20]:
        with pytest.raises(sluice.DataError, match=r"logarithm|undefined"):
            compute(backend, name, np.transpose([*passing, row]))


def test_an_answer_that_a_double_holds_is_exact():
    def check(name, expected, *arguments):
        found = compute("cpu", name, [np.array(values, float) for values in arguments])
        assert_same_bits(found, np.array(expected, float))

    exponents = range(-1074, 1024)
    twos = [2.0**n for n in exponents]
    check("log2", exponents, twos)
    check("pow", twos, [2] * len(twos), exponents)
    exponents = range(-307, 309)
    tens = [float(f"1e{n}") for n in exponents]
    check("log10", exponents, tens)
    check("pow", tens, [10] * len(tens), exponents)
    whole = [(b, n, b**n) for b in range(2, 300) for n in range(54) if b**n <= 2**53]
    bases, exponents, powers = zip(*whole, strict=True)
    check("pow", powers, bases, exponents)
    check("log", exponents, bases, powers)
    check("pow", bases, [b * b for b in bases], [0.5] * len(bases))


def test_a_square_is_a_product_however_it_is_written(backend):
    x = np.random.default_rng(0).integers(2**26, 2**27, 1000).astype(float)  # Many are ties.
    assert_same_bits(compute("cpu", "pow", [x, np.full_like(x, 2)]), x * x)
    db = connect(backend)
    db.register("t", pa.table({"x": x, "y": x[::-1]}))
    assert rows_of(db, "select count(*) from t where pow(x + y, 2) = (x + y) * (x + y)") == [
        (1000,)
    ]


@pytest.mark.parametrize("name", ["ln", "log2", "log10"])
def test_bins_of_a_logarithm_have_exact_edges(backend, name):
    """Each edge is found by bisection, so even a device without f64 has them."""
    edges = {"ln": math.e, "log2": 2.0, "log10": 10.0}[name] ** (np.arange(-40, 40) / 8)
    x = (edges.view(np.int64)[:, None] + np.arange(-50, 50)).view(float).ravel()
    bins, counts = np.unique(np.floor(compute("cpu", name, [x]) * 8), return_counts=True)
    db = connect(backend)
    db.register("t", pa.table({"x": x}))
    found = rows_of(
        db, f"select floor({name}(x) * 8) as bin, count(*) from t group by 1 order by 1"
    )
    assert found == list(zip(bins, counts, strict=True))
