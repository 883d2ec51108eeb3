"""Compares an answer to any query with DuckDB's, in its order if it has one."""

from collections import defaultdict
from collections.abc import Iterator

import duckdb
import pyarrow

from bench.measure import Row, WrongAnswerError, rows_in_order, same_row
from bench.oracle import BATCH_ROWS, Oracle, all_among
from bench.relational.ordering import is_ordered_or_limited, parse, ranking
from bench.relational.query import Query
from bench.workload import Question


class OrderedOracle(Oracle):
    """Rows that tie may come in any order, and where a LIMIT cuts them any of them will do."""

    def _summary(self, rows: pyarrow.Table) -> pyarrow.Table:
        return self._few_rows(rows)

    def require(self, what: str, found: pyarrow.Table, ignores_nulls: bool = False) -> None:
        if len(found) != len(self.expected):
            counts = f"{len(found):,} rows, and DuckDB has {len(self.expected):,}"
            raise WrongAnswerError(f"{what}: {counts}")
        if (found := self._few_rows(found)).equals(self.expected):
            return
        rows = rows_in_order(found)
        if all(map(same_row, rows, rows_in_order(self.expected))):
            return
        for start, end, candidates in self._ties():
            if not all_among_many(own := rows[max(start, 0) : max(end, 0)], candidates):
                place = f"from row {max(start, 0) + 1}"
                raise WrongAnswerError(f"{what}: {own[:3]} {place}; DuckDB has {candidates[:3]}")
            if end >= len(rows):
                return

    def _ties(self) -> Iterator[tuple[int, int, list[Row]]]:
        """Each run of rows with equal sort keys, and where it starts and ends in the answer."""
        ranked = ranking(self.db, self.question.sql)
        start = -ranked.offset
        run: list[Row] = []
        run_key: Row = ()
        for batch in self.db.sql(ranked.sql).to_arrow_table().to_batches(BATCH_ROWS // 16):
            for row in rows_in_order(batch):
                key = tuple(row[index] for index in ranked.keys)
                if run and not same_row(key, run_key):
                    yield start, start + len(run), run
                    start, run = start + len(run), []
                run_key = key
                run.append(row[: len(self.names)])
        yield start, start + len(run), run


def all_among_many(rows: list[Row], candidates: list[Row]) -> bool:
    """Only floats match inexactly, so a row's other values narrow the search."""
    alike: dict[Row, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for side, own in enumerate((rows, candidates)):
        for row in own:
            alike[tuple(value for value in row if not isinstance(value, float))][side].append(row)
    return all(all_among(*sides) for sides in alike.values())


def oracle_of(db: duckdb.DuckDBPyConnection, query: Query, expected: pyarrow.Table) -> Oracle:
    kind = OrderedOracle if is_ordered_or_limited(parse(db, query.sql)) else Oracle
    return kind(db, Question(query.name, query.sql, lambda frame: frame), expected)
