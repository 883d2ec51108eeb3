"""Each engine with a workload's table loaded, and its ways of answering a question."""

import itertools
import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Literal, Protocol

import duckdb
import polars as pl
import pyarrow

import sluice
from bench.generate import in_parallel
from bench.workload import Question, Workload

# A whole result in the engine's own form. Calling it gives the rows, for checking only.
type Answer = Callable[[], pyarrow.Table | duckdb.DuckDBPyRelation]
type Way = Callable[[], Answer]
PolarsEngine = Literal["streaming", "in-memory"]

POLARS_ENGINES: list[PolarsEngine] = ["streaming", "in-memory"]
PEERS = ["duckdb", "polars"]
# Each peer builds an enum on one thread. DuckDB takes seconds for every million values.
MOST_ENUM_VALUES = 2**20


class Engine(Protocol):
    def ways(self, question: Question) -> list[Way]: ...


def dictionaries(table: pyarrow.Table) -> dict[str, pyarrow.Array]:
    encoded = (field.name for field in table.schema if pyarrow.types.is_dictionary(field.type))
    return {name: table[name].chunk(0).dictionary for name in encoded}


def decoded(table: pyarrow.Table) -> pyarrow.Table:
    for name in dictionaries(table):
        chunks = in_parallel(pyarrow.DictionaryArray.dictionary_decode, table[name].chunks)
        index = table.column_names.index(name)
        table = table.set_column(index, name, pyarrow.chunked_array(chunks))
    return table


class Sluice:
    def __init__(self, backend: str, table: pyarrow.Table) -> None:
        self.db = sluice.connect(backend)
        self.db.register("t", table)

    def ways(self, question: Question) -> list[Way]:
        sql = question.sql
        return [lambda: self.db.sql(sql).to_arrow]

    def column_bytes(self) -> dict[str, int]:
        """The size of each column's codes, without any dictionary."""
        columns = self.db.profile("t").to_arrow().to_pylist()
        sizes = dict.fromkeys((column["column"] for column in columns), 0)
        for column in columns:
            sizes[column["column"]] += column["rows"] * column["code_bytes"]
        return sizes


class DuckDb:
    def __init__(self, workload: Workload, table: pyarrow.Table, plain: pyarrow.Table) -> None:
        self.db = duckdb.connect()
        self.db.execute("set enable_progress_bar = false")
        self._numbers = itertools.count()
        columns = {name: name for name in table.column_names}
        for name, strings in dictionaries(table).items():
            if len(strings) <= MOST_ENUM_VALUES and name not in workload.free_text:
                self.db.register("source", pyarrow.table({"value": strings}))
                self.db.execute(f"create type {name}_enum as enum (from source order by value)")
                columns[name] = f"{name}::{name}_enum as {name}"
        self.db.register("source", plain)
        self.db.execute(f"create table t as select {', '.join(columns.values())} from source")
        self.db.unregister("source")

    def fetch(self, sql: str) -> Answer:
        rows = self.db.sql(sql).to_arrow_table()  # After `execute`, one thread would convert them.
        return lambda: rows

    def store(self, sql: str) -> Answer:
        name = f"answer{next(self._numbers)}"
        self.db.execute(f"create table {name} as {sql}")
        answer = partial(self.db.table, name)
        weakref.finalize(answer, self.db.execute, f"drop table {name}")
        return answer

    def ways(self, question: Question) -> list[Way]:
        # Storing a few ordered rows could only add to the time.
        forms = [self.fetch] if question.order else [self.store, self.fetch]
        return [partial(form, question.sql) for form in forms]


def categories(column: pyarrow.ChunkedArray) -> pl.Series:
    strings = pl.Series(column.chunk(0).dictionary)
    few = len(strings) <= MOST_ENUM_VALUES
    kind = pl.Enum(strings) if few else pl.Categorical(pl.Categories.random())
    values = strings.to_frame().lazy().cast(kind).collect(engine="streaming").to_series().rechunk()
    chunks = in_parallel(lambda chunk: values.gather(pl.Series(chunk.indices)), column.chunks)
    return pl.concat(chunks)


class Polars:
    def __init__(self, workload: Workload, table: pyarrow.Table, plain: pyarrow.Table) -> None:
        encoded = dictionaries(table)

        def series(column: pyarrow.ChunkedArray) -> pl.Series:
            return pl.concat(in_parallel(pl.Series, column.chunks))

        makers = {
            name: partial(categories if name in encoded else series, table[name])
            for name in table.column_names
        }
        for name in encoded.keys() & workload.free_text:
            makers[f"{name}_text"] = partial(series, plain[name])
        columns = in_parallel(lambda name: makers[name]().rechunk().alias(name), makers)
        self.frame = pl.DataFrame(columns)

    def collect(self, question: Question, engine: PolarsEngine) -> Answer:
        rows = question.polars(self.frame.lazy()).collect(engine=engine)
        # Arrow would get every category with each chunk.
        as_text = pl.col(pl.Enum, pl.Categorical).cast(pl.String)
        return lambda: (
            rows.lazy()
            .with_columns(as_text)
            .collect(engine="streaming")
            .to_arrow(compat_level=pl.CompatLevel.newest())
        )

    def ways(self, question: Question) -> list[Way]:
        return [partial(self.collect, question, engine) for engine in POLARS_ENGINES]


def load(workload: Workload, table: pyarrow.Table, names: list[str]) -> dict[str, Engine]:
    """All load at once, since each has steps that use one core."""
    with ThreadPoolExecutor(len(names)) as pool:
        loads: dict[str, Future[Engine]] = {
            name: pool.submit(Sluice, name, table) for name in names if name not in PEERS
        }
        plain = decoded(table) if len(loads) < len(names) else table
        if "duckdb" in names:
            loads["duckdb"] = pool.submit(DuckDb, workload, table, plain)
        if "polars" in names:
            loads["polars"] = pool.submit(Polars, workload, table, plain)
        return {name: loads[name].result() for name in names}
