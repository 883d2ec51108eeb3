"""Real queries over copies of 3 million real flights, each copy physically stored."""

import resource
import statistics
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import duckdb
import polars as pl
import pyarrow
import pyarrow.parquet

import sluice
from bench.devices import Device
from bench.engines import POLARS_ENGINES, PolarsEngine
from bench.flight_queries import HEADLINE, OTHERS, Query
from bench.measure import Row, figure, median_ms, print_table, require_same, rows_of

Engine = Callable[[Query, int], pyarrow.Table]
Times = dict[Query, dict[str, float]]


def resident_bytes() -> int | None:
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * resource.getpagesize() if statm.exists() else None


def load_sluice(table: pyarrow.Table, copies: int, db: sluice.Connection) -> Engine:
    db.register("flights", pyarrow.concat_tables([table] * copies))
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


def report_speedups(title: str, times: Times, backends: list[str]) -> None:
    rows = []
    speedups: dict[str, list[float]] = {backend: [] for backend in backends}
    for query, ms in times.items():
        peers = [ms["duckdb"], ms["polars"]]
        cells = [query.name, *map(figure, peers)]
        for backend in backends:
            speedups[backend].append(min(peers) / ms[backend])
            cells += [figure(ms[backend]), f"{figure(speedups[backend][-1])}x"]
        rows.append(cells)
    header, means = ["Query", "DuckDB", "Polars"], ["Geometric mean", "", ""]
    for backend in backends:
        header += [f"Sluice {backend}", "Speed-up"]
        means += ["", f"{figure(statistics.geometric_mean(speedups[backend]))}x"]
    print_table(title, header, [*rows, means])


def report_against_cuda(times: Times, others: list[Device]) -> None:
    def cell(ms: dict[str, float], device: Device) -> str:
        return (
            f"{figure(ms[device.name])} ({(ms[device.name] - device.latency_ms) / ms['cuda']:.2f}x)"
        )

    print_table(
        "Other APIs, median ms (times CUDA's, without one submit latency)",
        ["Query", "cuda", *(device.name for device in others)],
        [
            [query.name, figure(ms["cuda"]), *(cell(ms, device) for device in others)]
            for query, ms in times.items()
        ],
    )


def report_streaming(
    table: pyarrow.Table, copies: int, runs: int, devices: list[Device], oracle: Engine
) -> None:
    """The query by route reads 6 bytes a row, and the limit is a quarter of that."""
    query, limit = HEADLINE[3], len(table) * copies * 6 // 4
    rows = []
    for device in devices:
        engine = load_sluice(table, copies, device.connect(limit))
        ms, answer = median_ms(partial(engine, query), min(runs, 3))
        require_same(f"Streaming on {device.name}", rows_of(answer), rows_of(oracle(query, 0)))
        rows.append([device.name, figure(ms)])
    if rows:
        print_table(
            f"{query.name}, at four times the memory limit", ["Back end", "Median ms"], rows
        )


def run(path: Path, copies: int, runs: int, devices: list[Device]) -> None:
    table = pyarrow.parquet.read_table(path)
    rows = len(table) * copies
    print(f"{rows:,} rows")
    before = resident_bytes()
    ours = {"cpu": load_sluice(table, copies, sluice.connect("cpu"))}
    after = resident_bytes()
    if before and after:
        print(f"Loading into Sluice grew the process by {(after - before) / rows:.2f} bytes a row")
    ours |= {device.name: load_sluice(table, copies, device.connect()) for device in devices}
    engines = {"duckdb": load_duckdb(table, copies), "polars": load_polars(table, copies), **ours}

    headline = {query: time_query(query, engines, runs) for query in HEADLINE}
    others = {query: time_query(query, engines, min(runs, 3)) for query in OTHERS}
    report_speedups("Flights, median ms", headline, list(ours))
    report_speedups("Other shapes, median ms", others, list(ours))
    if "cuda" in ours and len(devices) > 1:
        report_against_cuda(headline | others, [d for d in devices if d.backend != "cuda"])
    report_streaming(table, copies, runs, devices, engines["duckdb"])
