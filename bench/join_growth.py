"""Queries at a size and at four times that size, which should take four times as long at most."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet as pq
from numpy.random import Generator

from bench.generate import in_parallel
from bench.join_trials import Trials, ratio_cell, time_cell
from bench.measure import Row, print_row, print_table
from bench.outcome import Outcome
from bench.relational.query import Query
from bench.tables import TITLES, print_failures

FACTOR = 4
# Below this many rows in the suite, the numbers of files, tables and columns shrink too.
FULL_SIZE_ROWS = 10**6
FILE_ROWS = 2000
KEYS = 10_000
CHAIN_ROWS = 1000
WIDE_ROWS = 100


@dataclass(frozen=True)
class Case:
    sql: str
    tables: dict[str, pyarrow.Table] = field(default_factory=dict)
    # Known beforehand where DuckDB may not finish.
    expected: list[Row] | None = None
    # Each run has a new connection, so that none finds the files already read.
    is_fresh: bool = False


type MakeCase = Callable[[Generator, int, Path], Case]


def write_files(random: Generator, files: int, folder: Path) -> tuple[str, str]:
    """Returns a glob of sales and a file of products, as SQL names them."""
    keys, cents = random.integers(KEYS, size=(2, files, FILE_ROWS))

    def write_one(n: int) -> None:
        sales = pyarrow.table({"product": keys[n], "cents": cents[n]})
        pq.write_table(sales, folder / f"sales-{n:04}.parquet")

    in_parallel(write_one, range(files))
    products = pyarrow.table({"id": np.arange(KEYS), "brand": random.integers(20, size=KEYS)})
    pq.write_table(products, folder / "products.parquet")
    quoted = str(folder).replace("'", "''")
    return f"read_parquet('{quoted}/sales-*.parquet')", f"read_parquet('{quoted}/products.parquet')"


def glob_in_join(random: Generator, files: int, folder: Path) -> Case:
    sales, products = write_files(random, files, folder)
    join = f"{sales} s join {products} p on p.id = s.product"
    return Case(f"select p.brand, sum(s.cents) from {join} group by p.brand", is_fresh=True)


def glob_under_in(random: Generator, files: int, folder: Path) -> Case:
    sales, products = write_files(random, files, folder)
    test = f"product in (select id from {products} where brand < 5)"
    return Case(f"select count(*), sum(cents) from {sales} where {test}", is_fresh=True)


def chain(random: Generator, length: int, _: Path) -> Case:
    values = random.integers(1000, size=CHAIN_ROWS)
    links = ", ".join(
        f"t{n + 1} as (select a.k, least(a.v, b.v) + 1 as v from t{n} a join t{n} b on a.k = b.k)"
        for n in range(length)
    )
    return Case(
        f"with {links} select count(*), sum(v) from t{length}",
        {"t0": pyarrow.table({"k": np.arange(CHAIN_ROWS), "v": values})},
        [(CHAIN_ROWS, int(values.sum()) + length * CHAIN_ROWS)],
    )


def wide_sums(random: Generator, columns: int, _: Path) -> Case:
    values = random.integers(1000, size=(columns, WIDE_ROWS), dtype=np.int32)
    return Case(
        f"select {', '.join(f'sum(c{n})' for n in range(columns))} from wide",
        {"wide": pyarrow.table({f"c{n}": column for n, column in enumerate(values)})},
        [tuple(values.sum(axis=1).tolist())],
    )


def range_join(random: Generator, rows: int, _: Path) -> Case:
    """At any size, a span holds about two points."""
    points, lows = random.integers(100 * rows, size=(2, rows))
    spans = pyarrow.table({"low": lows, "high": lows + random.integers(400, size=rows)})
    return Case(
        "select count(*), sum(x - low) from points join spans on x between low and high",
        {"points": pyarrow.table({"x": points}), "spans": spans},
    )


def shapes(rows: int) -> list[tuple[str, MakeCase, int]]:
    """Each with the smaller of its sizes."""

    def scaled(size: int) -> int:
        return max(2, size * min(rows, FULL_SIZE_ROWS) // FULL_SIZE_ROWS)

    return [
        ("Files in a join", glob_in_join, scaled(250)),
        ("Files under IN", glob_under_in, scaled(250)),
        ("WITH tables, each used twice", chain, scaled(25)),
        ("Columns summed", wide_sums, scaled(5000)),
        ("Rows on each side of a range join", range_join, rows // 40),
    ]


def measure(trials: Trials, name: str, case: Case, folder: Path) -> Outcome:
    paths = {table: folder / f"{table}.parquet" for table in case.tables}
    for table, path in paths.items():
        pq.write_table(case.tables[table], path)
    with trials.workers(paths) as workers:
        return trials.ask(workers, Query(name, case.sql), case.expected, case.is_fresh)


def run(trials: Trials, rows: int, seed: int, folder: Path) -> list[Outcome]:
    header = [cell for name in trials.engines for cell in (TITLES[name], "Larger", "Ratio")]
    print_table(f"Growth to {FACTOR} times the size, best ms", ["Query", "Sizes", *header], [])
    outcomes = []
    for title, make, least in shapes(rows):
        for size in (least, FACTOR * least):
            (own := folder / f"{make.__name__}-{size}").mkdir()
            case = make(np.random.default_rng(seed), size, own)
            outcomes.append(measure(trials, f"{title} ({size:,})", case, own))
        small, large = outcomes[-2:]
        cells = [title, f"{least:,} and {FACTOR * least:,}"]
        for name in trials.engines:
            cells += [
                time_cell(small, name),
                time_cell(large, name),
                ratio_cell(large, small, name),
            ]
        print_row(cells)
    print_failures(outcomes)
    return outcomes
