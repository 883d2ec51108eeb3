"""Times `auto` on the generated queries, beside each forced back end."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sluice
from bench.measure import Budget, figure, print_table, run_once
from bench.shapes.engines import connect
from bench.shapes.queries import Shape

CLOSE = 1.2
FAR = 3
ALLOWANCE_MS = 0.02
FORCED_RUNS = 3
LEAST_RUNS, MOST_RUNS = 5, 40
# A first query also opens the device.
MOST_WARM_UP_MS = 2000
WORST = 30


@dataclass(frozen=True)
class Race:
    shape: Shape
    forced_ms: dict[str, float]
    warm_up_runs: int
    auto_ms: float

    @property
    def ratio(self) -> float:
        return (self.auto_ms - ALLOWANCE_MS) / min(self.forced_ms.values())


def ms_of(query: Callable[[], object]) -> float:
    return run_once(query).ms


def forced_times(sql: str, connections: dict[str, sluice.Connection]) -> dict[str, float]:
    times = {}
    for name, db in connections.items():
        query = partial(db.sql, sql)
        try:
            query()
        except sluice.BackendError:
            continue
        times[name] = statistics.median(ms_of(query) for _ in range(FORCED_RUNS))
    return times


def race(
    shape: Shape, forced: dict[str, sluice.Connection], auto: sluice.Connection, budget: Budget
) -> Race:
    """Once `auto` has been close to the best, every run counts, and so its trials of a loser do."""
    forced_ms = forced_times(shape.rows.sql, forced)
    query = partial(auto.sql, shape.rows.sql)
    close_ms = CLOSE * min(forced_ms.values()) + ALLOWANCE_MS
    untimed = [ms_of(query)]
    while untimed[-1] > close_ms and sum(untimed) < MOST_WARM_UP_MS and len(untimed) < MOST_RUNS:
        untimed.append(ms_of(query))
    times: list[float] = []
    while len(times) < LEAST_RUNS or (
        len(times) < MOST_RUNS and sum(times) < 1000 * budget.seconds
    ):
        times.append(ms_of(query))
    return Race(shape, forced_ms, len(untimed), statistics.mean(times))


def run(
    tables: dict[str, Path], shapes: list[Shape], backends: list[str], budget: Budget
) -> list[Race]:
    forced = {name: connect(name, tables) for name in backends}
    auto = connect("auto", tables)
    races = [race(shape, forced, auto, budget) for shape in shapes]
    races.sort(key=lambda own: own.ratio, reverse=True)
    summary = [
        str(len(races)),
        f"{statistics.mean(own.ratio <= CLOSE for own in races):.1%}",
        str(sum(own.ratio > FAR for own in races)),
        figure(statistics.median(own.warm_up_runs for own in races)),
    ]
    header = ["Queries", f"Within {CLOSE} times", f"Beyond {FAR} times", "Median untimed runs"]
    print_table("`auto` over the best forced back end", header, [summary])
    rows = (
        [
            own.shape.name,
            *(figure(own.forced_ms[name]) if name in own.forced_ms else "" for name in backends),
            figure(own.auto_ms),
            figure(own.ratio),
            f"`{own.shape.rows.sql}`".replace("|", r"\|"),
        ]
        for own in races[:WORST]
    )
    print_table("The worst, ms", ["Query", *backends, "auto", "Ratio", "SQL"], rows)
    return races
