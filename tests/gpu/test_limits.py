"""Tables and queries that exceed a buffer, the bindings or the memory limit."""

import math

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import sluice
from gpu.support import Pair
from oracle.compare import assert_same_rows

ROW_BYTES = 4 + 1 + 2 + 8
EVERY_COLUMN = "id >= 5 and k <> 3 and v > -20000 and big % 7 <> 0"
QUERIES = [
    f"select count(*), sum(big), min(big), max(id) from t where {EVERY_COLUMN}",
    f"select k, count(*), sum(v), max(big) from t where {EVERY_COLUMN} group by k order by k",
    f"select v, k % 2 as odd, sum(id) from t where {EVERY_COLUMN} group by all order by v, odd",
    f"select id, big from t where {EVERY_COLUMN} and v = 77 order by id",
    f"select id, v from t where {EVERY_COLUMN} order by big desc, id limit 20",
    # Only a few scattered row groups are read.
    f"select id from t where {EVERY_COLUMN} and k > 200 order by id",
]


@pytest.fixture(scope="session")
def large(request):
    """A table whose rows all differ, and DuckDB's answers."""
    rows = request.config.getoption("rows")
    rng = np.random.default_rng(0)
    k = rng.integers(0, 200, rows, dtype=np.uint8)
    k[rng.integers(0, rows, 9)] = 255
    table = pa.table(
        {
            "id": np.arange(rows, dtype=np.int32),
            "k": k,
            "v": rng.integers(-(2**15), 2**15, rows, dtype=np.int16),
            "big": rng.integers(-(2**62), 2**62, rows),
        }
    )
    duck = duckdb.connect()
    duck.register("t", table)
    return table, [duck.execute(sql).to_arrow_table() for sql in QUERIES]


@pytest.mark.parametrize("times_the_limit", [None, 4])
def test_a_large_table(device, large, times_the_limit):
    table, answers = large
    limit = times_the_limit and len(table) * ROW_BYTES // times_the_limit
    db = sluice.connect(device, memory_limit=limit)
    db.register("t", table)
    for _ in range(2):
        for sql, expected in zip(QUERIES, answers, strict=True):
            result = db.sql(sql)
            assert result.backend == device
            assert_same_rows(result.to_arrow(), expected, ordered=True)


def test_columns_take_turns_under_a_memory_limit(device):
    rng = np.random.default_rng(1)
    columns = {name: rng.integers(0, 2**32, 50_000) for name in "abc"}
    pair = Pair(device, memory_limit=450_000).load(**columns)
    for first, second in ["ab", "bc", "ca", "ab"]:
        assert pair.check(f"select sum({first}), max({second}) from t").backend == device


def test_the_memory_limit_must_hold_one_row_group(device):
    v = np.random.default_rng(2).integers(0, 2**32, 50_000)
    sql = "select sum(v) from t"
    Pair(device, memory_limit=65_536).load(v=v).check(sql)
    with pytest.raises(sluice.BackendError, match=r"capacity guard.*65536 bytes.*limit is 65535"):
        Pair(device, memory_limit=65_535).load(v=v).db.sql(sql)


@pytest.mark.parametrize("limit", [None, 2_000_000])
@pytest.mark.parametrize("count", [5, 6, 7, 13])
def test_more_columns_than_bindings(device, count, limit):
    rng = np.random.default_rng(count)
    rows = 150_001
    columns = {f"c{n}": rng.integers(0, 2 ** (7, 15, 31, 40)[n % 4], rows) for n in range(count)}
    pair = Pair(device, memory_limit=limit).load(**columns)
    total = " + ".join(columns)
    pair.check(f"select c0, sum({total}), max(c3) from t group by c0")
    pair.check(f"select c2 from t where ({total}) % 100 = 0", ordered=True)


def test_webgpu_with_all_that_its_adapter_offers(webgpu, monkeypatch):
    """Other tests hold it to the default limits, which have no subgroups."""
    monkeypatch.setenv("SLUICE_WEBGPU_LIMITS", "adapter")
    rng = np.random.default_rng(3)
    rows = 200_001
    x = rng.normal(size=rows)
    special = np.where(np.arange(rows) == 777, -np.inf, x)
    big = rng.integers(-(2**63), 2**63, rows)
    pair = Pair(webgpu).load(k=rng.integers(0, 900, rows), big=big, x=x, special=special)
    totals = "count(*), sum(big), sum(k), min(k), min(big), max(big), sum(special)"
    pair.check(f"select {totals} from t")
    pair.check("select k, count(*), sum(big), max(big) from t group by k")
    assert pair.db.sql("select sum(x) from t").to_arrow()[0][0].as_py() == math.fsum(x)
