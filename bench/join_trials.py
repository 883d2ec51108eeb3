"""Times queries with small answers, for tables that compare one query's time with another's."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.measure import Row, WrongAnswerError, figure, require_same, rows_of, run_once
from bench.outcome import Outcome
from bench.relational.engines import Engine, load
from bench.relational.query import Query
from bench.relational.worker import NoAnswerError, Worker

RUNS = 4
ENOUGH_MS = 1000  # No further run starts after this much, besides the first, which may compile.


def run_step(engine: Engine, query: Query, fresh: str | None) -> tuple[float, list[Row]]:
    """Runs in the engine's process, on a new connection if `fresh` names the engine."""
    timing = run_once((load(fresh, {}) if fresh else engine).ways(query)[0])
    return timing.ms, rows_of(timing.answer())


@dataclass(frozen=True)
class Trials:
    engines: list[str]  # DuckDB comes first, since the others must give its answers.
    limit_s: float
    checks: bool

    @contextmanager
    def workers(self, tables: dict[str, Path]) -> Iterator[list[Worker]]:
        with ExitStack() as stack:
            workers = [stack.enter_context(closing(Worker(name, tables))) for name in self.engines]
            for worker in workers:
                worker.wait_until_loaded()
            yield workers

    def ask(
        self,
        workers: list[Worker],
        query: Query,
        expected: list[Row] | None = None,
        is_fresh: bool = False,
    ) -> Outcome:
        """The best time of each engine. Every run must give `expected`, or else DuckDB's answer."""
        outcome = Outcome("joins", "", 0, query.name)
        for worker in workers:
            name = worker.name
            step = partial(run_step, query=query, fresh=name if is_fresh else None)
            times: list[float] = []
            try:
                while len(times) < RUNS and sum(times[1:]) < ENOUGH_MS:
                    ms, rows = worker.run(step, self.limit_s)
                    times.append(ms)
                    if expected is None and name == "duckdb":
                        expected = rows
                    if self.checks and expected is not None:
                        require_same(name, rows, expected)
                        outcome.checked = True
                outcome.ms[name] = min(times)
            except NoAnswerError as error:
                outcome.refusals[name] = ": ".join(error.args)
            except WrongAnswerError as error:
                outcome.wrong[name] = str(error)[:200]
        return outcome


def time_cell(outcome: Outcome, engine: str) -> str:
    if engine in outcome.ms:
        return figure(outcome.ms[engine])
    return outcome.refusals.get(engine, "**WRONG**").partition(":")[0]


def ratio_cell(outcome: Outcome, base: Outcome, engine: str) -> str:
    has_both = engine in outcome.ms and engine in base.ms
    return f"{figure(outcome.ms[engine] / base.ms[engine])}x" if has_both else ""
