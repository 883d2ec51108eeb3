"""What the contest asks of an engine. Each step runs in that engine's process."""

from dataclasses import dataclass

import pyarrow

from bench.measure import Budget, WrongAnswerError, run_once
from bench.relational.engines import DuckDb, Engine
from bench.relational.memory import peak_bytes
from bench.relational.oracle import oracle_of
from bench.relational.query import Query


@dataclass(frozen=True)
class FirstRun:
    ms: float
    way: int  # The fastest of the engine's ways.
    rows: pyarrow.Table


@dataclass(frozen=True)
class WarmRuns:
    best_ms: float
    runs: int
    peak_bytes: int
    rows: pyarrow.Table


def run_first(engine: Engine, query: Query) -> FirstRun:
    tries = enumerate(map(run_once, engine.ways(query)))
    way, timing = min(tries, key=lambda tried: tried[1].ms)
    return FirstRun(timing.ms, way, timing.answer())


def run_warm(engine: Engine, query: Query, way: int, budget: Budget) -> WarmRuns:
    work = engine.ways(query)[way]
    peak = peak_bytes(work)  # In a run of its own, as sampling takes time.
    timing = budget.time([work], needs_warm_up=False)
    return WarmRuns(timing.best_ms, timing.runs, peak, timing.answer())


def find_wrong(
    judge: Engine, query: Query, answers: dict[str, list[pyarrow.Table]]
) -> dict[str, str]:
    """For each engine with an answer that differs from DuckDB's, how it does."""
    assert isinstance(judge, DuckDb)
    oracle = oracle_of(judge.db, query, answers.pop("duckdb")[0])
    wrong = {}
    for name, own in answers.items():
        try:
            for rows in own:
                oracle.require(name, rows)
        except WrongAnswerError as error:
            wrong[name] = str(error)
    return wrong
