"""SQL over columns, on CPU SIMD and on GPUs.

>>> db = sluice.connect()
>>> db.register("flights", "flights.parquet")
>>> db.sql("select count(*) from flights where delay > ?", [60]).to_arrow()
"""

from sluice._connection import Connection, Result, connect
from sluice._errors import (
    BackendError,
    BindError,
    CancelledError,
    DataError,
    Error,
    FileError,
    ParseError,
    UnsupportedError,
)

__all__ = [
    "BackendError",
    "BindError",
    "CancelledError",
    "Connection",
    "DataError",
    "Error",
    "FileError",
    "ParseError",
    "Result",
    "UnsupportedError",
    "connect",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
