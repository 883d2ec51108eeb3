"""Sums, keys and limits of the kinds that other engines have got wrong."""

import itertools
import math
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle.compare import rows_of
from oracle.reference import exact_quotient

HUGE = sys.float_info.max
FLOATS = [pa.float32(), pa.float64()]


@pytest.fixture
def run(backend):
    """Runs SQL over a table `t` of the given columns."""
    db = sluice.connect(backend, threads=3)

    def run(sql, **columns):
        if columns:
            db.register("t", pa.table(columns))
        return rows_of(db, sql)

    return run


def spelled(rows):
    """Text tells -0.0 from 0.0, and finds NaN equal to itself."""
    return repr(rows)


@pytest.mark.parametrize(
    ("kind", "values", "total"),
    [
        (pa.float32(), [16777216, 1, 1], 16777218.0),
        (pa.float64(), [1e16, 1, -1e16, 1], 2.0),
        (pa.float64(), [2.0**53, 1, 5e-324], 2.0**53 + 2),
        (pa.float64(), [2.0**53, 1], 2.0**53),
        (pa.float64(), [HUGE, HUGE, -HUGE], HUGE),
        (pa.float64(), [HUGE, 5e-324, -HUGE], 5e-324),
        (pa.float64(), [HUGE, HUGE], math.inf),
        (pa.float64(), [-math.inf, HUGE, HUGE], -math.inf),
        (pa.float64(), [math.inf, -math.inf, 1], math.nan),
        (pa.float32(), [math.nan, 1, None], math.nan),
    ],
)
def test_a_float_sum_is_rounded_once_in_any_order(run, kind, values, total):
    orders = list(itertools.permutations(values))
    keys = np.repeat(np.arange(len(orders)), len(values))
    columns = {"k": keys, "v": pa.array(itertools.chain(*orders), kind)}
    grouped = run("select sum(v) from t group by k", **columns)
    assert spelled(grouped) == spelled([(total,)] * len(orders))
    assert spelled(run("select sum(v) from t where k = 0")) == spelled([(total,)])


def test_an_integer_sum_outgrows_its_type(run):
    values = pa.array([2147483647, 2147483647, 2], pa.int32())
    assert run("select sum(v) from t", v=values) == [(4294967296,)]


@pytest.mark.parametrize("dtype", [f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)])
def test_extremes_carry_through_every_limb(run, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [high] * 70_000 + [low] * 69_999 + [1]
    columns = {"k": np.arange(len(values)) // 70_000, "v": np.array(values, dtype)}
    assert run("select sum(v), avg(v) from t", **columns) == [(sum(values), sum(values) / 140_000)]
    assert run("select sum(v) from t group by k order by k") == [
        (high * 70_000,),
        (low * 69_999 + 1,),
    ]


def test_a_decimal_sum_outgrows_64_bits(run):
    largest = Decimal("999999999999999.999")
    values = pa.array([largest] * 99 + [-largest], pa.decimal128(18, 3))
    mean = float(Fraction(largest) * 98 / 100)
    assert run("select sum(v), avg(v) from t", v=values) == [(largest * 98, mean)]


@pytest.mark.parametrize("exponents", [1, 60, 1000])
def test_a_float_sum_has_the_same_bits_everywhere(backend, exponents):
    rng = np.random.default_rng(exponents)
    rows = 300_000
    values = np.ldexp(rng.normal(size=rows), rng.integers(-exponents, exponents, rows))
    table = pa.table({"k": np.arange(rows) % 3, "v": values})
    groups = [values[k::3].tolist() for k in range(3)]
    expected = [(exact_quotient(group), exact_quotient(group, len(group))) for group in groups]
    for threads in (1, 16):
        db = sluice.connect(backend, threads)
        db.register("t", table)
        assert rows_of(db, "select sum(v) from t") == [(math.fsum(values),)]
        assert rows_of(db, "select sum(v), avg(v) from t group by k order by k") == expected


@pytest.mark.parametrize("kind", FLOATS)
@pytest.mark.parametrize("others", [0, 100_000])
def test_both_zeros_are_one_key_and_so_is_every_nan(run, kind, others):
    values = [-0.0, 2.5, 0.0, -0.0, math.nan, -math.nan, *np.sqrt(np.arange(others) + 10.0)]
    sql = "select x, count(*) from t group by x having x < 3 or isnan(x) order by x"
    assert spelled(run(sql, x=pa.array(values, kind))) == spelled(
        [(0.0, 3), (2.5, 1), (math.nan, 2)]
    )
    assert run("select count(distinct x) from t") == [(3 + others,)]
    assert run("select count(*) from t where x = 0") == [(3,)]


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        (pa.int32(), 0),
        (pa.int64(), -(2**63)),
        (pa.uint64(), 2**64 - 1),
        (pa.float64(), 0.0),
        (pa.string(), ""),
        (pa.bool_(), False),
    ],
)
def test_null_is_a_key_of_its_own(run, kind, key):
    columns = {"k": pa.array([None, key, None], kind), "v": [7, 3, 5]}
    assert run("select k, sum(v) from t group by k order by k", **columns) == [(key, 3), (None, 12)]


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_null_is_a_key_when_every_value_is_taken(run, dtype):
    keys = [*range(np.iinfo(dtype).min, np.iinfo(dtype).max + 1), None]
    counted = run("select k, count(*) from t group by k order by k", k=pa.array(keys, dtype))
    assert counted == [(key, 1) for key in keys]


