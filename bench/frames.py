"""Each way into and out of Python, beside DuckDB. Both run the very same lines."""

import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import sluice
from bench.measure import (
    Budget,
    WrongAnswerError,
    figure,
    print_row,
    print_table,
    require_same,
)

SIZES = [1000, 10_000_000]
QUERIES = {
    "sum": "select sum(amount) from frame",
    "floats": "select avg(price) from frame",
    "filter": "select count(*), avg(price) from frame where amount < 100",
    "group": "select city, count(*), sum(amount) from frame group by city",
}
# Of text with a distinct value for every ten rows, which is what costs Sluice most to encode.
TEXT_QUERIES = {
    "equality": "select count(*) from frame where code = '5'",
    "length": "select max(length(code)) from frame",
}
WAYS_OUT: dict[str, Callable[[Any], Any]] = {
    "df": lambda result: result.df(),
    "pl": lambda result: result.pl(),
    "arrow": lambda result: result.arrow().read_all(),
    "fetchall": lambda result: result.fetchall(),
}
HEADER = ["DuckDB, ms", "Sluice, ms", "Speed-up", "DuckDB, CPU ms", "Sluice, CPU ms"]


def sales(rows: int) -> pa.Table:
    random = np.random.default_rng(1)
    cities = pa.array([f"city number {number}" for number in range(200)])
    return pa.table(
        {
            "id": np.arange(rows),
            "amount": random.integers(0, 1000, rows),
            "price": random.random(rows) * 100,
            "city": cities.take(random.integers(0, len(cities), rows)),
            "sold": random.integers(1_600_000_000, 1_700_000_000, rows)
            .astype("M8[s]")
            .astype("M8[us]"),
        }
    )


def frames_of(table: pa.Table) -> Iterator[tuple[str, object, dict[str, str]]]:
    yield "pandas", table.to_pandas(), QUERIES
    # DuckDB converts pandas' text for every query, even one that does not read it.
    numbered = table["city"].combine_chunks().dictionary_encode().indices
    numbers = table.drop_columns("city").append_column("city", numbered)
    yield "pandas, no text", numbers.to_pandas(), QUERIES
    yield "Polars", pl.from_arrow(table), QUERIES
    yield "Arrow", table, QUERIES
    codes = np.random.default_rng(2).integers(0, len(table) // 10 + 1, len(table))
    yield "Arrow, many texts", pa.table({"code": pa.array(codes).cast(pa.string())}), TEXT_QUERIES


def ask(db: Any, query: str, frame: object) -> Any:  # noqa: ANN401 - either engine's.
    """The query finds `frame` by its name."""
    return db.execute(query).fetchall()


def take(db: Any, way: Callable[[Any], Any]) -> Any:  # noqa: ANN401
    return way(db.execute("from sales"))


def paired(works: list[Callable[[], object]], budget: Budget) -> list[str]:
    """The engines take turns, so that a change in the machine's load meets both."""
    walls: list[list[float]] = [[] for _ in works]
    cpus: list[list[float]] = [[] for _ in works]
    deadline = time.perf_counter() + budget.seconds
    while len(walls[0]) < min(3, budget.most_runs) or (
        time.perf_counter() < deadline and len(walls[0]) < 20 * budget.most_runs
    ):
        for work, wall, cpu in zip(works, walls, cpus, strict=True):
            start, cpu_start = time.perf_counter(), time.process_time()
            answer = work()
            wall.append(1000 * (time.perf_counter() - start))
            cpu.append(1000 * (time.process_time() - cpu_start))
            del answer  # Freeing it is not timed.
    theirs, ours, *cpu_ms = map(statistics.median, [*walls, *cpus])
    return [figure(theirs), figure(ours), f"{theirs / ours:.2f}", *map(figure, cpu_ms)]


def fingerprint(answer: Any) -> object:  # noqa: ANN401 - what any way out gives.
    """Equal for equal answers, and small, so that only one large answer is held at a time."""
    if isinstance(answer, list):
        return hash(tuple(answer))
    if isinstance(answer, pd.DataFrame):
        return list(answer.dtypes), hash(pd.util.hash_pandas_object(answer).to_numpy().tobytes())
    return answer.schema, hash(pl.DataFrame(answer).hash_rows().to_numpy().tobytes())


def run(sizes: Iterable[int], budget: Budget) -> None:
    for rows in sizes:
        table = sales(rows)
        with duckdb.connect() as theirs, sluice.connect("cpu") as ours:
            print_table(f"One query of a frame of {rows:,} rows", ["In", "Query", *HEADER], [])
            for library, frame, queries in frames_of(table):
                for name, query in queries.items():
                    works = [partial(ask, db, query, frame) for db in (theirs, ours)]
                    expected, found = (sorted(work()) for work in works)
                    require_same(f"{name} of {library}", found, expected)
                    print_row([library, name, *paired([*works], budget)])
            print_table(f"A stored table of {rows:,} rows and 5 columns", ["Out", *HEADER], [])
            for db in (theirs, ours):
                ask(db, "create table sales as from frame", table)
            for name, way in WAYS_OUT.items():
                works = [partial(take, db, way) for db in (theirs, ours)]
                if fingerprint(works[0]()) != fingerprint(works[1]()):
                    raise WrongAnswerError(f"{name} differs from DuckDB's")
                print_row([name, *paired([*works], budget)])
