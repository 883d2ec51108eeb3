"""SQL over columns, on CPU SIMD and on GPUs.

>>> db = sluice.connect()
>>> db.register("flights", "flights.parquet")
>>> db.sql("select count(*) from flights where delay > ?", [60]).to_arrow()
"""

import importlib

try:
    importlib.import_module("sluice._native")
except ImportError:
    # The wheel uses PyArrow's copy of the Arrow libraries. This loads it, wherever it lies.
    importlib.import_module("pyarrow.parquet")

from sluice import _native
from sluice._connection import Connection, connect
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
from sluice._plan import Plan
from sluice._result import Result

__version__: str = _native.version
__all__ = [
    "BackendError",
    "BindError",
    "CancelledError",
    "Connection",
    "DataError",
    "Error",
    "FileError",
    "ParseError",
    "Plan",
    "Result",
    "UnsupportedError",
    "connect",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
