import duckdb
import numpy as np
import pyarrow as pa

import sluice
from oracle.compare import assert_same_rows

SKEWS = ["uniform", "zipf", "sorted", "hot"]


def draw_keys(rng, rows, groups, skew):
    """Keys below `groups`, the first and last among them. Frequent keys have random values."""
    if skew == "zipf":
        keys = rng.permutation(groups)[(rng.zipf(1.2, rows) - 1) % groups]
    else:
        keys = rng.integers(0, groups, rows)
    if skew == "hot":
        keys[rng.random(rows) < 0.9] = rng.integers(groups)
    keys[:3] = [0, min(1, groups - 1), groups - 1]
    return np.sort(keys) if skew == "sorted" else keys


def explain(db, sql):
    return db.sql(f"explain {sql}").to_arrow().to_pylist()[0]


class Pair:
    """One table `t` in Sluice and in DuckDB."""

    def __init__(self, backend, **options):
        self.db = sluice.connect(backend, **options)
        self.duck = duckdb.connect(config={"threads": 1})

    def load(self, **columns):
        table = pa.table(columns)
        self.db.register("t", table)
        self.duck.register("t", table)
        return self

    def check(self, sql, oracle_sql=None, ordered=False, signed_zeros=True):
        result = self.db.sql(sql)
        expected = self.duck.execute(oracle_sql or sql).to_arrow_table()
        assert_same_rows(result.to_arrow(), expected, ordered=ordered, signed_zeros=signed_zeros)
        return result
