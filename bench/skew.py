"""Whether skew, order or one more group makes a grouping much slower, at any number of groups."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import pyarrow

import sluice
from bench.generate import in_parallel
from bench.keys import checksum, generate, key_columns, keys, random_values, require_totals
from bench.measure import Budget, figure, print_row, print_table
from bench.tables import TITLES

ROWS = 2**26
GROUPS = [2**power for power in range(25)]
TOTALS = ["count(*)", "sum(v)"]


@dataclass(frozen=True)
class Line:
    """One total on one back end, at one number of groups."""

    backend: str
    total: str
    groups: int
    strategies: list[str]
    ms: dict[str, float]  # By skew.

    def worst_over(self, baselines: dict[str, float]) -> tuple[float, str]:
        return max((ms / baselines[skew], skew) for skew, ms in self.ms.items())


def sql(total: str, key: str) -> str:
    return f"select {key}, {total} from t group by {key}"


def last_before_changes(choice: Callable[[int], object], low: int, high: int) -> list[int]:
    """Each n at which `choice(n + 1)` differs, but for a change that is undone between probes."""
    if low == high or choice(low) == choice(high):
        return []
    if high == low + 1:
        return [low]
    middle = max(math.isqrt(low * high), low + 1)
    return last_before_changes(choice, low, middle) + last_before_changes(choice, middle, high)


def strategy_edges(backend: str, values: pyarrow.ChunkedArray, low: int, high: int) -> list[int]:
    """For uniform keys. The table has its full size, since that affects the choice too."""
    db = sluice.connect(backend)

    @cache
    def strategies(groups: int) -> list[object]:
        db.register("t", pyarrow.table({"k": keys(len(values), groups, "uniform"), "v": values}))
        return [db.explain(sql(total, "k"))["strategy"] for total in TOTALS]

    return last_before_changes(strategies, low, high)


def measure(
    dbs: dict[str, sluice.Connection], table: pyarrow.Table, groups: int, budget: Budget
) -> list[Line]:
    skews = [name for name in table.column_names if name != "v"]
    in_parallel(lambda db: db.register("t", table), dbs.values())
    timings = {
        (backend, total, skew): budget.time([partial(dbs[backend].sql, sql(total, skew))])
        for backend, total, skew in product(dbs, TOTALS, skews)
    }

    def check(total: str, skew: str) -> None:
        expected = checksum(table[skew], table["v"] if total == "sum(v)" else None)
        for backend in dbs:
            found = timings[backend, total, skew].answer.to_arrow()
            require_totals(f"{sql(total, skew)}, {groups} groups, on {backend}", found, expected)

    in_parallel(lambda case: check(*case), product(TOTALS, skews))
    lines = []
    for backend, total in product(dbs, TOTALS):
        own = {skew: timings[backend, total, skew] for skew in skews}
        strategies = list(dict.fromkeys(timing.answer.strategy for timing in own.values()))
        ms = {skew: timing.ms for skew, timing in own.items()}
        lines.append(Line(backend, total, groups, strategies, ms))
    return lines


class Ratios:
    """Gives each line its two ratios, and keeps the worst."""

    NAMES = ("Worst over uniform", "Worst over one group fewer")

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str, int], Line] = {}
        self._worst: dict[tuple[str, str, str], tuple[float, str, int]] = {}

    def add(self, line: Line) -> list[str]:
        self._lines[line.backend, line.total, line.groups] = line
        fewer = self._lines.get((line.backend, line.total, line.groups - 1))
        baselines = [dict.fromkeys(line.ms, line.ms["uniform"]), fewer.ms if fewer else None]
        cells = []
        for name, baseline in zip(self.NAMES, baselines, strict=True):
            if baseline is None:
                cells.append("")
                continue
            found = (*line.worst_over(baseline), line.groups)
            key = (line.backend, line.total, name)
            self._worst[key] = max(found, self._worst.get(key, found))
            cells.append(f"{found[0]:.2f}")
        return cells

    def print_worst(self) -> None:
        print_table(
            "The worst ratios",
            ["Back end", "Total", "Ratio", "Times", "Keys", "Groups"],
            (
                [TITLES[backend], total, name, f"{ratio:.2f}", skew, f"{groups:,}"]
                for (backend, total, name), (ratio, skew, groups) in sorted(self._worst.items())
            ),
        )


def run(
    rows: int, groups: list[int], skews: list[str], backends: list[str], budget: Budget
) -> None:
    skews = list(dict.fromkeys(["uniform", *skews]))
    values = generate(rows, random_values)
    edges = in_parallel(lambda b: strategy_edges(b, values, min(groups), max(groups)), backends)
    for backend, own in zip(backends, edges, strict=True):
        print(f"On {backend}, the strategy for uniform keys changes after {own} groups")
    counts = sorted({n + more for own in (groups, *edges) for n in own for more in (0, 1)})

    dbs = {backend: sluice.connect(backend) for backend in backends}
    ratios = Ratios()
    header = ["Groups", "Back end", "Total", "Strategy", *skews, *Ratios.NAMES]
    print_table(f"Skew, {rows:,} rows, median ms", header, [])
    for count in counts:
        table = pyarrow.table({"v": values, **key_columns(rows, count, skews)})
        for line in measure(dbs, table, count, budget):
            labels = [f"{count:,}", TITLES[line.backend], line.total, ", ".join(line.strategies)]
            print_row([*labels, *map(figure, line.ms.values()), *ratios.add(line)])
    ratios.print_worst()
