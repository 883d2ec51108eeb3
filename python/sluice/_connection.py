from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

from sluice import _native
from sluice._parameters import Parameters, encode

if TYPE_CHECKING:
    import pyarrow


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class Result:
    """A statement's rows. They stay valid after the connection is gone."""

    __slots__ = ("_native",)

    def __init__(self, native: _native.Result) -> None:
        self._native = native

    @property
    def backend(self) -> str:
        """Where the statement's main scan ran, such as "cpu" or "cuda"."""
        return self._native.backend

    @property
    def strategy(self) -> str:
        """How that scan ran."""
        return self._native.strategy

    @property
    def elapsed_ms(self) -> float:
        """The time that the whole statement took."""
        return self._native.elapsed_ms

    @property
    def queries_in_scan(self) -> int:
        """Above 1 if that scan also served other queries. The time then includes theirs."""
        return self._native.queries_in_scan

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.export_stream()

    def to_arrow(self) -> pyarrow.Table:
        """The rows as a PyArrow table. Nothing else in Sluice needs PyArrow."""
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()


class Connection:
    """Tables, and the threads and devices that query them. Calls from threads take turns."""

    __slots__ = ("_native",)

    def __init__(self, native: _native.Connection) -> None:
        self._native = native

    def register(self, name: str, data: ArrowStream | str | os.PathLike[str]) -> None:
        """Makes a table of a path, a glob, or a copy of a pandas, Polars or Arrow table."""
        if isinstance(data, str | os.PathLike):
            self._native.register_file(name, os.fspath(data))
        elif hasattr(data, "__arrow_c_stream__"):
            self._native.register_stream(name, data.__arrow_c_stream__())
        else:
            kind = type(data).__name__
            raise TypeError(f"data must be a path or have __arrow_c_stream__, and {kind} does not")

    def sql(self, text: str, params: Parameters | None = None) -> Result:
        """Runs statements and returns the last result. A list fills `?`, and a dict `$name`."""
        result = self._native.sql(text, () if params is None else encode(params))
        _pass_on_notices(self._native)
        return Result(result)

    def sql_all(self, queries: Iterable[str | tuple[str, Parameters]]) -> list[Result]:
        """Returns a result for each statement. Neighbouring queries over a table share one scan."""
        if isinstance(queries, str):
            raise TypeError("queries must be a list of SQL strings or (SQL, params) pairs, not str")
        requests = [(q, []) if isinstance(q, str) else (q[0], encode(q[1])) for q in queries]
        results = self._native.sql_all(requests)
        _pass_on_notices(self._native)
        return [Result(result) for result in results]


def _pass_on_notices(native: _native.Connection) -> None:
    for notice in native.take_notices():
        warnings.warn(notice.decode(errors="replace"), RuntimeWarning, stacklevel=3)


def connect(
    backend: str = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    policy: str = "calibrated",
) -> Connection:
    """Opens a connection with no tables.

    Args:
        backend: "auto" chooses for each query; "cpu", "cuda", "webgpu" or "opencl" forces one.
        threads: CPU threads; every core by default.
        memory_limit: Bytes of device memory that columns may take. The rest stream through it.
        policy: How "auto" chooses: "calibrated" predicts times, "threshold" is a published rule.
    """
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    if memory_limit is not None and memory_limit < 0:
        raise ValueError(f"memory_limit must not be negative, and is {memory_limit}")
    native = _native.Connection(backend, threads or 0, memory_limit, policy)
    _pass_on_notices(native)
    return Connection(native)
