"""Each engine's ways of answering a query, with the tables in memory or left in their files."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import duckdb
import polars as pl
import pyarrow

import sluice
from bench.engines import POLARS_ENGINES, PolarsEngine
from bench.measure import run_once
from bench.shapes.queries import Rows

type Way = Callable[[], pyarrow.Table | pl.DataFrame]
# The second argument is the best time so far of a peer, in ms.
type Engine = Callable[[Rows, float], list[Way]]

QUICK_MS = 20


def definitions(tables: dict[str, Path], kind: str) -> list[str]:
    return [f"create {kind} {name} as from '{path}/*.parquet'" for name, path in tables.items()]


def load_duckdb(tables: dict[str, Path], resident: bool) -> Engine:
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.execute(";".join(definitions(tables, "table" if resident else "view")))
    db.execute("create view appended as from events")  # Its storage is the same either way.
    return lambda rows, _: [lambda: db.sql(rows.sql).to_arrow_table()]


def load_polars(tables: dict[str, Path], resident: bool) -> Engine:
    frames = {name: pl.scan_parquet(path / "*.parquet") for name, path in tables.items()}
    if resident:
        frames = {name: frame.collect().rechunk().lazy() for name, frame in frames.items()}

    count = frames["events"].select(pl.len()).collect().item()

    def collect(rows: Rows, engine: PolarsEngine, share: int = 1) -> pl.DataFrame:
        some = {"events": frames["events"].head(count // share)} if share > 1 else {}
        return rows.form(frames | some).collect(engine=engine)

    def may_win(rows: Rows, engine: PolarsEngine, best_ms: float) -> bool:
        """A run can take minutes and cannot be stopped. It has lost if part of it takes longer."""
        parts = (partial(collect, rows, engine, share) for share in (64, 8))
        return best_ms < QUICK_MS or all(run_once(part).ms < best_ms for part in parts)

    return lambda rows, best_ms: [
        partial(collect, rows, engine)
        for engine in POLARS_ENGINES
        if may_win(rows, engine, best_ms)
    ]


def connect(backend: str, tables: dict[str, Path]) -> sluice.Connection:
    db = sluice.connect(backend)
    for statement in definitions(tables, "table"):
        db.sql(statement)
    count = db.sql("select count(*) from events").to_arrow()[0][0].as_py()
    ends = [count * share // 100 for share in (75, 90, 97, 100)]
    db.sql("create table appended as from events where id < ?", ends[:1])
    for start, end in pairwise(ends):
        db.sql("insert into appended from events where id >= ? and id < ?", [start, end])
    return db


def load_sluice(backend: str, tables: dict[str, Path], resident: bool) -> Engine:
    def from_files(sql: str) -> pyarrow.Table:
        with sluice.connect(backend) as fresh:  # A connection keeps the files that it reads twice.
            for statement in [*definitions(tables, "view"), "create view appended as from events"]:
                fresh.sql(statement)
            return fresh.sql(sql).to_arrow()

    if not resident:
        return lambda rows, _: [partial(from_files, rows.sql)]
    db = connect(backend, tables)
    return lambda rows, _: [lambda: db.sql(rows.sql).to_arrow()]


def load(name: str, tables: dict[str, Path], resident: bool) -> Engine:
    if name == "duckdb":
        return load_duckdb(tables, resident)
    return (
        load_polars(tables, resident) if name == "polars" else load_sluice(name, tables, resident)
    )
