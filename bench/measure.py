"""Timing, checking answers and printing tables."""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow

Row = tuple[Any, ...]


def median_ms(
    query: Callable[[int], pyarrow.Table], runs: int
) -> tuple[float, list[pyarrow.Table]]:
    """Times `query(run)` for each run, after one more that uploads, compiles and warms up."""
    query(runs)
    times, answers = [], []
    for run in range(runs):
        start = time.perf_counter()
        answers.append(query(run))
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times), answers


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
