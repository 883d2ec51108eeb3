"""PEP 249's constants, type objects and constructors."""

import datetime

apilevel = "2.0"
threadsafety = 2  # Threads may share a connection, but not the rows that `execute` leaves in it.
paramstyle = "qmark"


class TypeGroup:
    """Equal to the name of each SQL type in the group."""

    def __init__(self, names: str) -> None:
        self._names = frozenset(names.split())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return self is other
        # `DECIMAL(9,2)` is a DECIMAL, but `INTEGER[]` is no INTEGER.
        return not other.endswith("]") and other.replace("(", " ").split(" ")[0] in self._names

    def __hash__(self) -> int:
        return hash(self._names)


STRING = TypeGroup("VARCHAR")
BINARY = TypeGroup("BLOB")
NUMBER = TypeGroup(
    "TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT "
    "FLOAT DOUBLE DECIMAL"
)
DATETIME = TypeGroup("DATE TIME TIMESTAMP TIMESTAMP_NS")
ROWID = TypeGroup("")

Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
Binary = bytes
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:  # noqa: N802 - PEP 249 names it.
    return datetime.datetime.fromtimestamp(ticks).time()