@pytest.mark.parametrize("order", ["v desc", "v", "id % 2", "x desc", "v, x nulls first"])
def test_ties_go_to_the_earlier_row(run, order):
    ids = np.arange(1_000_000)
    columns = {"id": ids, "v": np.full(len(ids), 9), "x": np.where(ids % 3 == 0, -0.0, 0.0)}
    step = 2 if order == "id % 2" else 1
    sql = f"select id from t order by {order} limit 3"
    assert run(sql, **columns) == [(0,), (step,), (2 * step,)]
    assert run(f"{sql} offset 5000") == [(row * step,) for row in range(5000, 5003)]


def test_bins_follow_the_rounding_of_the_sql(run):
    sql = "select floor((x + 2) / 2), count(*) from t group by all"
    assert run(sql, x=[-1e-20, 0.0, 1e-20]) == [(1.0, 3)]


@pytest.mark.parametrize(("origin", "step"), [(-2.0, 2.0), (0.1, 0.1), (1e9, 1 / 3), (5.0, -0.7)])
def test_bins_are_exact_beside_every_edge(run, origin, step):
    edges = origin + step * np.arange(-50, 50)
    between = origin + step * np.random.default_rng(1).uniform(-50, 50, 100_000)
    x = np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf), between])
    bins, counts = np.unique(np.floor((x - origin) / step), return_counts=True)
    sql = f"select floor((x - {origin:.17e}) / {step:.17e}), count(*) from t group by 1 order by 1"
    assert run(sql, x=x) == list(zip(bins, counts, strict=True))


@pytest.mark.parametrize(
    ("spell", "kind"),
    [(str, pa.int64()), ("{}e0".format, pa.float64()), ("'{}'".format, pa.string())],
)
def test_an_in_list_of_200_kb(run, spell, kind):
    items = ", ".join(spell(value) for value in range(100_000, 190_000, 3))
    assert len(items) > 200_000
    values = pa.array(np.arange(200_000)).cast(kind)
    assert run(f"select count(*) from t where v in ({items})", v=values) == [(30_000,)]
    assert run(f"select count(*) from t where v not in ({items}, null)") == [(0,)]


def test_long_chains_and_cases(run):
    chain = " or ".join(f"v = {value}" for value in range(0, 2000, 2))
    assert run(f"select count(*) from t where {chain}", v=np.arange(3000)) == [(1000,)]
    branches = " ".join(f"when {value} then {value}" for value in range(1000))
    assert run(f"select sum(case v {branches} end) from t") == [(sum(range(1000)),)]


def test_only_a_live_row_raises(run):
    columns = {"v": pa.array([4, -1, 2**31 - 1], pa.int32()), "w": [0, 1, 2]}
    assert run("select sum(v::utinyint) from t where w = 0", **columns) == [(4,)]
    assert run("select sum(sqrt(w - 2)) from t where v > 4") == [(0.0,)]
    assert run("select sum(v + 1) filter (where w < 2) from t") == [(5,)]
    assert run("select sum(case when w < 2 then v + 1 end) from t") == [(5,)]
    assert run("select count(*) from t where v + 1 > 0 and w < 2") == [(1,)]
    with pytest.raises(sluice.DataError, match=r"2147483647 \+ 1"):
        run("select sum(v + 1) from t where w > 0")


@pytest.mark.parametrize(
    ("texts", "predicate", "expected"),
    [
        (["ÿa", "ÿ", "za"], "s like 'ÿ%'", 2),
        (["año", "ano", "a日o", "ao"], "s like 'a_o'", 3),
        (["x_y", "xzy"], r"s like 'x\_y'", 0),
        (["x_y", "xzy"], r"s like 'x\_y' escape '\'", 1),
        (
            ["\U0010ffffa", "\ud7ffa", "\x7fa", "\x80"],
            "prefix(s, '\U0010ffff') or s like '\x7f%'",
            2,
        ),
    ],
)
def test_like_reads_characters_and_has_no_escape_of_its_own(run, texts, predicate, expected):
    assert run(f"select count(*) from t where {predicate}", s=texts) == [(expected,)]
