"""Joins, sorts, windows and groupings of groupings, which keep their rows on the device."""

import functools
import re
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

from gpu.support import SKEWS, Pair, draw_keys
from oracle.compare import rows_of

ROWS = 9000

# A forced back end warns of whatever it leaves to the CPU.
pytestmark = pytest.mark.filterwarnings("error")


@functools.cache
def pair_on(device):
    return load(Pair(device))


def load(pair):
    rng = np.random.default_rng(23)

    def nullable(values):
        return pa.array(values, mask=rng.random(ROWS) < 0.1)

    return pair.load(
        id=np.arange(ROWS),
        few=nullable(rng.integers(0, 5, ROWS)),
        many=nullable(draw_keys(rng, ROWS, 6000, "zipf")),
        wide=rng.integers(0, 4000, ROWS) * (2**50 + 1) + np.arange(ROWS) % 2,
        # Sums of eighths are exact in DuckDB too.
        eighths=nullable(np.round(rng.integers(-80, 80, ROWS) / 8 - 0.01, 0) * 0.125),
        spread=rng.normal(0, 1, ROWS) * 10.0 ** rng.integers(-9, 9, ROWS),
        name=nullable(np.char.add("n", rng.integers(0, 3000, ROWS).astype(str))),
    )


@pytest.mark.parametrize(
    "sql",
    [
        "select a.id, b.name from t a join t b on a.wide = b.wide and a.few < b.few",
        "select a.id, b.id from t a left join (from t where few = 1) b using (name)",
        "select a.id, b.id from (from t where few = 2) a full join t b on a.id = b.many",
        "select id from t a where not exists (from t b where b.many = a.id and b.few = a.few)",
        "select id, many in (select many + 1 from t where few = 3 and many > 0) from t",
    ],
)
def test_joins(device, sql):
    pair_on(device).check(sql)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("inner", "a.wide = b.wide and a.few < b.few"),
        ("left", "a.name = b.name"),
        ("full", "a.id::hugeint = b.many"),
        ("inner", "a.eighths is not distinct from b.eighths and a.id // 9 = b.id // 9"),
    ],
)
def test_a_build_that_does_not_fit_is_partitioned(device, kind, keys):
    pair = load(Pair(device, memory_limit=400_000))
    sql = f"select a.id, b.id, b.wide from t a {kind} join (from t where id > 9) b on {keys}"
    pair.check(sql)
    assert "in partitions" in pair.db.explain(sql, analyze=True)["plan"]


@pytest.mark.parametrize("skew", SKEWS)
def test_a_build_of_repeated_keys_at_any_skew(device, skew):
    pair = Pair(device).load(
        id=np.arange(ROWS), k=draw_keys(np.random.default_rng(1), ROWS, 700, skew)
    )
    pair.check("select count(*), sum(a.id * b.id) from t a join t b on a.id // 2 = b.k")


def test_explain_shows_a_builds_hottest_key(device):
    keys = draw_keys(np.random.default_rng(1), ROWS, 700, "hot")
    pair = Pair(device).load(id=np.arange(ROWS), k=keys)
    plan = pair.db.explain(
        "select sum(a.id * b.id) from t a left join t b on a.id = b.k", analyze=True
    )
    (build,) = (reason for reason in plan["reasons"] if "bitmap-build" in reason)
    share = float(re.search(r"hottest key has about (\d+)%", build)[1])
    assert share == pytest.approx(100 * np.bincount(keys).max() / ROWS, abs=2)


@pytest.mark.parametrize("keys", ["eighths desc nulls first", "name, wide desc, spread * few"])
def test_a_sort_gives_ties_to_the_earlier_row(device, keys):
    sql = f"select id, name from t where id % 9 > 0 order by {keys}"
    pair_on(device).check(sql, f"{sql}, id", ordered=True)


@pytest.mark.parametrize(
    "windows",
    [
        "rank() over w, dense_rank() over w, percent_rank() over w, ntile(7) over u",
        "lag(name, 40, 'none') over u, lead(wide) over u, nth_value(id, 3) over u",
        "sum(many) over (w range between 0.5 preceding and current row), avg(eighths) over w",
        "count(name) over (w groups 1 preceding), min(name) over (u rows 30 preceding)",
    ],
)
def test_windows(device, windows):
    pair_on(device).check(
        f"select id, {windows} from t window w as (partition by few order by eighths desc), "
        "u as (partition by many order by spread)"
    )


@pytest.mark.parametrize(
    "window",
    [
        "row_number() over (partition by many order by spread desc)",
        "rank() over (partition by name order by eighths nulls first, few)",
        "rank() over (partition by id % 300, few order by wide desc)",
    ],
)
def test_the_first_rows_of_each_partition(device, window):
    pair_on(device).check(f"select id, name, spread from t qualify {window} = 1")


def test_sums_of_floats_in_frames_are_rounded_once(device):
    sql = "select spread, sum(spread) over w, avg(spread) over w from t "
    sql += "window w as (rows 2 preceding)"
    values, sums, means = zip(*rows_of(pair_on(device).db, sql), strict=True)
    totals = [sum(map(Fraction, values[max(row - 2, 0) : row + 1])) for row in range(ROWS)]
    assert sums == tuple(map(float, totals))
    assert means == tuple(float(total / min(row + 1, 3)) for row, total in enumerate(totals))


def test_groups_of_groups(device):
    pair_on(device).check(
        "select n, count(*), max(total), min(mean), max(odd) from (select many, count(*) as n, "
        "sum(eighths) as total, avg(id * 1000003) as mean, sum(1 / (few - 1) * 0 + eighths) as odd "
        "from t group by many having avg(eighths) > -1) group by n",
        signed_zeros=False,
    )
