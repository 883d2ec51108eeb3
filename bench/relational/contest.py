"""Runs a suite on every engine: each query timed, and its answers checked."""

import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from bench.contest import conclude
from bench.measure import Budget
from bench.outcome import Outcome, table_name
from bench.relational import steps
from bench.relational.engines import RESIDENT, Setup
from bench.relational.query import Query, Suite
from bench.relational.tables import print_outcomes
from bench.relational.worker import NoAnswerError, Worker

# The time limit is for one run. Warming up and timing a slow query take this many.
WARM_RUNS = 4
CHECK_LIMIT_S = 600


@dataclass(frozen=True)
class Contest:
    engines: list[str]
    budget: Budget
    limit_s: float
    checks: bool
    save_to: Path | None
    setup: Setup

    def run(self, suite: Suite) -> None:
        has_polars = self.setup == RESIDENT and all(query.polars for query in suite.queries)
        names = [name for name in self.engines if name != "polars" or has_polars]
        rows = sum(pq.read_metadata(path).num_rows for path in suite.tables.values())
        with ExitStack() as stack:
            start = time.perf_counter()
            workers = {
                n: stack.enter_context(closing(Worker(n, suite.tables, self.setup))) for n in names
            }
            for worker in workers.values():
                worker.wait_until_loaded()
            print(f"Loaded in {time.perf_counter() - start:.1f} s")
            outcomes = (
                self._ask(query, workers, Outcome(suite.name, suite.variant, rows, query.name))
                for query in suite.queries
            )
            conclude(print_outcomes(table_name(suite.name, suite.variant, rows), names, outcomes))

    def _ask(self, query: Query, workers: dict[str, Worker], outcome: Outcome) -> Outcome:
        outcome.is_relational = True
        answers = {}
        for name, worker in workers.items():
            try:
                first = worker.run(partial(steps.run_first, query=query), self.limit_s)
                again = partial(steps.run_warm, query=query, way=first.way, budget=self.budget)
                warm = worker.run(again, WARM_RUNS * self.limit_s + self.budget.seconds)
            except NoAnswerError as error:
                outcome.refusals[name] = ": ".join(error.args)
                continue
            outcome.ms[name], outcome.runs[name] = warm.best_ms, warm.runs
            outcome.first_ms[name], outcome.peak_bytes[name] = first.ms, warm.peak_bytes
            answers[name] = [first.rows, warm.rows]  # A warm run may use what the first one kept.
        if self.checks and "duckdb" in answers:
            check = partial(steps.find_wrong, query=query, answers=answers)
            try:
                outcome.wrong = workers["duckdb"].run(check, CHECK_LIMIT_S)
                outcome.checked = True
            except NoAnswerError as error:
                outcome.refusals["the check"] = ": ".join(error.args)
        for name in outcome.wrong:
            del outcome.ms[name], outcome.first_ms[name]
        if self.save_to:
            outcome.append_to(self.save_to)
        return outcome
