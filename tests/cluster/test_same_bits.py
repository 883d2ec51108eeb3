"""A cluster against one process, which the oracle's tests hold to DuckDB."""

import random
import sys
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
import sluice.dask
from oracle import reference
from oracle.compare import assert_same_rows
from oracle.queries import make_query
from oracle.tables import make_pieces
from oracle.time_queries import make_time_query
from oracle.window_queries import make_arg_extreme_query, make_window_query
from sluice.dask import _stages

MAKERS = (*[make_query] * 9, make_time_query, make_window_query, make_arg_extreme_query)
QUERIES_PER_TABLE = len(MAKERS)


def write_cut(table, cuts, folder):
    """A file between each two cuts, so equal cuts make empty ones."""
    for index, (first, end) in enumerate(zip([0, *cuts], [*cuts, len(table)], strict=True)):
        pq.write_table(table[first:end], folder / f"{index:03}.parquet", row_group_size=9000)


def load(db, table, cuts, folder, npartitions=None):
    write_cut(table, cuts, folder)
    db.register("t", folder, npartitions or len(cuts) + 1)
    alone = sluice.connect("cpu", 2)
    alone.register("t", folder / "*.parquet")
    return alone


def assert_same_bits(db, alone, sql, ordered=True):
    try:
        expected = alone.sql(sql)
    except sluice.Error as error:
        with pytest.raises(type(error)):
            db.sql(sql)
        return
    result = db.sql(sql)
    assert (result.columns, result.types) == (expected.columns, expected.types)
    assert_same_rows(result.to_arrow(), expected.to_arrow(), ordered=ordered)


def pytest_generate_tests(metafunc):
    if "table_seed" in metafunc.fixturenames:
        option = metafunc.config.getoption
        count = max(option("queries") // (3 * QUERIES_PER_TABLE), 1)
        metafunc.parametrize("table_seed", range(option("seed"), option("seed") + count))


def test_generated_queries(db, table_seed, tmp_path, monkeypatch):
    rng, duck = random.Random(table_seed), reference.connect()
    table = pa.concat_tables(make_pieces(table_seed))
    reference.load(duck, "t", table)
    cuts = sorted(rng.choices(range(len(table) + 1), k=rng.choice((0, 1, 3, 6))))
    alone = load(db, table, cuts, tmp_path, rng.choice((2, 3, 7, 20)))
    for seed in range(table_seed * QUERIES_PER_TABLE, (table_seed + 1) * QUERIES_PER_TABLE):
        monkeypatch.setattr(_stages, "FAN_IN", rng.choice((2, 16)))
        monkeypatch.setattr(_stages, "MOST_TREE_BYTES", rng.choice((0, 2**30, 2**30)))
        query = MAKERS[seed % QUERIES_PER_TABLE](seed, duck)
        print(query.sql)
        assert_same_bits(db, alone, query.sql, query.ordered)


def test_partitions_with_their_own_dictionaries_and_ranges(db, merging, tmp_path):
    huge, rng, rows = sys.float_info.max, np.random.default_rng(0), 3000
    scales = np.repeat([5e-324, huge / 4, 1.0, 1e-30, -huge / 4, 3.0], rows // 6)
    wide = [Decimal(int(n)) * 10**31 for n in rng.integers(-9000, 9000, rows)]
    table = pa.table(
        {
            "k": rng.integers(0, 3, rows),
            "many": rng.integers(0, 2000, rows),
            "x": scales * np.tile(rng.integers(1, 4, rows // 6), 6),
            "odd": rng.choice([0.0, -0.0, np.nan, np.inf, 1.5], rows),
            "s": [
                None if n % 9 == 0 else f"{n // 500}{'é' * (n % 4)}" if n % 2 else "all"
                for n in range(rows)
            ],
            "wide": pa.array(wide, pa.decimal128(38, 0)),
        }
    )
    alone = load(db, table, [500, 1000, 1000, 1500, 2000, 2500], tmp_path)
    for sql in (
        "select sum(x), avg(x), sum(distinct x), min(odd), max(odd), sum(odd), sum(wide) from t",
        "select k, count(distinct s), count(distinct odd), max(s) from t group by k order by k",
        "select odd, s, avg(wide), count(distinct wide) from t group by all order by all",
        "select many, sum(x), count(distinct s) from t group by 1 having count(*) > 1 order by 1",
        "select many, count(*) from t group by many order by 2 desc limit 5 offset 3",
        "select max(n), count(*) from (select many, count(*) n from t group by many)",
        "select count(*), min(s), count(distinct s) from t where s like '%absent%'",
        "select k, median(x), median(distinct many), corr(x, many) from t group by k order by k",
        "select many, stddev(distinct k), covar_pop(x, k) from t group by many order by many",
        "select k, unnest(max(s, 3)), unnest(min(distinct odd, 20)) from t group by k order by k",
        "select distinct s from t limit 4",
        "from (select many, count(*) n from t group by many) order by n limit 9",
        "select sum(many) from (from (from (select distinct many from t) where many > 5) limit 50)",
        "select many, s from t order by k desc limit 40 offset 1000",
        "select 1 from t where s ilike '%É'",
    ):
        assert_same_bits(db, alone, sql)


def test_only_a_row_that_is_needed_can_fail(db, tmp_path):
    table = pa.table({"s": ["1", "2", "3", "x", "5", "y"]})
    alone = load(db, table, [2, 4], tmp_path)
    for limit in range(6):
        assert_same_bits(db, alone, f"from t where s::int > 0 limit {limit}")
        assert_same_bits(db, alone, f"select s::int from t order by s limit {limit}")
    with pytest.raises(sluice.DataError, match="cannot cast 'x'"):
        db.sql("select sum(s::int) from t")


def test_each_worker_runs_its_own_device(client, device, tmp_path):
    table = pa.table({"k": np.arange(9000) % 5, "x": np.sqrt(np.arange(9000))})
    with sluice.dask.connect(client, device) as db:
        alone = load(db, table, [3000], tmp_path)
        sql = "select k, sum(x) from t group by k order by k"
        assert_same_bits(db, alone, sql)
        assert db.sql(sql).backend == device
        with pytest.warns(RuntimeWarning, match="on the client's CPU"):
            db.sql(f"select max(k) from ({sql})")


def test_nested_values(db, tmp_path):
    rows = range(3000)
    table = pa.table(
        {
            "id": rows,
            "l": [None if row % 9 == 0 else list(range(row % 4)) for row in rows],
            "s": [{"k": row % 5, "name": f"n{row % 7}"} for row in rows],
        }
    )
    alone = load(db, table, [1000, 1700], tmp_path)
    for sql in (
        "from t order by id",
        "select l, max(s), count(distinct s) from t group by l order by l",
        "select s.k, sum(l[2]), list(s.name order by id) from t group by 1 order by 1",
        "select x, sum(id) from t, unnest(l) u(x) group by x order by x",
    ):
        assert db.sql(sql).to_arrow() == alone.sql(sql).to_arrow()
