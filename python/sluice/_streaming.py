"""A large result of `execute`, whose rows are made as they are fetched."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from sluice import _native
from sluice._errors import InterfaceError
from sluice._fetching import Row
from sluice._result import Result

if TYPE_CHECKING:
    import pyarrow


class Stream:
    """It keeps the first rows, so it can give every row until later ones have been taken."""

    def __init__(
        self,
        connection: _native.Connection,
        first: _native.Result,
        notify: Callable[[Iterable[bytes]], None],
    ) -> None:
        self._connection = connection
        self._first = first
        self._notify = notify
        self._reader: _native.RowReader | None = _native.RowReader(first)
        self._has_moved_on = False
        self.taken = 0

    def _next(self) -> _native.Result | None:
        self._has_moved_on = True
        return self._connection.next_rows(self._first)

    def _require_every_row(self) -> None:
        if self._has_moved_on or self._reader is None:
            raise InterfaceError(
                "this result is large, so the rows that were fetched are not kept; "
                "call execute again, or use sql"
            )

    def take(self, count: int | None) -> list[Row]:
        if self._reader is None:
            self._require_every_row()
        rows: list[Row] = []
        while self._reader is not None:
            rows += self._reader.take(None if count is None else count - len(rows))
            if len(rows) == count or (more := self._next()) is None:
                break
            self._reader = _native.RowReader(more)
            self._notify(self._connection.take_notices())
        self.taken += len(rows)
        return rows

    def whole(self) -> Result:
        self._require_every_row()
        return Result(self._connection.all_rows(self._first))

    def to_reader(self, batch_size: int | None) -> pyarrow.RecordBatchReader:
        """The reader takes the rows over."""
        import pyarrow

        self._require_every_row()
        first = Result(self._first).arrow(batch_size)
        self._reader = None
        return pyarrow.RecordBatchReader.from_batches(
            first.schema, self._batches(first, batch_size)
        )

    def _batches(
        self, first: pyarrow.RecordBatchReader, batch_size: int | None
    ) -> Iterator[pyarrow.RecordBatch]:
        yield from first
        while (more := self._next()) is not None:
            self._notify(self._connection.take_notices())
            yield from Result(more).arrow(batch_size)
