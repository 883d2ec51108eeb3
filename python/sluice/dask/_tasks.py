"""What runs on workers for a query. Partial groups are Arrow tables, and other rows are codes."""

from __future__ import annotations

import json
import sys
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pyarrow
from distributed import get_worker
from distributed.comm.addressing import get_address_host

from sluice import _native
from sluice._result import Result

Span: TypeAlias = tuple[int, int] | None
# The back ends, strategies and notices of the tasks behind some rows.
Remarks: TypeAlias = dict[str, list[str]]
# For some operators by number, a table's partition or a list of `Rows`. On the client, any of those
# may be a future.
Supplies: TypeAlias = dict[int, Any]

_connections: dict[tuple[object, ...], _native.Connection] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Rows:
    codes: _native.Partition
    remarks: Remarks

    def __sizeof__(self) -> int:
        return sys.getsizeof(self.codes)


@dataclass(frozen=True)
class Request:
    text: str
    parameters: list[tuple[str, str, str | None]]
    outlines: list[tuple[str, _native.Partition, int, list[Span]]]
    backend: str
    policy: str
    memory_limit: int | None
    threads: dict[str, int]  # Of each worker, by its address, when the last table was registered.

    def bind(self, *resident: tuple[str, _native.Partition]) -> _native.SplitQuery:
        tables = [(name, own.outline(rows, spans)) for name, own, rows, spans in self.outlines]
        return _native.SplitQuery(self.text, self.parameters, [*tables, *resident])

    def connect_on_worker(self) -> _native.Connection:
        """One for each process, so that its device, its kernels and its observed times last."""
        options = (self.backend, self.memory_limit, self.policy)
        with _lock:
            if options not in _connections:
                address = get_worker().address
                # A worker that has joined since is taken to be like the smallest.
                threads = self.threads.get(address, min(self.threads.values()))
                _connections[options] = _native.Connection(
                    self.backend, threads, self.memory_limit, self.policy, self._device(address)
                )
            return _connections[options]

    def _device(self, address: str) -> str:
        """The workers of one machine take its GPUs in turn."""
        host = get_address_host(address)
        place = sum(other < address and get_address_host(other) == host for other in self.threads)
        number = place % max(_native.count_gpus(self.backend), 1) if place else 0
        return str(number) if number else ""


@dataclass(frozen=True)
class Stage:
    """An operator that each of some tasks runs, on its own supplies."""

    request: Request
    node: int
    subqueries: int  # How many have run.
    limit: int | None = None

    def fragment(self, supplies: Supplies) -> tuple[int, int | None, int, Any]:
        return self.node, self.limit, self.subqueries, listed(supplies)


def listed(supplies: Supplies) -> list[tuple[int, bool, list[_native.Partition]]]:
    return [
        (node, False, [rows.codes for rows in own])
        if isinstance(own, list)
        else (node, True, [own])
        for node, own in supplies.items()
    ]


def united(remarks: Iterable[Remarks]) -> Remarks:
    found = list(remarks)
    return {
        name: sorted({text for own in found for text in own.get(name, ())})
        for name in ("backends", "strategies", "notices")
    }


def remarks_in(supplies: Supplies) -> Remarks:
    lists = (own for own in supplies.values() if isinstance(own, list))
    return united(rows.remarks for own in lists for rows in own)


def _remarks_of(partials: Iterable[pyarrow.Table]) -> Remarks:
    return united(json.loads((own.schema.metadata or {}).get(b"sluice", "{}")) for own in partials)


def _remarks_after(
    result: _native.Result, connection: _native.Connection, supplies: Supplies
) -> Remarks:
    where = f"worker {get_worker().name}: "
    notices = [where + each.decode(errors="replace") for each in connection.take_notices()]
    own = {"backends": [result.backend], "strategies": [result.strategy], "notices": notices}
    return united([own, remarks_in(supplies)])


def _to_arrow(result: _native.Result, remarks: Remarks) -> pyarrow.Table:
    return Result(result).to_arrow().replace_schema_metadata({"sluice": json.dumps(remarks)})


def _streams_of(tables: Iterable[pyarrow.Table]) -> list[object]:
    return [table.__arrow_c_stream__() for table in tables]


def divide_rows(
    supplies: Supplies, stage: Stage, shuffle: tuple[int, int, int] | None, rows_before: int = 0
) -> list[Rows]:
    connection = stage.request.connect_on_worker()
    fragment = stage.fragment(supplies)
    pieces, result = stage.request.bind().rows(connection, fragment, rows_before, shuffle)
    remarks = _remarks_after(result, connection, supplies)
    return [Rows(piece, remarks) for piece in pieces]


def scan_rows(supplies: Supplies, stage: Stage, rows_before: int = 0) -> Rows:
    return divide_rows(supplies, stage, None, rows_before)[0]


def scan_groups(supplies: Supplies, stage: Stage) -> pyarrow.Table:
    connection = stage.request.connect_on_worker()
    result = stage.request.bind().groups(connection, stage.fragment(supplies))
    return _to_arrow(result, _remarks_after(result, connection, supplies))


def explain(partition: _native.Partition, request: Request, table: str) -> pyarrow.Table:
    plan = Result(request.bind((table, partition)).run_whole(request.connect_on_worker()))
    return plan.to_arrow().add_column(0, "worker", [[str(get_worker().name)]])


def merge(partials: Sequence[pyarrow.Table], stage: Stage, settles: bool = False) -> pyarrow.Table:
    merged = stage.request.bind().merge(stage.node, _streams_of(partials), settles)
    return _to_arrow(merged, _remarks_of(partials))


def conclude(partials: Sequence[pyarrow.Table], stage: Stage, supplies: Supplies) -> Rows:
    """On a connection of its own, so that a worker's threads can each conclude some groups."""
    connection = _native.Connection("cpu", 1, None, stage.request.policy)
    rows = stage.request.bind().conclude(
        connection, stage.fragment(supplies), _streams_of(partials)
    )
    return Rows(rows, _remarks_of(partials))


def count_groups(partial: pyarrow.Table) -> int:
    return len(partial) - int(partial["is_pair"].to_numpy().sum())


def split(partial: pyarrow.Table, buckets: int, by_value: bool) -> list[pyarrow.Table]:
    parts = _native.split_partial(partial.__arrow_c_stream__(), buckets, by_value)
    remarks = _remarks_of([partial])
    return [_to_arrow(part, remarks) for part in parts]
