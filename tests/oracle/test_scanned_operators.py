"""Operators at the types' edges inside a scan: in kernels, lookup tables and bin edges."""

import functools
import random
from decimal import Decimal

import pyarrow as pa
import pytest

from oracle.edges import EDGES, check_values, is_moment, load_edges

# Wide types whose values a kernel can hold.
MODEST = {
    "u64": pa.array([0, 1, 2, 7, 25, 2**31, 2**53 + 1, 2**62, 2**63 - 1], pa.uint64()),
    "d38": pa.array(
        [
            Decimal(f"{n}e-10")
            for n in (-(2**63), -(2**53) - 1, -25, 0, 5, 10**10, 995, 2**55, 2**62)
        ],
        pa.decimal128(38, 10),
    ),
}
NAMES = [name for name in EDGES if name not in ("s", "d25")]
NUMBERS = [name for name in NAMES if name != "flag" and not is_moment(f"a_{name}")]
TARGETS = ["tinyint", "uinteger", "bigint", "ubigint", "float", "double", "boolean"]
TARGETS += ["decimal(4, 2)", "decimal(18, 6)", "decimal(19, 0)"]
UNITS = ["millennium", "century", "decade", "year", "quarter", "month", "week", "day"]
UNITS += ["hour", "minute", "second", "ms", "us"]
AS_KEY = (
    "select id, x::varchar from (select id, {expr} as x from t where {where} group by all) "
    "order by id"
)


def sources_for(target):
    """DuckDB invents the digits past a float's own. Other tests check those by fractions."""
    return [name for name in [*NUMBERS, "flag"] if (name, target) != ("f32", "decimal(18, 6)")]


def draw(rng):
    def side(letter, names):
        # A second column keeps the planner from tabulating the expression.
        column = f"{letter}_{rng.choice(names)}"
        return f"if(id >= 0, {column}, null)" if rng.random() < 0.8 else column

    a, b = side("a", NUMBERS), side("b", NUMBERS)
    moment = side("a", ["dt", "ts", "ns"])
    forms = [
        *(f"{a} {sign} {b}" for sign in ("+", "-", "*", "/", "//", "%", "<", ">=", "=")),
        *(f"{name}({a}, {b})" for name in ("least", "greatest")),
        *(f"{name}({a})" for name in ("abs", "floor", "ceil", "round", "sqrt")),
        *(f"round({a}, {digits})" for digits in (1, 2)),
        *(f"({side('a', sources_for(target))})::{target}" for target in rng.sample(TARGETS, 6)),
        f"{a} is distinct from {b}",
        f"{a} in (0, 1, 25)",
        f"({moment})::{rng.choice(['date', 'timestamp', 'timestamp_ns'])}",
        f"{moment} {rng.choice('+-')} to_{rng.choice(['months', 'years', 'hours'])}(id)",
        f"date_diff('{rng.choice(UNITS)}', {moment}, b_ts)",
        f"time_bucket(interval '{rng.choice(['7 minutes', '5 months'])}', {moment})",
        f"epoch_ms({moment})",
        *(f"date_trunc('{unit}', {moment})" for unit in rng.sample(UNITS, 3)),
        *(
            f"extract({part} from {moment})"
            for part in rng.sample([*UNITS, "dow", "isodow", "doy", "isoyear"], 4)
        ),
    ]
    return rng.choice(forms)


@pytest.fixture(scope="module")
def engines(backend):
    return load_edges(backend, EDGES | MODEST)


def test_an_operator_in_a_key(engines, operator_seed, backend, attempt):
    db, duck = engines
    rng = random.Random(operator_seed)
    for tries in range(20):
        expr = draw(rng)
        plan = functools.partial(db.sql, f"explain select count(*) from t group by {expr}")
        if attempt("an operator as a key", f"{operator_seed}.{tries}", backend, plan):
            break
    print(expr)
    # A key of -0.0 is 0.0, and DuckDB sometimes writes more digits of a FLOAT than it needs.
    if duck.execute(f"describe select {expr} from t").fetchone()[1] in ("FLOAT", "DOUBLE"):
        expr = f"({expr})::double + 0"
    check_values(db, duck, expr, AS_KEY)
