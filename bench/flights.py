"""Real queries over copies of 3 million real flights, each copy physically stored."""

import resource
import statistics
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Literal

import duckdb
import polars as pl
import pyarrow
import pyarrow.parquet

import sluice
from bench.flight_queries import HEADLINE, OTHERS, Query
from bench.measure import Row, figure, median_ms, print_table, require_same, rows_of

Engine = Callable[[Query, int], pyarrow.Table]
PolarsEngine = Literal["streaming", "in-memory"]

POLARS_ENGINES: list[PolarsEngine] = ["streaming", "in-memory"]


def resident_bytes() -> int | None:
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * resource.getpagesize() if statm.exists() else None


def load_sluice(table: pyarrow.Table, copies: int, backend: str) -> Engine:
    before = resident_bytes()
    db = sluice.connect(backend)
    db.register("flights", pyarrow.concat_tables([table] * copies))
    after = resident_bytes()
    if before and after and backend == "cpu":
        each = (after - before) / (len(table) * copies)
        print(f"Loading into Sluice grew the process by {each:.2f} bytes a row")
    return lambda query, run: db.sql(query.sql(run)).to_arrow()


def load_duckdb(table: pyarrow.Table, copies: int) -> Engine:
    db = duckdb.connect()
    db.register("source", table)
    db.execute(
        "create type airport as enum (from (select origin from source union "
        "select destination from source) order by 1);"
        "create table one as select date, delay::smallint as delay, distance::smallint as distance,"
        " origin::airport as origin, destination::airport as destination from source;"
        f"create table flights as {' union all '.join(['from one'] * copies)}"
    )
    return lambda query, run: db.execute(query.sql(run)).to_arrow_table()


def load_polars(table: pyarrow.Table, copies: int) -> Engine:
    """Each query gets the engine of Polars that answers it sooner on a tenth of the rows."""
    one = pl.DataFrame(table)
    airport = pl.Enum(pl.concat([one["origin"], one["destination"]]).unique().sort())
    one = one.cast(
        {"delay": pl.Int16, "distance": pl.Int16, "origin": airport, "destination": airport}
    )
    frame = pl.concat([one] * copies, rechunk=True)
    tenth = frame.head(len(frame) // 10).lazy()

    @cache
    def best_engine(query: Query) -> PolarsEngine:
        def time_of(engine: PolarsEngine) -> float:
            return median_ms(lambda run: query.polars(tenth, run).collect(engine=engine), 1)[0]

        return min(POLARS_ENGINES, key=time_of)

    return lambda query, run: (
        query.polars(frame.lazy(), run).collect(engine=best_engine(query)).to_arrow()
    )


def compared_rows(query: Query, answer: pyarrow.Table) -> list[Row]:
    return rows_of(answer.select([query.compared]) if query.compared else answer)


def time_query(query: Query, engines: dict[str, Engine], runs: int) -> dict[str, float]:
    """The first engine is DuckDB, whose answers the others must give."""
    times: dict[str, float] = {}
    expected: list[Row] | None = None
    for name, engine in engines.items():
        times[name], answer = median_ms(partial(engine, query), runs)
        found = compared_rows(query, answer)
        expected = found if expected is None else expected
        require_same(f"{query.name} on {name}", found, expected)
    return times


def report(
    title: str, queries: Sequence[Query], engines: dict[str, Engine], runs: int, backends: list[str]
) -> None:
    rows = []
    speedups: dict[str, list[float]] = {backend: [] for backend in backends}
    for query in queries:
        times = time_query(query, engines, runs)
        peers = [times["duckdb"], times["polars"]]
        cells = [query.name, *map(figure, peers)]
        for backend in backends:
            speedups[backend].append(min(peers) / times[backend])
            cells += [figure(times[backend]), f"{figure(speedups[backend][-1])}x"]
        rows.append(cells)
    header, means = ["Query", "DuckDB", "Polars"], ["Geometric mean", "", ""]
    for backend in backends:
        header += [f"Sluice {backend}", "Speed-up"]
        means += ["", f"{figure(statistics.geometric_mean(speedups[backend]))}x"]
    print_table(title, header, [*rows, means])


def run(path: Path, copies: int, runs: int, backends: list[str]) -> None:
    table = pyarrow.parquet.read_table(path)
    print(f"Polars {pl.__version__}; {len(table) * copies:,} rows")
    ours = {backend: load_sluice(table, copies, backend) for backend in backends}
    engines = {"duckdb": load_duckdb(table, copies), "polars": load_polars(table, copies), **ours}
    report("Flights, median ms", HEADLINE, engines, runs, backends)
    report("Other shapes, median ms", OTHERS, engines, min(runs, 3), backends)
