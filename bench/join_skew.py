"""One join with uniform keys, and with one key on 90% of either side.

The build side has a tenth of the probe side's rows. Each case gives one pair for each probe row.
"""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from bench.generate import scrambled
from bench.join_tables import Columns, Integers, generated, write
from bench.join_trials import Trials, ratio_cell, time_cell
from bench.measure import print_row, print_table
from bench.outcome import Outcome
from bench.relational.query import Query
from bench.tables import TITLES, print_failures, speedup_cell

CASES = {"uniform": "uniform", "hot_probe": "90% of the probe", "hot_build": "90% of the build"}
HOT_KEY = 1
# The probe rows that meet the build side's hot key. Together they make 45% of the pairs.
HOT_PROBES = 5


def shuffled(row: Integers, rows: int) -> Integers:
    """One to one, since the factor is prime."""
    return row * 2_654_435_761 % rows


def build_rows(probe_rows: int) -> int:
    return probe_rows // 100 * 10


def dense_and_sparse(keys: dict[str, Integers]) -> Columns:
    dense: Columns = {f"dense_{case}": key for case, key in keys.items()}
    return dense | {f"sparse_{case}": scrambled(key, 3) for case, key in keys.items()}


def build_side(rows: int, random: Generator, row: Integers) -> Columns:
    key = shuffled(row, rows)
    keys = {"uniform": key, "hot_probe": key, "hot_build": np.where(key % 10, HOT_KEY, key)}
    return dense_and_sparse(keys) | {"y": random.integers(1000, size=len(row))}


def probe_side(rows: int, random: Generator, row: Integers) -> Columns:
    size, place = build_rows(rows), shuffled(row, rows)
    key = random.integers(size, size=len(row))
    # A hot build side keeps only the multiples of ten. As many rows miss as even out the pairs.
    hits = HOT_PROBES + rows - HOT_PROBES * (size - size // 10)
    cold = key - key % 10 + np.where(place < hits, 0, 5)
    keys = {
        "uniform": key,
        "hot_probe": np.where(random.random(len(row)) < 0.9, HOT_KEY, key),
        "hot_build": np.where(place < HOT_PROBES, HOT_KEY, cold),
    }
    return dense_and_sparse(keys) | {"x": random.integers(1000, size=len(row))}


def write_tables(rows: int, seed: int, folder: Path) -> dict[str, Path]:
    sides = {"probe": (probe_side, rows), "build": (build_side, build_rows(rows))}
    return {
        name: write(
            generated(count, (seed, count), partial(make, count)), folder / f"{name}.parquet"
        )
        for name, (make, count) in sides.items()
    }


def query(keys: str, case: str) -> Query:
    """The aggregate needs both rows of each pair, so it cannot be moved below the join."""
    join = f"probe p join build b on p.{keys}_{case} = b.{keys}_{case}"
    return Query(f"{keys}, {CASES[case]}", f"select count(*), sum(abs(p.x - b.y)) from {join}")


def run(trials: Trials, rows: int, seed: int, folder: Path) -> list[Outcome]:
    header = [cell for name in trials.engines for cell in (TITLES[name], "Over uniform")]
    title = f"Skew: {rows:,} rows probe {build_rows(rows):,} and make {rows:,} pairs, best ms"
    print_table(title, ["Keys", *header, "Speed-up"], [])
    outcomes: dict[tuple[str, str], Outcome] = {}
    with trials.workers(write_tables(rows, seed, folder)) as workers:
        for keys, case in product(("dense", "sparse"), CASES):
            own = outcomes[keys, case] = trials.ask(workers, query(keys, case))
            cells = [own.question]
            for name in trials.engines:
                cells += [time_cell(own, name), ratio_cell(own, outcomes[keys, "uniform"], name)]
            print_row([*cells, speedup_cell(own.speedup("cpu"))])
    print_failures(list(outcomes.values()))
    return list(outcomes.values())
