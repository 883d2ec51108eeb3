"""What runs on workers for a query. Whatever a task returns is an Arrow table."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow
from distributed import get_worker

from sluice import _native
from sluice._result import Result

_connections: dict[tuple[object, ...], _native.Connection] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Request:
    text: str
    parameters: list[tuple[str, str, str | None]]
    schemas: list[tuple[str, _native.Partition]]
    backend: str
    policy: str
    memory_limit: int | None
    threads: dict[str, int]  # Of each worker, by its address, when the last table was registered.

    def bind(self, *resident: tuple[str, _native.Partition]) -> _native.SplitQuery:
        return _native.SplitQuery(self.text, self.parameters, [*self.schemas, *resident])

    def connect_on_worker(self) -> _native.Connection:
        """One for each process, so that its device, its kernels and its observed times last."""
        options = (self.backend, self.memory_limit, self.policy)
        with _lock:
            if options not in _connections:
                # A worker that has joined since is taken to be like the smallest.
                threads = self.threads.get(get_worker().address, min(self.threads.values()))
                _connections[options] = _native.Connection(
                    self.backend, threads, self.memory_limit, self.policy
                )
            return _connections[options]


def remarks_of(tables: Iterable[pyarrow.Table]) -> dict[str, list[str]]:
    """The back ends, strategies and notices of the scans behind these tables."""
    found = [json.loads((table.schema.metadata or {}).get(b"sluice", "{}")) for table in tables]
    return {
        name: sorted({text for own in found for text in own.get(name, ())})
        for name in ("backends", "strategies", "notices")
    }


def _to_arrow(result: _native.Result, remarks: dict[str, list[str]]) -> pyarrow.Table:
    return Result(result).to_arrow().replace_schema_metadata({"sluice": json.dumps(remarks)})


def streams_of(tables: Iterable[pyarrow.Table]) -> list[object]:
    return [table.__arrow_c_stream__() for table in tables]


def scan(
    partition: _native.Partition, request: Request, table: str, rows_before: int = 0
) -> pyarrow.Table:
    connection = request.connect_on_worker()
    result = request.bind((table, partition)).scan(connection, rows_before)
    where = f"worker {get_worker().name}: "
    notices = [where + each.decode(errors="replace") for each in connection.take_notices()]
    return _to_arrow(
        result, {"backends": [result.backend], "strategies": [result.strategy], "notices": notices}
    )


def explain(partition: _native.Partition, request: Request, table: str) -> pyarrow.Table:
    plan = Result(request.bind((table, partition)).run_whole(request.connect_on_worker()))
    return plan.to_arrow().add_column(0, "worker", [[str(get_worker().name)]])


def merge(
    partials: Sequence[pyarrow.Table], request: Request, settles: bool = False
) -> pyarrow.Table:
    return _to_arrow(request.bind().merge(streams_of(partials), settles), remarks_of(partials))


def conclude(partials: Sequence[pyarrow.Table], request: Request) -> pyarrow.Table:
    return _to_arrow(request.bind().conclude(streams_of(partials)), remarks_of(partials))


def count_groups(partial: pyarrow.Table) -> int:
    return len(partial) - int(partial["is_pair"].to_numpy().sum())


def split(partial: pyarrow.Table, buckets: int, by_value: bool) -> list[pyarrow.Table]:
    parts = _native.split_partial(partial.__arrow_c_stream__(), buckets, by_value)
    remarks = remarks_of([partial])
    return [_to_arrow(part, remarks) for part in parts]
