"""Each engine with a suite's tables in memory, and its ways of answering a query."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Setup:
    from_files: bool = False  # If so, each run reads its tables' Parquet files anew.
    memory_limit: int | None = None


RESIDENT = Setup()


class Engine(Protocol):
    def ways(self, query: Query) -> list[Way]: ...
    def interrupt(self) -> None: ...


class Sluice:
    def __init__(self, backend: str, tables: dict[str, Path], setup: Setup) -> None:
        self.backend, self.tables, self.setup = backend, tables, setup
        self.db = self._connect()

    def _connect(self) -> sluice.Connection:
        db = sluice.connect(self.backend, memory_limit=self.setup.memory_limit)
        for name, path in self.tables.items():
            if self.setup.from_files:
                db.sql(f"create view {name} as from '{path}'")
            else:
                db.register(name, path)
        return db

    def _ask(self, sql: str) -> Answer:
        if self.setup.from_files:
            self.db = self._connect()  # A connection keeps the files that it reads twice.
        return self.db.sql(sql).to_arrow

    def ways(self, query: Query) -> list[Way]:
        return [partial(self._ask, query.sql)]

    def interrupt(self) -> None:
        self.db.interrupt()


class DuckDb:
    def __init__(self, tables: dict[str, Path], setup: Setup) -> None:
        self.db = duckdb.connect()
        self.db.execute("set enable_progress_bar = false")
        if setup.memory_limit:
            self.db.execute(f"set memory_limit = '{setup.memory_limit}B'")
            self.db.execute(f"set temp_directory = '{tempfile.gettempdir()}/duckdb-{os.getpid()}'")
        for name, path in tables.items():
            kind = "view" if setup.from_files else "table"
            self.db.execute(f"create {kind} \"{name}\" as from '{path}'")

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


def load(name: str, tables: dict[str, Path], setup: Setup = RESIDENT) -> Engine:
    if name == "duckdb":
        return DuckDb(tables, setup)
    return Polars(tables) if name == "polars" else Sluice(name, tables, setup)
