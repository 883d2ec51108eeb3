"""SQL over columns, on CPU SIMD and on GPUs.

>>> sluice.sql("select city, sum(sales) from a_frame_in_scope group by city").df()
>>> db = sluice.connect()
>>> db.register("flights", "flights.parquet")
>>> db.sql("select count(*) from flights where delay > ?", [60]).to_arrow()
"""

from sluice import _native
from sluice._connection import Connection
from sluice._dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
    apilevel,
    paramstyle,
    threadsafety,
)
from sluice._default import (
    append,
    arrow,
    close,
    commit,
    cursor,
    default_connection,
    description,
    df,
    execute,
    executemany,
    fetchall,
    fetchdf,
    fetchmany,
    fetchnumpy,
    fetchone,
    interrupt,
    pl,
    query,
    read_csv,
    read_json,
    read_parquet,
    register,
    rollback,
    set_default_connection,
    sql,
    table,
    to_arrow_table,
    unregister,
)
from sluice._errors import (
    BackendError,
    BindError,
    CancelledError,
    DatabaseError,
    DataError,
    Error,
    FileError,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ParseError,
    ProgrammingError,
    UnsupportedError,
    Warning,
)
from sluice._explore import explore
from sluice._files import Files
from sluice._options import connect
from sluice._plan import Plan
from sluice._result import Result

__version__: str = _native.version
__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "BackendError",
    "Binary",
    "BindError",
    "CancelledError",
    "Connection",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "FileError",
    "Files",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotSupportedError",
    "OperationalError",
    "ParseError",
    "Plan",
    "ProgrammingError",
    "Result",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "UnsupportedError",
    "Warning",
    "apilevel",
    "append",
    "arrow",
    "close",
    "commit",
    "connect",
    "cursor",
    "default_connection",
    "description",
    "df",
    "execute",
    "executemany",
    "explore",
    "fetchall",
    "fetchdf",
    "fetchmany",
    "fetchnumpy",
    "fetchone",
    "interrupt",
    "paramstyle",
    "pl",
    "query",
    "read_csv",
    "read_json",
    "read_parquet",
    "register",
    "rollback",
    "set_default_connection",
    "sql",
    "table",
    "threadsafety",
    "to_arrow_table",
    "unregister",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    if str(getattr(globals()[_name], "__module__", "")).startswith("sluice."):
        globals()[_name].__module__ = __name__
