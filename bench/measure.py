"""Timing, checking answers and printing tables."""

import itertools
import math
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow

Row = tuple[Any, ...]

WARM_UP_S = 0.1


def median_ms[Answer](
    query: Callable[[int], Answer], runs: int, pause_s: float = 0
) -> tuple[float, Answer]:
    """Times `query(run)` for each run, and returns the last one's answer too.

    Untimed queries come first: one that uploads and compiles, then more for a tenth of a second,
    so that clocks and caches are as they are while a slider moves.
    """
    answer = query(runs)
    warm_until = time.perf_counter() + WARM_UP_S
    while time.perf_counter() < warm_until:
        query(runs)
    times = []
    for run in range(runs):
        if pause_s:
            time.sleep(pause_s)
        start = time.perf_counter()
        answer = query(run)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times), answer


@dataclass(frozen=True)
class Timing[Answer]:
    ms: float
    best_ms: float
    runs: int
    answer: Answer


@dataclass(frozen=True)
class Budget:
    """What one query may take on one engine. Slow queries get fewer runs."""

    most_runs: int
    seconds: float

    def time[Answer](
        self, ways: Sequence[Callable[[], Answer]], needs_warm_up: bool = True
    ) -> Timing[Answer]:
        """Tries each way once, then times the fastest.

        It gets two runs, or more while they fit the budget. One that takes over four budgets gets
        a single run, which is the try itself unless it `needs_warm_up` to upload or compile.
        """
        last, way = min(((run_once(way), way) for way in ways), key=lambda tried: tried[0].ms)
        budget_ms, slow_ms = 1000 * self.seconds, 4000 * self.seconds
        if last.ms > slow_ms and not needs_warm_up:
            return last
        times: list[float] = []
        warm_up_ms = 1000 * min(WARM_UP_S, self.seconds / 5)
        while True:
            del last  # Frees the answer, outside the next run's time.
            last = run_once(way)
            warm_up_ms -= last.ms
            if warm_up_ms < 0:
                times.append(last.ms)
            allowed_ms = slow_ms if len(times) == 1 else budget_ms
            if len(times) == self.most_runs or sum(times) > allowed_ms:
                return Timing(statistics.median_low(times), min(times), len(times), last.answer)


def run_once[Answer](work: Callable[[], Answer]) -> Timing[Answer]:
    start = time.perf_counter()
    answer = work()
    ms = 1000 * (time.perf_counter() - start)
    return Timing(ms, ms, 1, answer)


def rows_in_order(table: pyarrow.Table) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def rows_of(table: pyarrow.Table) -> list[Row]:
    return sorted(rows_in_order(table))


def same_value(a: object, b: object) -> bool:
    # The peers' float sums and averages are not correctly rounded.
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9) or (math.isnan(a) and math.isnan(b))
    return a == b


def same_row(a: Row, b: Row) -> bool:
    return all(same_value(*pair) for pair in zip(a, b, strict=True))


class WrongAnswerError(Exception):
    pass


def require_same(what: str, found: Sequence[Row], expected: Sequence[Row]) -> None:
    if len(found) != len(expected):
        raise WrongAnswerError(f"{what}: {len(found)} rows, and should have {len(expected)}")
    for row, wanted in zip(found, expected, strict=True):
        if not same_row(row, wanted):
            raise WrongAnswerError(f"{what}: {row}, and should be {wanted}")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for cells in itertools.chain([header, ["---"] * len(header)], rows):
        print_row(cells)
