"""Each strategy runs where it should, and is right at any skew and on both sides of its limits."""

import math
import re

import numpy as np
import pyarrow as pa
import pytest

import sluice
from gpu.support import SKEWS, Pair, draw_keys, explain

ROWS = 300_001
TOTALS = "count(*), sum(v), min(v), max(big), sum(big) filter (v > 0), count(gap), sum(gap)"


def values(rng, rows):
    """Sums of these carry through every limb."""
    return {
        "v": rng.integers(-(2**31), 2**31, rows, dtype=np.int32),
        "big": rng.integers(-(2**63), 2**63, rows),
        "gap": pa.array(rng.integers(0, 100, rows), mask=rng.random(rows) < 0.3),
    }


@pytest.mark.parametrize(
    ("groups", "spread", "on_gpu", "on_cpu"),
    [
        (5, 1, "lane-copies", "thread-arrays"),
        (230, 1, "private-table", "thread-arrays"),
        (60_000, 1, "hot-key-cache", "thread-hash-tables"),
        (50, 2**40, "hash-table", "thread-hash-tables"),
        (200_000, 2**40, "hash-table", "thread-hash-tables"),
    ],
)
def test_groups_at_every_skew(backend, groups, spread, on_gpu, on_cpu):
    rng = np.random.default_rng(groups)
    pair = Pair(backend, threads=3)
    names = np.arange(groups) * spread + (rng.integers(0, spread, groups))
    for skew in SKEWS:
        pair.load(k=names[draw_keys(rng, ROWS, groups, skew)], **values(rng, ROWS))
        result = pair.check(f"select k, {TOTALS} from t where v % 5 <> 0 group by k")
        assert result.strategy == (on_cpu if backend == "cpu" else on_gpu)


def test_no_groups_use_registers(device):
    pair = Pair(device).load(**values(np.random.default_rng(1), ROWS))
    assert pair.check(f"select {TOTALS} from t").strategy == "registers"


def test_many_cold_groups_skip_the_cache_unless_a_filter_could_heat_one(device):
    rng = np.random.default_rng(2)
    pair = Pair(device).load(k=draw_keys(rng, ROWS, 200_000, "uniform"), **values(rng, ROWS))
    assert pair.check(f"select k, {TOTALS} from t group by k").strategy == "global-table"
    filtered = pair.check(f"select k, {TOTALS} from t where v > 0 group by k")
    assert filtered.strategy == "hot-key-cache"


@pytest.mark.parametrize("skew", ["uniform", "zipf"])
def test_a_few_too_many_groups_take_several_scans(device, skew):
    """Doubles the groups until they no longer fit, whatever the device's limits."""
    rng = np.random.default_rng(7)
    sql = f"select k, {TOTALS} from t group by k"
    pair, columns = Pair(device), values(rng, ROWS)
    for groups in (2**bits + 1 for bits in range(8, 16)):
        pair.load(k=draw_keys(rng, ROWS, groups, skew), **columns)
        if explain(pair.db, sql)["strategy"] not in ("lane-copies", "private-table"):
            break
    assert pair.check(sql).strategy == "split-table"


def test_both_sides_of_every_threshold(backend):
    """Finds each key range at which EXPLAIN's choice changes, whatever the device's limits."""
    rows, sql = 40_000, "select k, count(*), sum(v) from t group by k"
    rng = np.random.default_rng(3)
    v = values(rng, rows)["v"]
    pair = Pair(backend, threads=2)

    def choice(groups):
        pair.load(k=np.r_[0, 1, np.full(rows - 2, groups - 1)], v=v)
        plan = explain(pair.db, sql)
        return plan["strategy"], re.findall(r"\d+ copies", plan["reasons"])

    def thresholds(low, high):
        if choice(low) == choice(high):
            return []
        middle = (low + high) // 2
        return [high] if middle == low else thresholds(low, middle) + thresholds(middle, high)

    found = thresholds(3, 2**21)
    assert len(found) >= (1 if backend == "cpu" else 4)
    for threshold in found:
        for groups in (threshold - 1, threshold):
            for skew in ("uniform", "hot"):
                pair.load(k=draw_keys(rng, rows, groups, skew), v=v).check(sql)


