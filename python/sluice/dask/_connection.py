from __future__ import annotations

import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from distributed import Client, default_client

from sluice import _native
from sluice._connection import pass_on_notices
from sluice._errors import BindError, Error
from sluice._options import check_options
from sluice._parameters import Parameters, request_of
from sluice._result import Result
from sluice.dask import _tasks
from sluice.dask._query import Query
from sluice.dask._sources import Path
from sluice.dask._tables import Table, load

if TYPE_CHECKING:
    from typing import Self

    import dask.dataframe


class _ClusterResult(Result):
    __slots__ = ("_elapsed_ms", "_remarks")

    def __init__(
        self, native: _native.Result, remarks: dict[str, list[str]], elapsed_ms: float
    ) -> None:
        super().__init__(native)
        self._remarks = remarks
        self._elapsed_ms = elapsed_ms

    @property
    def backend(self) -> str:
        return "+".join(self._remarks["backends"])

    @property
    def strategy(self) -> str:
        return "+".join(self._remarks["strategies"])

    @property
    def elapsed_ms(self) -> float:
        return self._elapsed_ms


def _folded(name: str) -> bytes:
    """Names match without regard to ASCII case."""
    return name.encode().lower()


class Connection:
    """Tables whose partitions are on a cluster's workers. Threads may query it at once."""

    def __init__(self, client: Client, backend: str, memory_limit: int | None, policy: str) -> None:
        self._client = client
        self._options = (backend, policy, memory_limit)
        self._tables: dict[bytes, tuple[str, Table]] = {}
        self._threads: dict[str, int] = {}
        # For the last steps of a query. This machine may well lack the workers' devices.
        self._local: _native.Connection | None = _native.Connection("cpu", 0, None, policy)

    def _require_open(self) -> _native.Connection:
        if (local := self._local) is None:
            raise Error("the connection is closed")
        return local

    def register(
        self,
        name: str,
        data: Path | Sequence[Path] | dask.dataframe.DataFrame,
        npartitions: int | None = None,
    ) -> None:
        """Loads a Parquet dataset or a Dask DataFrame onto the workers, where it stays.

        Args:
            name: A table of this name is replaced.
            data: A DataFrame, or a folder, glob or list of Parquet files that workers can read.
            npartitions: One for each worker by default. There are more if they would be too large
                for a worker's memory, and fewer if the data has too few row groups or partitions.
        """
        self._require_open()
        if npartitions is not None and npartitions < 1:
            raise ValueError(f"npartitions must be at least 1, not {npartitions}")
        is_frame = hasattr(data, "to_delayed") and hasattr(data, "columns")
        if not is_frame and not isinstance(data, str | os.PathLike | list | tuple):
            kind = f"{type(data).__module__}.{type(data).__name__}"
            raise TypeError(f"data must be a path or a Dask DataFrame, not {kind}")
        with self._client.as_current():
            table = load(self._client, data, npartitions)
        self._threads = self._threads | self._client.nthreads()
        self._tables[_folded(name)] = (name, table)

    def unregister(self, name: str) -> None:
        """Frees a table on the workers."""
        if self._tables.pop(_folded(name), None) is None:
            raise BindError(f'unknown table "{name}"')

    def sql(self, text: str, params: Parameters | None = None) -> Result:
        """Runs one query, DESCRIBE or EXPLAIN."""
        start = time.perf_counter()
        local = self._require_open()
        tables = dict(self._tables.values())
        outlines = [(name, own.schema, own.rows, own.spans) for name, own in tables.items()]
        text, parameters = request_of(text, params)
        request = _tasks.Request(text, parameters, outlines, *self._options, self._threads)
        bound = request.bind()
        is_forced = request.backend not in ("auto", "cpu")
        if not any(step.table for step in bound.steps):
            result = bound.run_whole(local)
            if is_forced and result.strategy != "none":
                pass_on_notices([b"a query without a table runs on the client's CPU"])
            return Result(result)
        query = Query(self._client, request, bound, tables)
        with self._client.as_current():
            if bound.is_explain:
                return Result(query.explain(local))
            result, remarks = query.run(local)
        if is_forced and query.has_outer_query():
            remarks["notices"].append("the query around a subquery runs on the client's CPU")
        pass_on_notices(notice.encode() for notice in remarks["notices"])
        return _ClusterResult(result, remarks, 1000 * (time.perf_counter() - start))

    def close(self) -> None:
        """Frees the tables. The client stays open."""
        self._tables.clear()
        self._local = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    client: Client | None = None,
    backend: str = "auto",
    memory_limit: int | None = None,
    policy: str = "calibrated",
) -> Connection:
    """Opens a connection with no tables, on the client or else on Dask's current one.

    The other arguments are those of `sluice.connect`, and apply to each worker. A worker's queries
    use as many threads as it has.
    """
    check_options(None, memory_limit)
    _native.Connection(backend, 1, memory_limit, policy)  # Checks the names, and opens no device.
    return Connection(client or default_client(), backend, memory_limit, policy)
