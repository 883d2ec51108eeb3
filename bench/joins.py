"""Joins that the engine was not tuned to, in three tables: shapes, skew and growth.

`--queries` takes j1 to j20, skew and growth.
"""

import tempfile
import time
from pathlib import Path

from bench import join_growth, join_skew
from bench.join_queries import QUERIES
from bench.join_tables import write_tables
from bench.join_trials import Trials
from bench.measure import WrongAnswerError
from bench.relational.contest import Contest
from bench.relational.query import Suite
from bench.workload import chosen

ROWS = 20_000_000
LEAST_ROWS = 1000  # With fewer, some tables would be empty.
LIMIT_S = 5


def run_shapes(contest: Contest, rows: int, seed: int, names: list[str] | None) -> None:
    if not (asked := chosen(QUERIES, names)):
        return
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        tables = write_tables(rows, seed, Path(folder))
        print(f"\nGenerated in {time.perf_counter() - start:.1f} s")
        contest.run(Suite("joins", f"{rows:,} events", tables, asked))


def run_ratios(trials: Trials, rows: int, seed: int, names: list[str] | None) -> None:
    outcomes = []
    for name, table in (("skew", join_skew.run), ("growth", join_growth.run)):
        if not names or name in names:
            with tempfile.TemporaryDirectory() as folder:
                outcomes += table(trials, rows, seed, Path(folder))
    if wrong := sum(len(outcome.wrong) for outcome in outcomes):
        raise WrongAnswerError(f"{wrong} answers are wrong")


def run(contest: Contest, rows: int, seed: int, names: list[str] | None) -> None:
    if rows < LEAST_ROWS:
        raise ValueError(f"the joins suite needs --rows of at least {LEAST_ROWS}")
    run_shapes(contest, rows, seed, names)
    run_ratios(Trials(contest.engines, contest.limit_s, contest.checks), rows, seed, names)