def test_a_hash_table_grows_when_the_estimate_is_wrong(backend):
    """The filters look rare together, and are the same."""
    rng = np.random.default_rng(4)
    u = rng.integers(0, 10, ROWS)
    pair = Pair(backend).load(k=rng.integers(0, 2**62, ROWS), a=u, b=u, c=u, d=u)
    sql = "select k, count(*) from t where a = 0 and b = 0 and c = 0 and d = 0 group by k"
    assert explain(pair.db, sql)["estimated_groups"] < 100
    assert pair.check(sql).to_arrow().num_rows > 20_000


@pytest.mark.parametrize("exponents", [0, 40, 900])
@pytest.mark.parametrize("groups", [3, 900, 30_000])
def test_float_sums_are_exact_in_every_strategy(backend, groups, exponents):
    rng = np.random.default_rng(groups + exponents)
    rows = 100_000
    k = draw_keys(rng, rows, groups, "zipf")
    x = np.ldexp(rng.normal(size=rows), rng.integers(-exponents, exponents + 1, rows))
    db = Pair(backend).load(k=k, x=x).db
    found = db.sql("select sum(x) from t group by k order by k").to_arrow()[0].to_pylist()
    order = np.argsort(k)
    parts = np.split(x[order], np.flatnonzero(np.diff(k[order])) + 1)
    assert found == [math.fsum(part) for part in parts]


@pytest.mark.parametrize("share", [0, 0.0001, 0.013, 0.014, 0.1875, 0.5, 1])
def test_rows_come_out_in_order(backend, share):
    pair = Pair(backend).load(id=np.arange(ROWS), u=np.random.default_rng(5).random(ROWS))
    for tail in ("", "limit 4096", "limit 4097 offset 9"):
        result = pair.check(f"select id from t where u < {share} {tail}", ordered=True)
        assert result.strategy == ("selection" if backend == "cpu" else "compaction")


@pytest.mark.parametrize("limit", [1, 18, 19, 20, 700, 5000, 150_000])
@pytest.mark.parametrize("order", ["few desc", "x", "gap desc nulls first, few", "few, big desc"])
def test_top_k_gives_ties_to_the_earlier_row(backend, order, limit):
    rng = np.random.default_rng(limit)
    x = 1 + rng.integers(0, 50_000, ROWS) * 2.0**-45
    x[7] = 1e300
    pair = Pair(backend, threads=3)
    pair.load(id=np.arange(ROWS), few=rng.integers(0, 4, ROWS), x=x, **values(rng, ROWS))
    for where in ("", "where v > 1000000000"):
        sql = f"select id from t {where} order by {order}"
        result = pair.check(f"{sql} limit {limit}", f"{sql}, id limit {limit}", ordered=True)
        for_many = "compaction" if where else "radix-sort"
        assert result.strategy == ("top-k" if backend == "cpu" or limit < 5000 else for_many)


@pytest.mark.parametrize("total", ["min(gap)", "max(gap)", "min(few) filter (v > 0)", "max(wide)"])
def test_a_narrow_extreme_shares_the_word_of_a_cached_key(device, total):
    """A key of 17 bits leaves 15."""
    rng = np.random.default_rng(6)
    columns = {"few": rng.integers(0, 2**15, ROWS), "wide": rng.integers(0, 2**16, ROWS)}
    pair = Pair(device).load(
        k=draw_keys(rng, ROWS, 100_000, "zipf"), **columns, **values(rng, ROWS)
    )
    assert pair.check(f"select k, {total}, sum(v) from t group by k").strategy == "hot-key-cache"


def test_a_failed_key_indexes_nothing_in_the_scan_for_low_words(backend):
    rng = np.random.default_rng(8)
    columns = values(rng, ROWS)
    db = Pair(backend).load(w=rng.integers(0, 2**31, ROWS), **columns).db
    with pytest.raises(sluice.DataError, match="cannot cast"):
        db.sql("select (v + w)::tinyint as k, max(big) from t group by k")


@pytest.mark.parametrize("groups", [0, 2, 300])
def test_the_largest_values_of_every_width_lose_no_carry(device, groups, monkeypatch, request):
    """Each level has only the limbs that its share of rows can fill, so this fills them."""
    monkeypatch.setenv("SLUICE_WEBGPU_LIMITS", "adapter")  # With subgroups, if it has them.
    rows = request.config.getoption("rows")
    keys = np.r_[np.arange(groups), np.zeros(rows - groups, np.int64)]
    pair = Pair(device)
    for bits in range(8, 33):
        pair.load(k=keys, v=np.r_[0, 1, np.full(rows - 2, 2**bits - 1)])
        pair.check("select sum(v) from t" + (" group by k" if groups else ""))
