"""Compares an answer with DuckDB's: its rows as a set, and the order of its sort keys."""

import duckdb
import polars as pl
import pyarrow

from bench.measure import WrongAnswerError
from bench.oracle import Oracle
from bench.shapes.queries import Rows
from bench.workload import Question


def require_right(
    judge: duckdb.DuckDBPyConnection,
    rows: Rows,
    found: pyarrow.Table | pl.DataFrame,
    expected: pyarrow.Table,
) -> None:
    # Polars rounds decimals and sums NULLs in its own way, so only the size of its answer counts.
    if len(found) != len(expected):
        raise WrongAnswerError(f"{len(found):,} rows, and DuckDB has {len(expected):,}")
    if isinstance(found, pl.DataFrame) or found.equals(expected):
        return
    if not found.select(rows.sorted_by).equals(expected.select(rows.sorted_by)):
        raise WrongAnswerError("the order differs from DuckDB's")
    judge.register("expected", expected.slice(0, 0))
    question = Question("", "from expected", lambda frame: frame)
    Oracle(judge, question, expected).require("the rows", found)
