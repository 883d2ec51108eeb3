"""Whether density or skew slows CUDA down, against the time the card takes to read the columns."""

import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow
from numpy.typing import NDArray

import sluice
from bench.measure import figure, median_ms, print_table, require_same, rows_of

Column = NDArray[np.uint32]

CHUNK = 2**22
DENSITIES = [0.00003, 0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 1.0]
GROUPS = [1, 2, 16, 128, 129, 256, 512, 1024, 2048, 4096, 65536]
SKEWS = ["uniform", "zipf", "sorted", "hot"]
HOT_SHARE = 0.9


def generate(rows: int, chunk: Callable[[int, int], Column]) -> pyarrow.ChunkedArray:
    """Calls `chunk(first, count)` on every core."""
    with ThreadPoolExecutor() as pool:
        parts = pool.map(
            lambda first: chunk(first, min(CHUNK, rows - first)), range(0, rows, CHUNK)
        )
        return pyarrow.chunked_array(list(parts))


def random_values(first: int, count: int) -> Column:
    return np.random.default_rng([0, first]).integers(0, 2**32, count, dtype=np.uint32)


def keys(rows: int, groups: int, skew: str) -> pyarrow.ChunkedArray:
    """Keys are drawn from an urn that holds each in proportion; which are frequent is random."""
    if skew == "sorted":
        return generate(
            rows, lambda first, n: (np.arange(first, first + n) * groups // rows).astype(np.uint32)
        )
    weights = 1 / np.arange(1, groups + 1) if skew == "zipf" else np.ones(groups)
    weights /= weights.sum()
    if skew == "hot":
        weights *= 1 - HOT_SHARE
        weights[0] += HOT_SHARE
    ranks = np.searchsorted(np.cumsum(weights), (np.arange(2**21) + 0.5) / 2**21)
    urn = np.random.default_rng(groups).permutation(groups).astype(np.uint32)[ranks]
    return generate(
        rows, lambda first, n: urn[np.random.default_rng([groups, first]).integers(0, len(urn), n)]
    )


class Subject:
    """One table in Sluice on CUDA, and in DuckDB to check the answers."""

    def __init__(self, table: pyarrow.Table, runs: int) -> None:
        self.runs = runs
        self.db = sluice.connect("cuda")
        self.db.register("t", table)
        self.oracle = duckdb.connect()
        self.oracle.register("t", table)

    def time(self, sql: Callable[[int], str], floor_ms: float) -> str:
        # A result's values are on the host by the time that `sql` returns.
        ms, result = median_ms(lambda run: self.db.sql(sql(run)), self.runs)
        answer = result.to_arrow()
        last = sql(self.runs - 1)
        require_same(last, rows_of(answer), rows_of(self.oracle.execute(last).to_arrow_table()))
        return f"{figure(ms)} ({ms / floor_ms:.2f}x)"


def count_sql(bits: int, density: float, run: int) -> str:
    return f"select count(*) from t where v{bits} < {int(density * 2**bits) - run % 3}"


def sum_sql(key: str, _run: int) -> str:
    return f"select {key}, sum(v) from t group by {key}"


def run(floor_program: Path, rows: int, runs: int) -> None:
    output = subprocess.run([floor_program, str(rows)], capture_output=True, text=True, check=True)
    device, *floors = output.stdout.splitlines()
    one, two = map(float, floors)
    print(f"\n{device}, {rows:,} rows: one u32 column reads in {one:.3f} ms, two in {two:.3f}")

    values = generate(rows, random_values)
    narrow = generate(rows, lambda first, count: random_values(first, count) >> np.uint32(16))
    subject = Subject(pyarrow.table({"v32": values, "v16": narrow}), runs)
    print_table(
        "Filtered count, median ms (times the floor)",
        ["Bits in use", *(f"{100 * density:g}%" for density in DENSITIES)],
        [
            [str(bits), *(subject.time(partial(count_sql, bits, d), one) for d in DENSITIES)]
            for bits in (32, 16)
        ],
    )

    lines = []
    for groups in GROUPS:
        columns = {skew: keys(rows, groups, skew) for skew in SKEWS}
        subject = Subject(pyarrow.table({"v": values, **columns}), runs)
        cells = [subject.time(partial(sum_sql, skew), two) for skew in SKEWS]
        lines.append([f"{groups:,}", subject.db.sql(sum_sql("hot", 0)).strategy, *cells])
    print_table("Grouped sum, median ms (times the floor)", ["Groups", "Strategy", *SKEWS], lines)
