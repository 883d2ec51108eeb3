"""What it costs to add a few rows to a large resident table and then to query it."""

import statistics
from functools import partial
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.parquet as pq

import sluice
from bench.measure import figure, median_ms, print_row, print_table, require_same, rows_of, run_once
from bench.tables import TITLES

ROWS = 300_000_000
ADDED_ROWS = 10_000
# The oracle holds each row once, with its number of copies as `n`.
QUERIES = {
    "Filtered count": (
        "select count(*) from flights where delay > 60",
        "select sum(n)::bigint from flights where delay > 60",
    ),
    "Delay by origin": (
        "select origin, sum(delay) from flights group by origin",
        "select origin, sum(delay * n) from flights group by origin",
    ),
}


def ask(db: sluice.Connection, sql: str, _run: int) -> sluice.Result:
    return db.sql(sql)


def timed_rounds(
    db: sluice.Connection, sql: str, pieces: list[pyarrow.Table]
) -> tuple[list[float], list[float], sluice.Result]:
    """Each round's append, and its query."""
    appends, queries = [], []
    for piece in pieces:
        appends.append(run_once(partial(db.append, "flights", piece)).ms)
        timing = run_once(partial(db.sql, sql))
        queries.append(timing.ms)
    return appends, queries, timing.answer


def run(path: Path, rows: int, runs: int, backends: list[str]) -> None:
    one = pq.read_table(path).slice(0, rows)
    copies = -(-rows // len(one))
    firsts = [run * ADDED_ROWS % len(one) for run in range(runs)]
    pieces = [one.slice(first, ADDED_ROWS) for first in firsts]
    oracle = duckdb.connect()
    weighted = [(one, copies), *((piece, 1) for piece in pieces)]
    oracle.register(
        "flights",
        pyarrow.concat_tables(t.append_column("n", pyarrow.repeat(n, len(t))) for t, n in weighted),
    )
    print_table(
        f"{runs} appends of {ADDED_ROWS:,} rows to {copies * len(one):,}, median ms",
        ["Back end", "Query", "Query alone", "Append", "Append and query", "Slowest append"],
        [],
    )
    for backend in backends:
        for name, (sql, weighted_sql) in QUERIES.items():
            with sluice.connect(backend) as db:
                db.register("flights", pyarrow.concat_tables([one] * copies))
                alone, _ = median_ms(partial(ask, db, sql), runs)
                appends, queries, last = timed_rounds(db, sql, pieces)
            expected = rows_of(oracle.execute(weighted_sql).to_arrow_table())
            require_same(f"{name} on {backend}", rows_of(last.to_arrow()), expected)
            both = statistics.median(map(sum, zip(appends, queries, strict=True)))
            times = (alone, statistics.median(appends), both, max(appends))
            print_row([TITLES[backend], name, *map(figure, times)])
