"""`connect`, and the checks of its arguments."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from sluice import _native
from sluice._connection import Connection, pass_on_notices
from sluice._errors import UnsupportedError

_UNITS = {"": 1, "b": 1} | {
    letter + suffix: base ** (power + 1)
    for power, letter in enumerate("kmgt")
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_SWITCHES = ("python_enable_replacements", "enable_progress_bar")
_SETTINGS = ("threads", "memory_limit", *_SWITCHES)


def check_options(threads: int | None, memory_limit: int | None) -> None:
    if threads is not None and threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    if memory_limit is not None and memory_limit < 0:
        raise ValueError(f"memory_limit must not be negative, and is {memory_limit}")


def _bytes_in(size: object) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*)", str(size).strip().lower())
    if found is None or found[2] not in _UNITS:
        raise ValueError(f"memory_limit must be a size such as '2GB', not {size!r}")
    return int(float(found[1]) * _UNITS[found[2]])


def _is_on(config: Mapping[str, object], name: str) -> bool:
    text = str(config.get(name, True)).lower()
    if text not in ("true", "false", "1", "0"):
        raise ValueError(f"{name} must be true or false, not {config[name]!r}")
    return text in ("true", "1")


def _names_a_database(first: object) -> bool:
    return isinstance(first, os.PathLike) or re.search(r"^$|[:./\\]", str(first)) is not None


def connect(
    backend: str = "auto",
    threads: int | None = None,
    memory_limit: int | None = None,
    policy: str = "calibrated",
    device: int | str | None = None,
    *,
    database: str = ":memory:",
    read_only: bool = False,
    config: Mapping[str, object] | None = None,
) -> Connection:
    """Opens a connection with no tables.

    Args:
        backend: "auto" chooses for each query; "cpu", "cuda", "webgpu" or "opencl" forces one.
            ":memory:", which DuckDB takes here, is "auto".
        threads: CPU threads; every core by default.
        memory_limit: Bytes for data, on the host and on a GPU. Past it, MemoryError is raised.
            By default the host's is 80% of the machine's or container's memory.
        policy: How "auto" chooses: "calibrated" predicts times, "threshold" is a published rule.
        device: Which GPU: its number among its back end's devices, or part of its name.
        database: Only ":memory:".
        read_only: Only False, since a database in memory starts empty.
        config: DuckDB's settings "threads", "memory_limit", "python_enable_replacements" and
            "enable_progress_bar".
    """
    if _names_a_database(backend):
        backend, database = "auto", os.fspath(backend)
    if database not in (":memory:", ""):
        raise UnsupportedError(
            f"the database {database!r} is not supported: tables live in memory, so connect to "
            "':memory:', and read and write Parquet files"
        )
    if read_only:
        raise UnsupportedError("a database in memory cannot be read-only")
    config = config or {}
    for name in config:
        if name not in _SETTINGS:
            raise UnsupportedError(
                f"the setting {name!r} is not supported; there are {', '.join(_SETTINGS)}"
            )
    if "threads" in config:
        threads = int(str(config["threads"]))
    if "memory_limit" in config:
        memory_limit = _bytes_in(config["memory_limit"])
    check_options(threads, memory_limit)
    chosen = "" if device is None else str(device)
    switches = (_is_on(config, name) for name in _SWITCHES)
    native = _native.Connection(backend, threads or 0, memory_limit, policy, chosen, *switches)
    pass_on_notices(native.take_notices())
    return Connection(native)
