"""Three linked histograms of the flights, each filtered by the other two charts' brushes."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pyarrow

import sluice
from bench.measure import figure, median_ms, print_row, print_table, require_same, rows_of
from bench.tables import TITLES

ROWS = 10**9
COMPILE_SECONDS = 5


@dataclass(frozen=True)
class Chart:
    column: str
    first_edge: int
    bar_width: int
    brush: tuple[int, int]

    def brushed(self, shift: int) -> str:
        return f"{self.column} between {self.brush[0] + shift} and {self.brush[1] + shift}"


# The file is sorted by none of these, so that no brush skips row groups.
CHARTS = [
    Chart("delay", -60, 10, (-10, 60)),
    Chart("minute_of_day", 0, 60, (360, 1200)),
    Chart("distance", 0, 100, (200, 2000)),
]


def update(moving: Chart, run: int) -> list[str]:
    def histogram(chart: Chart) -> str:
        others = (other.brushed(run * (other is moving)) for other in CHARTS if other is not chart)
        return (
            f"select floor(({chart.column} - ({chart.first_edge})) / {chart.bar_width}) as bar, "
            f"count(*) from flights where {' and '.join(others)} group by bar"
        )

    return [histogram(chart) for chart in CHARTS]


def send(db: sluice.Connection, updates: list[list[str]], run: int) -> list[sluice.Result]:
    return db.sql_all(updates[run])


def await_shared_scan(db: sluice.Connection, queries: list[str]) -> None:
    """A GPU runs the charts apart while their common kernel compiles."""
    deadline = time.monotonic() + COMPILE_SECONDS
    while db.sql_all(queries)[0].queries_in_scan == 1 and time.monotonic() < deadline:
        time.sleep(0.02)


def run(path: Path, rows: int, runs: int, backends: list[str]) -> None:
    oracle = duckdb.connect()
    oracle.execute(
        "create table flights as select delay::smallint as delay, distance::smallint as distance, "
        "(60 * hour(date) + minute(date))::smallint as minute_of_day from read_parquet(?) limit ?",
        [str(path), rows],
    )
    one = oracle.table("flights").to_arrow_table()
    copies = -(-rows // len(one))
    title = f"Cross-filter over {copies * len(one):,} rows, median ms"
    print_table(
        title,
        ["Back end", "Moving brush", "Whole update", "Charts in a scan", "Strategy"],
        [],
    )
    for backend in backends:
        db = sluice.connect(backend)
        db.register("flights", pyarrow.concat_tables([one] * copies))
        for moving in CHARTS:
            updates = [update(moving, run) for run in range(runs + 1)]
            await_shared_scan(db, updates[runs])
            ms, results = median_ms(partial(send, db, updates), runs)
            for query, result in zip(updates[runs - 1], results, strict=True):
                bars = rows_of(oracle.execute(query).to_arrow_table())
                expected = [(bar, copies * count) for bar, count in bars]
                require_same(f"{query} on {backend}", rows_of(result.to_arrow()), expected)
            each = ", ".join(str(result.queries_in_scan) for result in results)
            strategies = ", ".join(dict.fromkeys(result.strategy for result in results))
            print_row([TITLES[backend], moving.column, figure(ms), each, strategies])
