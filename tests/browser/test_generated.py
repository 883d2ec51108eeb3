"""The oracle's generated queries, on each tier of the browser."""

import functools

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from browser.bridge import SINGLE, THREADS, WEBGPU
from oracle import reference
from oracle.queries import make_query
from oracle.tables import make_pieces
from oracle.test_generated import QUERIES_PER_TABLE, check


def pytest_generate_tests(metafunc):
    option = metafunc.config.option
    # Chromium's software adapter takes long to compile a query: for seed 159, over five minutes.
    on_webgpu = min(option.device_queries // 6, 100)
    counts = {THREADS: option.queries // 3, SINGLE: option.queries // 3, WEBGPU: on_webgpu}
    cases = [
        pytest.param(tier, seed, id=f"{tier.name}-{seed}")
        for tier, count in counts.items()
        for seed in range(option.seed, option.seed + max(1, count))
    ]
    metafunc.parametrize(("on_tier", "seed"), cases)


@pytest.fixture(scope="module")
def engines(bridge, connect):
    """Gives Sluice and the oracle, each holding the table of a seed as `t`."""
    duck = reference.connect()

    @functools.lru_cache(maxsize=1)
    def load(tier, table_seed):
        table = pa.concat_tables(make_pieces(table_seed))
        reference.load(duck, "t", table)
        db = connect(tier, (4, 2, 3)[table_seed % 3])
        if table_seed % 2 == 0:
            db.register("t", table)
        else:
            pq.write_table(table, bridge.folder / "table.parquet", row_group_size=20_000)
            db.register("t", bridge.folder / "table.parquet")
        return db, duck

    return load


def test_agrees_with_the_oracle(on_tier, seed, engines, attempt):
    print(f"Alone: pytest {__file__} -k {on_tier.name} --seed {seed} --queries 1")
    db, duck = engines(on_tier, seed // QUERIES_PER_TABLE)
    query = make_query(seed, duck)
    attempt("make_query", seed, on_tier.backend, lambda: check(db, duck, query), on_tier.name)
