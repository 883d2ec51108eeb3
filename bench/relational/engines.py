"""Each engine with a suite's tables in memory, and its ways of answering a query."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

import duckdb
import polars as pl
import pyarrow

import sluice
from bench.engines import POLARS_ENGINES, PolarsEngine
from bench.relational.query import PolarsForm, Query

# A whole result in the engine's own form. Calling it gives the rows, for checking only.
type Answer = Callable[[], pyarrow.Table]
type Way = Callable[[], Answer]


class Engine(Protocol):
    def ways(self, query: Query) -> list[Way]: ...
    def interrupt(self) -> None: ...


class Sluice:
    def __init__(self, backend: str, tables: dict[str, Path]) -> None:
        self.db = sluice.connect(backend)
        for name, path in tables.items():
            self.db.register(name, path)

    def ways(self, query: Query) -> list[Way]:
        return [lambda: self.db.sql(query.sql).to_arrow]

    def interrupt(self) -> None:
        self.db.interrupt()


class DuckDb:
    def __init__(self, tables: dict[str, Path]) -> None:
        self.db = duckdb.connect()
        self.db.execute("set enable_progress_bar = false")
        for name, path in tables.items():
            self.db.execute(f'create table "{name}" as from read_parquet(?)', [str(path)])

    def fetch(self, sql: str) -> Answer:
        rows = self.db.sql(sql).to_arrow_table()
        return lambda: rows

    def ways(self, query: Query) -> list[Way]:
        return [partial(self.fetch, query.sql)]

    def interrupt(self) -> None:
        self.db.interrupt()


class Polars:
    def __init__(self, tables: dict[str, Path]) -> None:
        self.frames = {
            name: pl.read_parquet(path).rechunk().lazy() for name, path in tables.items()
        }

    def collect(self, form: PolarsForm, engine: PolarsEngine) -> Answer:
        return form(self.frames).collect(engine=engine).to_arrow

    def ways(self, query: Query) -> list[Way]:
        assert query.polars
        return [partial(self.collect, query.polars, engine) for engine in POLARS_ENGINES]

    def interrupt(self) -> None:
        """`collect` cannot be stopped, so its process is ended instead."""


def load(name: str, tables: dict[str, Path]) -> Engine:
    if name == "duckdb":
        return DuckDb(tables)
    return Polars(tables) if name == "polars" else Sluice(name, tables)
