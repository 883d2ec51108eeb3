"""Times the generated queries, checks their answers, and prints the worst ratios with their SQL."""

import math
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl
import pyarrow

from bench.contest import REFUSALS
from bench.measure import Budget, Timing, WrongAnswerError, figure, print_table, run_once
from bench.outcome import Outcome, table_name
from bench.shapes.engines import Engine, Way, load
from bench.shapes.oracle import require_right
from bench.shapes.queries import KINDS, Shape
from bench.shapes.tables import write_tables
from bench.tables import TITLES, backends_in, engines_in, print_failures, speedup_cell

ROWS = 10_000_000
WORST = 20
SLOW_MS = 2000


def best_run(ways: list[Way], budget: Budget) -> Timing[pyarrow.Table | pl.DataFrame]:
    """Tries each way, and repeats the fastest once unless it is slow, or more within the budget."""
    last, way = min(((run_once(way), way) for way in ways), key=lambda tried: tried[0].ms)
    times = [last.ms]
    while len(times) <= budget.most_runs and (
        times[0] < SLOW_MS if len(times) == 1 else sum(times) < 1000 * budget.seconds
    ):
        del last  # Frees the answer, outside the next run's time.
        last = run_once(way)
        times.append(last.ms)
    return Timing(statistics.median_low(times), min(times), len(times), last.answer)


@dataclass(frozen=True)
class Contest:
    engines: list[str]
    budget: Budget
    resident: bool
    checks: bool
    save_to: Path | None

    def run(self, rows: int, shapes: list[Shape]) -> None:
        variant = "resident" if self.resident else "from files"
        with tempfile.TemporaryDirectory() as folder:
            tables = write_tables(rows, Path(folder))
            pyarrow.default_memory_pool().release_unused()
            engines = {name: load(name, tables, self.resident) for name in self.engines}
            judge = duckdb.connect()
            outcomes = [
                self._ask(shape, engines, judge, Outcome("shapes", variant, rows, shape.name))
                for shape in shapes
            ]
        for backend in backends_in(outcomes):
            title = f"{table_name('shapes', variant, rows)}, {TITLES[backend]}"
            print_kinds(title, backend, list(zip(shapes, outcomes, strict=True)))
            print_worst(backend, list(zip(shapes, outcomes, strict=True)))
        print_failures(outcomes)
        if wrong := sum(len(outcome.wrong) for outcome in outcomes):
            raise WrongAnswerError(f"{wrong} answers differ from DuckDB's")

    def _ask(
        self,
        shape: Shape,
        engines: dict[str, Engine],
        judge: duckdb.DuckDBPyConnection,
        outcome: Outcome,
    ) -> Outcome:
        expected = None
        for name, engine in engines.items():
            try:
                if not (ways := engine(shape.rows, outcome.ms.get("duckdb", math.inf))):
                    continue
                timing = best_run(ways, self.budget)
            except (*REFUSALS, pl.exceptions.PanicException) as error:
                outcome.refusals[name] = str(error).partition("\n")[0]
                continue
            try:
                if name == "duckdb":
                    expected = timing.answer
                elif self.checks and isinstance(expected, pyarrow.Table):
                    require_right(judge, shape.rows, timing.answer, expected)
                    outcome.checked = True
                outcome.ms[name], outcome.runs[name] = timing.best_ms, timing.runs
            except WrongAnswerError as error:
                outcome.wrong[name] = f"{error} in {shape.rows.sql}"
        if self.save_to:
            outcome.append_to(self.save_to)
        return outcome


def print_kinds(title: str, backend: str, results: list[tuple[Shape, Outcome]]) -> None:
    def row(kinds: list[str], name: str) -> list[str]:
        own = (outcome.speedup(backend) for shape, outcome in results if shape.kind in kinds)
        if not (speedups := [speedup for speedup in own if speedup]):
            return []
        figures = statistics.geometric_mean(speedups), min(speedups)
        slower = sum(speedup < 1 for speedup in speedups)
        return [name, str(len(speedups)), *map(speedup_cell, figures), str(slower)]

    rows = [*(row([kind], kind) for kind in KINDS), row(list(KINDS), "**all**")]
    header = ["Kind", "Queries", "Mean speed-up", "Least", "Slower"]
    print_table(f"{title} over the faster peer", header, filter(None, rows))


def print_worst(backend: str, results: list[tuple[Shape, Outcome]]) -> None:
    engines = engines_in([outcome for _, outcome in results])
    compared = [result for result in results if result[1].speedup(backend)]
    rows = (
        [
            shape.name,
            *(figure(outcome.ms[name]) if name in outcome.ms else "" for name in engines),
            speedup_cell(outcome.speedup(backend)),
            f"`{shape.rows.sql}`".replace("|", r"\|"),
        ]
        for shape, outcome in sorted(compared, key=lambda r: r[1].speedup(backend) or 0)[:WORST]
    )
    header = ["Query", *(TITLES[name] for name in engines), "Speed-up", "SQL"]
    print_table("The worst, best warm ms", header, rows)
