"""Timing, checking answers and printing tables."""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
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


def time_once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rows_of(table: pyarrow.Table) -> list[Row]:
    return sorted(zip(*(column.to_pylist() for column in table.columns), strict=True))


def same_value(a: object, b: object) -> bool:
    # The peers' float sums and averages are not correctly rounded.
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9)
    return a == b


def require_same(what: str, found: Sequence[Row], expected: Sequence[Row]) -> None:
    if len(found) != len(expected):
        raise SystemExit(f"{what}: {len(found)} rows, and DuckDB has {len(expected)}")
    for row, wanted in zip(found, expected, strict=True):
        if not all(same_value(a, b) for a, b in zip(row, wanted, strict=True)):
            raise SystemExit(f"{what}: {row}, and DuckDB has {wanted}")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(cells)} |", flush=True)
