from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from typing import Self

from sluice import _native
from sluice._errors import Error
from sluice._frames import Data, stream_of, without_unnamed_index
from sluice._parameters import Parameters, encode
from sluice._plan import Plan
from sluice._result import Result


class Connection:
    """Tables, and the threads and devices that query them. Calls from threads take turns."""

    __slots__ = ("_open",)

    def __init__(self, native: _native.Connection) -> None:
        self._open: _native.Connection | None = native

    @property
    def _native(self) -> _native.Connection:
        if (native := self._open) is None:
            raise Error("the connection is closed")
        return native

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
        """Runs statements and returns the last result. A list fills `?`, and a dict `$name`."""
        native = self._native
        result = native.sql(text, () if params is None else encode(params))
        pass_on_notices(native.take_notices())
        return Result(result)

    def sql_all(self, queries: Iterable[str | tuple[str, Parameters]]) -> list[Result]:
        """Returns a result for each statement. Neighbouring queries over a table share one scan."""
        if isinstance(queries, str):
            raise TypeError("queries must be a list of SQL strings or (SQL, params) pairs, not str")
        requests = [(q, []) if isinstance(q, str) else (q[0], encode(q[1])) for q in queries]
        native = self._native
        results = native.sql_all(requests)
        pass_on_notices(native.take_notices())
        return [Result(result) for result in results]

    def explain(
        self, query: str, params: Parameters | None = None, *, analyze: bool = False
    ) -> Plan:
        """Says where one query would run and why. With `analyze`, it also runs the query."""
        native = self._native
        result = native.explain(query, () if params is None else encode(params), analyze)
        pass_on_notices(native.take_notices())
        return Plan(result)

    def profile(self, source: str | os.PathLike[str]) -> Result:
        """Routing's statistics for each column of a table, or else of a path or glob."""
        return Result(self._native.profile(os.fspath(source)))

    def devices(self) -> Result:
        """Each device that was found, and why any back end has none."""
        return Result(self._native.devices())

    def interrupt(self) -> None:
        """Makes the statement that another thread is running raise `CancelledError`."""
        self._native.interrupt()

    def close(self) -> None:
        """Frees the tables, threads and devices, once any call in progress has ended."""
        self._open = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def pass_on_notices(notices: Iterable[bytes]) -> None:
    for notice in notices:
        warnings.warn(notice.decode(errors="replace"), RuntimeWarning, stacklevel=3)


def check_options(threads: int | None, memory_limit: int | None) -> None:
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    if memory_limit is not None and memory_limit < 0:
        raise ValueError(f"memory_limit must not be negative, and is {memory_limit}")


def connect(
    backend: str = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    policy: str = "calibrated",
    device: int | str | None = None,
) -> Connection:
    """Opens a connection with no tables.

    Args:
        backend: "auto" chooses for each query; "cpu", "cuda", "webgpu" or "opencl" forces one.
        threads: CPU threads; every core by default.
        memory_limit: Bytes for data, on the host and on a GPU. Past it, MemoryError is raised.
            By default the host's is 80% of the machine's or container's memory.
        policy: How "auto" chooses: "calibrated" predicts times, "threshold" is a published rule.
        device: Which GPU: its number among its back end's devices, or part of its name.
    """
    check_options(threads, memory_limit)
    chosen = "" if device is None else str(device)
    native = _native.Connection(backend, threads or 0, memory_limit, policy, chosen)
    pass_on_notices(native.take_notices())
    return Connection(native)
