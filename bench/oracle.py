"""Compares answers of any size with DuckDB's, inside DuckDB."""

from functools import reduce
from operator import and_

import duckdb
import numpy as np
import pyarrow

from bench.measure import Row, WrongAnswerError, require_same, rows_in_order, same_row
from bench.workload import Order, Question

type Rows = pyarrow.Table | duckdb.DuckDBPyRelation

BUCKETS = 2**16
BATCH_ROWS = 2**17


class Oracle:
    """One question's right answer."""

    def __init__(self, db: duckdb.DuckDBPyConnection, question: Question, expected: Rows) -> None:
        self.db = db
        self.question = question
        shape = db.sql(question.sql)
        self.names = shape.columns
        self.types = ["VARCHAR" if kind.id == "enum" else str(kind) for kind in shape.types]
        self.expected = self._summary(expected)

    def _summary(self, rows: Rows) -> pyarrow.Table:
        return self._few_rows(rows) if self.question.order else self._digest(rows)

    def require(self, what: str, found: Rows, ignores_nulls: bool = False) -> None:
        if self.question.order:
            self._require_ordered(what, self._few_rows(found), self.question.order)
        else:
            self._require_digest(what, self._digest(found), ignores_nulls)

    def _typed(self, rows: Rows) -> duckdb.DuckDBPyRelation:
        """The columns by position, with DuckDB's types, as c0, c1 and so on."""
        if isinstance(rows, pyarrow.Table):
            rows = rows.rename_columns([f"c{i}" for i in range(rows.num_columns)])  # May repeat.
            batches = rows.to_batches(BATCH_ROWS)  # DuckDB's threads each take a batch.
            rows = self.db.from_arrow(pyarrow.RecordBatchReader.from_batches(rows.schema, batches))
        if len(rows.columns) != len(self.types):
            raise WrongAnswerError(f"{len(rows.columns)} columns, and DuckDB has {self.names}")
        return rows.select(", ".join(f"#{i + 1}::{t} as c{i}" for i, t in enumerate(self.types)))

    def _few_rows(self, rows: Rows) -> pyarrow.Table:
        return self._typed(rows).to_arrow_table()

    def _digest(self, rows: Rows) -> pyarrow.Table:
        """Totals that no order changes, for each bucket of the hash of a row's exact values.

        Each float is weighted by that hash, so that it counts only beside its own key.
        """
        floats = [f"c{i}" for i, kind in enumerate(self.types) if kind == "DOUBLE"]
        exact = [f"c{i}" for i, kind in enumerate(self.types) if kind != "DOUBLE"]
        # Engines differ on whether the correlation of one row is NULL or NaN.
        values = [f"nullif({name}, 'nan') as {name}" for name in floats]
        present = ", ".join(f"c{i} is null" for i in range(len(self.types)))
        zeroed = [
            f"coalesce(c{i}, 0)" if kind == "HUGEINT" else f"c{i}"
            for i, kind in enumerate(self.types)
            if kind != "DOUBLE"
        ]
        totals = [
            f"h % {BUCKETS} as bucket",
            "count(*) as n",
            "bit_xor(h) as hashes",
            f"bit_xor(hash(h, {present})) as nulls",
            *(f"coalesce(sum({c} * (1 + (h >> 32) / 2 ** 32)), 0) as float_{c}" for c in floats),
        ]
        return (
            self._typed(rows)
            .select(", ".join([*exact, *values, f"hash(0, {', '.join(zeroed) or 0}) as h"]))
            .aggregate(", ".join(totals), "bucket")
            .order("bucket")
            .to_arrow_table()
        )

    def _require_digest(self, what: str, found: pyarrow.Table, ignores_nulls: bool) -> None:
        counts = [int(digest["n"].to_numpy().sum()) for digest in (found, self.expected)]
        if counts[0] != counts[1]:
            raise WrongAnswerError(f"{what}: {counts[0]:,} rows, and DuckDB has {counts[1]:,}")
        for name in found.column_names:
            ours, theirs = found[name].to_numpy(), self.expected[name].to_numpy()
            if name.startswith("float_"):
                if not np.allclose(ours, theirs, rtol=1e-9, atol=1e-15):
                    column = self.names[int(name.removeprefix("float_c"))]
                    raise WrongAnswerError(f"{what}: `{column}` differs from DuckDB's")
            elif not np.array_equal(ours, theirs) and not (name == "nulls" and ignores_nulls):
                raise WrongAnswerError(f"{what}: keys, totals or NULLs differ from DuckDB's")

    def _require_ordered(self, what: str, found: pyarrow.Table, order: Order) -> None:
        """Engines break ties differently, so any rows will do that have the right sort keys."""
        keys = [self.names.index(key) for key in order.keys]
        require_same(what, *(rows_in_order(t.select(keys)) for t in (found, self.expected)))
        rows = rows_in_order(found)
        if not all_among(rows, rows_in_order(self.expected)) and not all_among(
            rows, self._unlimited_rows_like(found)
        ):
            raise WrongAnswerError(f"{what}: some of {rows} are not in DuckDB's result")

    def _unlimited_rows_like(self, found: pyarrow.Table) -> list[Row]:
        # DuckDB moves a filter on keys below the grouping, which makes this cheap.
        tests = (
            duckdb.ColumnExpression(name).isin(*map(duckdb.ConstantExpression, column.to_pylist()))
            for name, kind, column in zip(self.names, self.types, found.columns, strict=True)
            if kind != "DOUBLE" and column.null_count == 0
        )
        like = self.db.sql(self.question.unordered_sql).filter(reduce(and_, tests))
        return rows_in_order(self._few_rows(like))


def all_among(rows: list[Row], candidates: list[Row]) -> bool:
    """Each candidate may stand for one row."""
    unused = list(candidates)
    for row in rows:
        match = next((other for other in unused if same_row(row, other)), None)
        if match is None:
            return False
        unused.remove(match)
    return True
