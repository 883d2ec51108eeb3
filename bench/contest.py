"""Runs workloads on every engine: one table in all of them, each question timed and checked."""

import operator
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

import sluice
from bench.bandwidth import bytes_per_ms
from bench.engines import PEERS, Answer, DuckDb, Engine, Sluice, load
from bench.generate import in_parallel
from bench.measure import Budget, WrongAnswerError
from bench.oracle import Oracle
from bench.outcome import Outcome, table_name
from bench.tables import print_outcomes, print_summary
from bench.workload import Question, Workload, chosen

REFUSALS = (sluice.Error, duckdb.Error, pl.exceptions.PolarsError)


@dataclass(frozen=True)
class Contest:
    engines: list[str]  # DuckDB comes first, since the others must give its answers.
    questions: list[str] | None
    budget: Budget
    checks: bool
    save_to: Path | None
    bandwidth_bytes: int
    floor_program: Path

    def run(self, workloads: Iterable[Workload]) -> None:
        conclude([outcome for workload in workloads for outcome in self._run_workload(workload)])

    def _run_workload(self, workload: Workload) -> list[Outcome]:
        questions = chosen(workload.questions, self.questions)
        if not questions:
            return []
        print()
        rates = {
            name: rate
            for name in self.engines
            if name not in PEERS
            and (rate := bytes_per_ms(name, self.bandwidth_bytes, self.floor_program))
        }
        engines = self._load(workload, questions)
        ours = next((engine for engine in engines.values() if isinstance(engine, Sluice)), None)
        column_bytes = ours.column_bytes() if ours else {}

        def outcomes() -> Iterator[Outcome]:
            for question in questions:
                outcome = self._ask(workload, question, engines)
                read = sum(size for name, size in column_bytes.items() if question.reads(name))
                outcome.floor_ms = {name: read / rate for name, rate in rates.items()}
                if self.save_to:
                    outcome.append_to(self.save_to)
                yield outcome

        title = table_name(workload.suite, workload.variant, workload.rows)
        return print_outcomes(title, self.engines, outcomes())

    def _load(self, workload: Workload, questions: list[Question]) -> dict[str, Engine]:
        start = time.perf_counter()
        table = workload.generate()
        made = time.perf_counter()
        used = [name for name in table.column_names if any(q.reads(name) for q in questions)]
        engines = load(workload, table.select(used), self.engines)
        print(f"Generated in {made - start:.1f} s, and loaded in {time.perf_counter() - made:.1f}")
        return engines

    def _ask(self, workload: Workload, question: Question, engines: dict[str, Engine]) -> Outcome:
        outcome = Outcome(workload.suite, workload.variant, workload.rows, question.name)
        judge = engines.get("duckdb") if self.checks else None
        answers = {}
        for name, engine in engines.items():
            try:
                timing = self.budget.time(engine.ways(question), needs_warm_up=name not in PEERS)
            except REFUSALS as error:
                outcome.refusals[name] = str(error).splitlines()[0]
                continue
            outcome.ms[name], outcome.runs[name] = timing.ms, timing.runs
            answers[name] = timing.answer
        if isinstance(judge, DuckDb) and "duckdb" in answers:
            outcome.checked = True
            outcome.wrong = wrong_answers(judge, question, answers)
            outcome.ms = {name: ms for name, ms in outcome.ms.items() if name not in outcome.wrong}
        return outcome


def conclude(outcomes: list[Outcome]) -> None:
    print_summary(outcomes)
    if wrong := sum(len(outcome.wrong) for outcome in outcomes):
        raise WrongAnswerError(f"{wrong} answers differ from DuckDB's")


def wrong_answers(judge: DuckDb, question: Question, answers: dict[str, Answer]) -> dict[str, str]:
    # An export to Arrow may use only one core.
    rows = dict(zip(answers, in_parallel(operator.call, answers.values()), strict=True))
    oracle = Oracle(judge.db, question, rows.pop("duckdb"))
    wrong = {}
    for name, found in rows.items():
        try:
            # In Polars, the sum of no values is 0.
            oracle.require(name, found, ignores_nulls=name == "polars")
        except WrongAnswerError as error:
            wrong[name] = str(error)
    return wrong
