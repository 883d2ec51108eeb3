"""The flights queries on a local Dask cluster, beside a persisted Dask DataFrame on it."""

import os
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dask.dataframe
import duckdb
import pandas
import pyarrow
import pyarrow.parquet
from distributed import Client, wait

import sluice.dask
from bench.flight_queries import HEADLINE, Query
from bench.flights import compared_rows
from bench.measure import figure, median_ms, print_table, require_same

WORKERS = [1, 2, 4, 8]
# Dask hands back the last result of the same graph, unless it has had time to forget that.
FORGET_S = 0.2

# In the order of HEADLINE, with the literals of its run 0.
ON_A_FRAME: list[Callable[[Any], Any]] = [
    lambda f: (f.delay > -6).sum(),
    lambda f: (f.distance[f.delay.between(-6, 56)] // 121).value_counts(sort=False, split_out=1),
    lambda f: f.groupby("origin", observed=True).delay.agg(["count", "mean"], split_out=1),
    lambda f: f.groupby(["origin", "destination"], observed=True).agg(
        {"delay": ["count", "mean"], "distance": "max"}, split_out=1
    ),
    lambda f: f.nlargest(9, "delay"),
]


def read_frame(path: Path, airports: pandas.CategoricalDtype, copies: int) -> pandas.DataFrame:
    types = {"delay": "int16", "distance": "int16", "origin": airports, "destination": airports}
    return pandas.concat([pandas.read_parquet(path).astype(types)] * copies, ignore_index=True)


def as_table(answer: Any, query: Query) -> pyarrow.Table:  # noqa: ANN401 - a scalar or a frame.
    if not hasattr(answer, "reset_index"):
        return pyarrow.table({"n": [answer]})
    frame = answer.reset_index(drop=bool(query.compared))
    return pyarrow.table({str(name): frame[name].tolist() for name in frame.columns})


def compute(spelling: Callable[[Any], Any], frame: object, _run: int) -> object:
    return spelling(frame).compute()


def ask(db: sluice.dask.Connection, query: Query, _run: int) -> pyarrow.Table:
    return db.sql(query.sql(0)).to_arrow()


def empty_tasks(client: Client, count: int, _run: int) -> None:
    client.gather(client.map(abs, range(count), pure=False))


def time_frame(
    client: Client, path: Path, copies: int, runs: int, check: Callable[..., None]
) -> list[float]:
    table = pyarrow.parquet.read_table(path, columns=["origin", "destination"])
    airports = pandas.CategoricalDtype(
        sorted({name for column in table.columns for name in column.unique().to_pylist()})
    )
    count = min(sum(client.nthreads().values()), copies)
    sizes = [len(range(index, copies, count)) for index in range(count)]
    parts = client.map(partial(read_frame, path, airports), sizes, pure=False)
    wait(parts)
    frame = client.persist(
        dask.dataframe.from_delayed(parts, meta=read_frame(path, airports, 1)[:0])
    )
    wait(frame)
    times = []
    for query, spelling in zip(HEADLINE, ON_A_FRAME, strict=True):
        ms, answer = median_ms(partial(compute, spelling, frame), runs, FORGET_S)
        check(query, as_table(answer, query))
        times.append(ms)
    return times


def time_sluice(client: Client, files: Path, runs: int, check: Callable[..., None]) -> list[float]:
    times = []
    with sluice.dask.connect(client, "cpu") as db:
        db.register("flights", files)
        for query in HEADLINE:
            ms, answer = median_ms(partial(ask, db, query), runs)
            check(query, answer)
            times.append(ms)
    return times


def run(path: Path, copies: int, runs: int) -> None:
    threads = max((os.cpu_count() or 1) // max(WORKERS), 1)
    with tempfile.TemporaryDirectory() as name:
        files = Path(name)
        for copy in range(copies):
            (files / f"{copy:03}.parquet").symlink_to(path.resolve())
        oracle = duckdb.connect()
        oracle.execute(f"create view flights as from '{files}/*.parquet'")
        expected = {
            query: compared_rows(query, oracle.execute(query.sql(0)).to_arrow_table())
            for query in HEADLINE
        }

        def check(query: Query, answer: pyarrow.Table) -> None:
            require_same(query.name, compared_rows(query, answer), expected[query])

        for workers in reversed(WORKERS):
            options = {"n_workers": workers, "threads_per_worker": threads, "memory_limit": 0}
            with Client(dashboard_address=None, **options) as client:
                ours = time_sluice(client, files, 3 * runs, check)
                theirs = time_frame(client, path, copies, min(runs, 3), check)
                empty = median_ms(
                    partial(empty_tasks, client, workers),
                    3 * runs,
                )[0]
            speedups = [a / b for a, b in zip(theirs, ours, strict=True)]
            print_table(
                f"{workers} workers of {threads} threads, median ms (empty tasks: {figure(empty)})",
                ["Query", "Dask DataFrame", "Sluice", "Speed-up"],
                [
                    *(
                        [query.name, *map(figure, own)]
                        for query, *own in zip(HEADLINE, theirs, ours, speedups, strict=True)
                    ),
                    ["Geometric mean", "", "", figure(statistics.geometric_mean(speedups))],
                ],
            )
