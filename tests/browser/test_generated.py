"""The oracle's generated queries, on each tier of the browser."""

import functools

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from browser.bridge import SINGLE, THREADS, WEBGPU
from oracle import reference
from oracle.tables import make_pieces
from oracle.test_generated import QUERIES_PER_TABLE, check_seed

# Of `--queries`. A software adapter takes long to compile each query's kernels.
SHARES = {THREADS: 1 / 3, SINGLE: 1 / 3, WEBGPU: 1 / 6}
# For some later seeds, such as 159, it takes over five minutes. The native devices run them all.
MOST_ON_WEBGPU = 100


def pytest_generate_tests(metafunc):
    first, queries = map(metafunc.config.getoption, ("seed", "queries"))
    counts = {tier: max(1, round(queries * share)) for tier, share in SHARES.items()}
    counts[WEBGPU] = min(counts[WEBGPU], MOST_ON_WEBGPU)
    cases = [
        pytest.param(tier, seed, id=f"{tier.name}-{seed}")
        for tier, count in counts.items()
        for seed in range(first, first + count)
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


def test_agrees_with_the_oracle(on_tier, seed, engines, record_property):
    print(f"Alone: pytest {__file__} -k {on_tier.name} --seed {seed} --queries 1")
    record_property("backend", on_tier.name)
    db, duck = engines(on_tier, seed // QUERIES_PER_TABLE)
    check_seed(db, duck, seed, on_tier.backend, record_property)
