"""Groupings too large for a cache: partitions, DISTINCT counts and the leading groups."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gpu.support import SKEWS, Pair, draw_keys, explain

ROWS = 200_003


def columns(rng, groups, skew):
    k = draw_keys(rng, ROWS, groups, skew)
    return {
        "k": k,
        "wide": pa.array(rng.integers(-(2**63), 2**63, groups)[k], mask=k == 7),
        "name": np.char.add("n", k.astype(str)),
        "few": rng.integers(0, 40, ROWS),
        "gap": pa.array(rng.integers(0, 30_000, ROWS), mask=rng.random(ROWS) < 0.3),
        "x": rng.integers(-(2**40), 2**40, ROWS) / 1024,
    }


@pytest.mark.parametrize("skew", SKEWS)
def test_rows_keep_every_kind_of_total_through_partitions(skew):
    pair = Pair("cpu", threads=3).load(**columns(np.random.default_rng(1), 150_000, skew))
    totals = "count(gap), sum(x), min(gap), max(x), sum(gap * few) filter (few > 9)"
    for keys in ("k", "name, few", "wide", "wide, k, gap, few, x"):
        result = pair.check(f"select {keys}, {totals} from t group by all")
        assert result.strategy == "thread-hash-tables"


def test_a_thread_totals_its_partitions_before_they_outgrow_the_groups():
    rng, rows = np.random.default_rng(2), 5_000_000
    names = rng.integers(-(2**63), 2**63, 90_000)
    pair = Pair("cpu", threads=1).load(
        k=names[rng.integers(0, len(names), rows)],
        **{name: rng.integers(0, 2**60, rows) for name in "abc"},
    )
    pair.check("select k, max(a), min(b), max(c) from t group by k")


@pytest.mark.parametrize("skew", ["uniform", "hot"])
def test_distinct_counts_take_one_scan(backend, skew):
    pair = Pair(backend, threads=3).load(**columns(np.random.default_rng(3), 150_000, skew))
    for sql in (
        "select count(distinct wide), count(distinct x) filter (few < 9), sum(few) from t",
        "select few, count(distinct gap), count(distinct wide) from t group by few",
        "select gap, count(distinct name), max(few) from t where few > 3 group by gap",
        "select wide, count(distinct gap) from t group by wide",
    ):
        pair.check(sql)
        assert "one shared set" in explain(pair.db, sql)["reasons"]


def test_a_set_of_pairs_grows_when_the_estimate_is_wrong(backend):
    """The filters look rare together, and are the same."""
    rng = np.random.default_rng(4)
    u = rng.integers(0, 10, ROWS)
    pair = Pair(backend, threads=3).load(k=rng.integers(0, 2**62, ROWS), a=u, b=u, c=u, d=u)
    pair.check("select count(distinct k) from t where a = 0 and b = 0 and c = 0 and d = 0")


@pytest.mark.parametrize("skew", ["uniform", "zipf"])
@pytest.mark.parametrize("keys", ["name", "wide, few"])
def test_leading_groups_give_ties_to_the_lesser_key(backend, keys, skew):
    pair = Pair(backend, threads=3).load(**columns(np.random.default_rng(5), 150_000, skew))
    for order, cut in (
        ("count(*) desc", "limit 10"),
        ("count(gap) desc", "limit 300 offset 100"),
        ("count(*) desc, sum(x)", "limit 1"),
        ("sum(x) desc", "limit 7"),
        ("count(*)", "limit 7"),
    ):
        sql = f"select {keys}, count(*), count(gap), sum(x) from t group by all order by {order}"
        pair.check(f"{sql} {cut}", f"{sql}, {keys} {cut}", ordered=True)
        drops_early = "dropped as codes" in explain(pair.db, f"{sql} {cut}")["reasons"]
        assert drops_early == (order.startswith("count") and "desc" in order)


def test_analyze_counts_the_groups_that_a_limit_hides(backend):
    data = columns(np.random.default_rng(6), 150_000, "uniform")
    sql = "explain analyze select k from t group by k order by count(*) desc limit 3"
    (plan,) = Pair(backend).load(**data).db.sql(sql).to_arrow().to_pylist()
    assert (plan["actual_groups"], plan["actual_density"]) == (len(set(data["k"])), 1)


def test_many_groups_merge_across_files(tmp_path):
    table = pa.table(columns(np.random.default_rng(7), 50_000, "zipf"))
    table = table.append_column("zero", [np.resize([0.0, -0.0, 1.0], ROWS)])
    for index in range(3):
        pq.write_table(table[index * 70_000 :][:70_000], tmp_path / f"{index}.parquet")
    totals = "count(distinct gap), median(few), unnest(max(x, 2)), min(name)"
    sql = f"select wide, zero, {totals} from '{tmp_path}/*.parquet' group by all"
    Pair("cpu", threads=3).check(sql, signed_zeros=False)
