from __future__ import annotations

import os
import sys
import warnings
import weakref
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import TYPE_CHECKING

from sluice import _errors, _native
from sluice._errors import InterfaceError, UnsupportedError
from sluice._fetching import Description, Fetching, Row
from sluice._files import Files, Option, Paths
from sluice._frames import Data, stream_of, without_unnamed_index
from sluice._parameters import Parameters, quoted, request_of
from sluice._plan import Plan
from sluice._relation import sql_over
from sluice._result import Result
from sluice._streaming import Stream

if TYPE_CHECKING:
    from typing import Self

    import pyarrow


class Connection(Fetching):
    """Tables, and the threads and devices that query them. Calls from threads take turns.

    It is PEP 249's cursor too. `cursor` gives another connection to the same tables.
    """

    __slots__ = (
        "__weakref__",
        "_cursors",
        "_executed",
        "_is_uncommitted",
        "_open",
        "_parent",
        "_stream",
        "arraysize",
        "rowcount",
    )

    def __init__(self, native: _native.Connection, parent: Connection | None = None) -> None:
        super().__init__()
        self._open: _native.Connection | None = native
        self._parent = parent
        self._cursors: set[weakref.ref[Connection]] = set()
        self._executed: Result | None = None
        self._stream: Stream | None = None  # If `_executed` has only the first rows.
        self._is_uncommitted = False
        self.arraysize = 1
        self.rowcount = -1

    @property
    def _native(self) -> _native.Connection:
        if (native := self._open) is None:
            raise InterfaceError("the connection is closed")
        return native

    @property
    def closed(self) -> bool:
        return self._open is None

    def register(self, name: str, data: Data | str | os.PathLike[str]) -> None:
        """Makes a table of a path or a glob, or of a copy of data in memory.

        That is a pandas, Polars or Arrow table, a dict of NumPy or other columns, or a structured
        array. A table of the same name is replaced.
        """
        if isinstance(data, str | os.PathLike):
            self._native.register_file(name, os.fspath(data))
        else:
            self._native.register_stream(name, stream_of(data))

    def append(self, name: str, data: Data) -> None:
        """Adds a copy of the rows to a table: all of them, or on an error none.

        Columns match by name, and one that the data lacks is NULL. A value that its column's type
        would change, such as 1.5 for an integer, is an error.
        """
        if isinstance(data, str | os.PathLike):
            raise TypeError(
                "append takes data in memory; for a file, use INSERT INTO t FROM 'path'"
            )
        self._native.append_stream(name, stream_of(without_unnamed_index(data)))

    def unregister(self, name: str) -> None:
        """Frees a table."""
        self.sql(f"drop table {quoted(name)}")

    def sql(self, text: str, params: Parameters | None = None) -> Result:
        """Runs statements and returns the last result. A list fills `?`, and a dict `$name`.

        A name that is no table's may be a variable of the caller that holds a frame or a result.
        """
        return self._run(text, params)[0]

    query = sql

    def _run(
        self, text: str, params: Parameters | None, streams: bool = False
    ) -> tuple[Result, bool]:
        """The last statement's result, and whether that was a query."""
        native = self._native
        changes = native.changes
        try:
            result, is_query = native.sql(*request_of(text, params), streams)
        finally:
            if native.changes != changes:
                self._note_change()
        pass_on_notices(native.take_notices())
        return Result(result, self), is_query

    def sql_all(self, queries: Iterable[str | tuple[str, Parameters]]) -> list[Result]:
        """Returns a result for each statement. Neighbouring queries over a table share one scan."""
        if isinstance(queries, str):
            raise TypeError("queries must be a list of SQL strings or (SQL, params) pairs, not str")
        requests = [(q, []) if isinstance(q, str) else request_of(*q) for q in queries]
        native = self._native
        results = native.sql_all(requests)
        pass_on_notices(native.take_notices())
        return [Result(result, self) for result in results]

    def table(self, name: str) -> Result:
        """Every row of a table or a view."""
        result = self.sql(f"from {quoted(name)}")
        result.alias = name
        return result

    view = table

    def from_df(self, data: Data) -> Result:
        """The rows of a frame, or of any other data that a variable may hold."""
        return sql_over(self, 'from "the frame"', {"the frame": data})

    from_arrow = from_df

    def read_csv(self, /, path: Paths, **options: Option) -> Files:
        """A path, a glob or a list of them, with the options of SQL's `read_csv`."""
        return Files(self, "read_csv", path, options)

    def read_json(self, /, path: Paths, **options: Option) -> Files:
        """A path, a glob or a list of them, with the options of SQL's `read_json`."""
        return Files(self, "read_json", path, options)

    def read_parquet(self, /, path: Paths, **options: Option) -> Files:
        """A path, a glob or a list of them, with the options of SQL's `read_parquet`."""
        return Files(self, "read_parquet", path, options)

    def explain(
        self, query: str, params: Parameters | None = None, *, analyze: bool = False
    ) -> Plan:
        """Says where one query would run and why. With `analyze`, it also runs the query."""
        native = self._native
        result = native.explain(*request_of(query, params), analyze)
        pass_on_notices(native.take_notices())
        return Plan(result)

    def profile(self, source: str | os.PathLike[str]) -> Result:
        """Routing's statistics for each column of a table, or else of a path or glob."""
        return Result(self._native.profile(os.fspath(source)))

    def devices(self) -> Result:
        """Each device that was found, and why any back end has none."""
        return Result(self._native.devices())

    def cursor(self) -> Connection:
        """Another connection to the same tables. Its queries need not wait for this one's."""
        cursor = Connection(self._native.cursor(), self)
        self._cursors.add(weakref.ref(cursor, self._cursors.discard))
        return cursor

    def execute(self, query: str, parameters: Parameters | None = None) -> Self:
        """As `sql`, but the connection keeps the result, for `fetchall`, `df` and the like.

        A large one is made as it is fetched, by `fetchmany` or the reader that `arrow` gives.
        """
        self._forget_result()
        self._executed, is_query = self._run(query, parameters, streams=True)
        if self._executed._native.has_more:
            self._stream = Stream(self._native, self._executed._native, pass_on_notices)
        if not is_query and self._executed.columns == ["Count"]:
            [(self.rowcount,)] = self._executed.fetchall()
        return self

    def executemany(self, query: str, parameters: Iterable[Parameters]) -> Self:
        """Runs the statements once for each set of parameters. An error keeps the earlier runs."""
        self._forget_result()
        counts = [self.execute(query, each).rowcount for each in parameters]
        self.rowcount = -1 if -1 in counts else sum(counts)
        return self

    def _forget_result(self) -> None:
        self._executed, self._reader, self._stream, self.rowcount = None, None, None, -1

    def _take(self, count: int | None) -> list[Row]:
        if self._stream is None or (count is not None and count < 0):
            return super()._take(count)
        return self._stream.take(count)

    def arrow(self, batch_size: int | None = None) -> pyarrow.RecordBatchReader:
        """Every row, in batches of at most that size. Those of a large result are not kept."""
        if self._stream is None:
            return super().arrow(batch_size)
        return self._stream.to_reader(batch_size)

    to_arrow_reader = fetch_record_batch = arrow

    def _result(self) -> Result:
        if (stream := self._stream) is not None:
            self._executed, self._stream = stream.whole(), None
            if stream.taken:
                self._take(stream.taken)
        if self._executed is None:
            raise InterfaceError(
                "the connection is closed"
                if self.closed
                else "there is no result; call execute first"
            )
        return self._executed

    @property
    def description(self) -> Description | None:
        """The name and SQL type of each column that the last `execute` gave, if it gave any."""
        return None if self._executed is None else self._executed.description

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """The next rows: so many, by default `arraysize`, or those that are left."""
        return self._take(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        """The rows that are left."""
        return self._take(None)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.fetchone, None)

    def setinputsizes(self, sizes: object) -> None:
        """PEP 249's hint, which Sluice has no use for."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """PEP 249's hint, which Sluice has no use for."""

    def _note_change(self) -> None:
        self._is_uncommitted = True
        if self._parent is not None:
            self._parent._note_change()

    def commit(self) -> None:
        """Each statement has taken effect already. This only moves the mark for `rollback`."""
        _ = self._native
        self._is_uncommitted = False

    def rollback(self) -> None:
        """Raises `UnsupportedError` if a statement has changed anything since the last commit."""
        was_uncommitted = self._is_uncommitted
        self.commit()
        if was_uncommitted:
            raise UnsupportedError(
                "there are no transactions, so the changes since the last commit stay"
            )

    def interrupt(self) -> None:
        """Makes the statement that another thread is running raise `CancelledError`."""
        self._native.interrupt()

    def close(self) -> None:
        """Closes it and its cursors. The last to close frees the tables, threads and devices."""
        self._open = self._executed = self._reader = self._stream = None
        for reference in list(self._cursors):
            if (cursor := reference()) is not None:
                cursor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pass_on_notices(notices: Iterable[bytes]) -> None:
    """Each is a warning at the line that called Sluice."""
    for notice in notices:
        level = 1
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_globals.get("__package__") in ("sluice", "sluice.dask"):
            level, frame = level + 1, frame.f_back
        warnings.warn(notice.decode(errors="replace"), _errors.Warning, stacklevel=level)
