"""The module's own `sql`, `execute` and the like, which share one connection."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from sluice._connection import Connection
from sluice._fetching import Description
from sluice._options import connect

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")

_lock = threading.Lock()
_connection: Connection | None = None


def default_connection() -> Connection:
    """The connection of the module's functions. It opens at first use, and again once closed."""
    global _connection
    if _connection is None or _connection.closed:
        with _lock:
            if _connection is None or _connection.closed:
                _connection = connect()
    return _connection


def set_default_connection(connection: Connection) -> None:
    """Has the module's functions use this one, such as one with a forced back end."""
    global _connection
    _connection = connection


def _on_default(
    method: Callable[Concatenate[Connection, _Arguments], _Value],
) -> Callable[_Arguments, _Value]:
    @functools.wraps(method, ("__name__", "__doc__"))
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        return method(default_connection(), *args, **kwargs)

    # Help would otherwise show the method's `self`.
    call.__wrapped__ = functools.partial(method, None)  # type: ignore[arg-type]
    call.__qualname__ = call.__name__
    return call


def description() -> Description | None:
    """The columns of the last `execute`."""
    return default_connection().description


append = _on_default(Connection.append)
arrow = _on_default(Connection.arrow)
close = _on_default(Connection.close)
commit = _on_default(Connection.commit)
cursor = _on_default(Connection.cursor)
df = _on_default(Connection.df)
execute = _on_default(Connection.execute)
executemany = _on_default(Connection.executemany)
fetchall = _on_default(Connection.fetchall)
fetchdf = _on_default(Connection.fetchdf)
fetchmany = _on_default(Connection.fetchmany)
fetchnumpy = _on_default(Connection.fetchnumpy)
fetchone = _on_default(Connection.fetchone)
from_arrow = _on_default(Connection.from_arrow)
from_df = _on_default(Connection.from_df)
interrupt = _on_default(Connection.interrupt)
pl = _on_default(Connection.pl)
query = _on_default(Connection.query)
read_csv = _on_default(Connection.read_csv)
read_json = _on_default(Connection.read_json)
read_parquet = _on_default(Connection.read_parquet)
register = _on_default(Connection.register)
rollback = _on_default(Connection.rollback)
sql = _on_default(Connection.sql)
table = _on_default(Connection.table)
to_arrow_table = _on_default(Connection.to_arrow_table)
unregister = _on_default(Connection.unregister)
