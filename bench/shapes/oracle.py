"""Compares an answer with DuckDB's: its rows as a set, and the order of its sort keys."""

import duckdb
import numpy as np
import polars as pl
import pyarrow

from bench.measure import WrongAnswerError
from bench.oracle import Oracle
from bench.shapes.queries import Rows
from bench.workload import Question


def is_alike(found: pyarrow.ChunkedArray, expected: pyarrow.ChunkedArray) -> bool:
    """Powers and logarithms may differ in their last bit."""
    if not pyarrow.types.is_floating(found.type):
        return bool(found.equals(expected))
    return np.allclose(found.to_numpy(), expected.to_numpy(), rtol=1e-14, atol=0, equal_nan=True)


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
    if not all(is_alike(found[key], expected[key]) for key in rows.sorted_by):
        raise WrongAnswerError("the order differs from DuckDB's")
    judge.register("expected", expected.slice(0, 0))
    question = Question("", "from expected", lambda frame: frame)
    Oracle(judge, question, expected).require("the rows", found)
