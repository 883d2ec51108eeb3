"""What `read_csv`, `read_parquet` and `read_json` give."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from sluice._fetching import Description, Fetching, description_of
from sluice._parameters import Encoded, Value, encode, quoted
from sluice._relation import UNNAMED, Relation
from sluice._result import SHOWN_ROWS, Result

if TYPE_CHECKING:
    from sluice._connection import Connection

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Sequence[Path]
Option: TypeAlias = Value | Sequence[str] | Mapping[str, str]

# DuckDB's functions take pandas' names as well as SQL's.
_SQL_NAMES = {
    "date_format": "dateformat",
    "decimal": "decimal_separator",
    "delimiter": "delim",
    "dtype": "types",
    "escapechar": "escape",
    "na_values": "nullstr",
    "quotechar": "quote",
    "skiprows": "skip",
    "timestamp_format": "timestampformat",
}


class Files(Fetching, Relation):
    """Files that are read at each use. A query that names its variable reads only what it needs."""

    __slots__ = ("_connection", "_query", "_values", "alias")

    def __init__(
        self, connection: Connection, reader: str, paths: Paths, options: Mapping[str, Option]
    ) -> None:
        super().__init__()
        self._connection = connection
        self.alias = UNNAMED
        self._values: list[Value] = []
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        arguments = [self._argument([os.fspath(path) for path in listed])]
        for given, value in options.items():
            name = _SQL_NAMES.get(given, given)
            if name == "nullstr" and isinstance(value, list | tuple) and len(value) == 1:
                value = value[0]
            if value is not None:
                arguments.append(f"{quoted(name)} = {self._argument(value)}")
        self._query = f"from {reader}({', '.join(arguments)})"
        self._described()  # A missing file or a wrong option is an error here, not at first use.

    def _owner(self) -> Connection:
        return self._connection

    def _argument(self, value: Option) -> str:
        if isinstance(value, Mapping):
            pairs = (f"{quoted(key)}: {self._argument(each)}" for key, each in value.items())
            return "{" + ", ".join(pairs) + "}"
        if isinstance(value, Sequence) and not isinstance(value, str):
            return "[" + ", ".join(map(self._argument, value)) + "]"
        self._values.append(value)
        return "?"

    def _request(self) -> tuple[str, Encoded]:
        return self._query, encode(self._values)

    def _run(self, before: str = "", after: str = "") -> Result:
        return self._connection.sql(f"{before}{self._query}{after}", self._values)

    def _result(self) -> Result:
        return self._run()

    def _described(self) -> list[tuple[Any, ...]]:
        return self._run("describe ").fetchall()

    @property
    def columns(self) -> list[str]:
        return [row[0] for row in self._described()]

    @property
    def types(self) -> list[str]:
        return [row[1] for row in self._described()]

    dtypes = types

    @property
    def description(self) -> Description | None:
        return description_of(self.columns, self.types)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    def __len__(self) -> int:
        return int(self._run("select count(*) ").fetchall()[0][0])

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._result().__arrow_c_stream__()

    def show(self, max_rows: int = SHOWN_ROWS) -> None:
        """Prints the first rows as a table."""
        print(self._run(after=f" limit {max_rows:d}")._text(max_rows, len(self)))

    def __repr__(self) -> str:
        return self._run(after=f" limit {SHOWN_ROWS}")._text(SHOWN_ROWS, len(self))

    def _repr_html_(self) -> str:
        return self._run(after=f" limit {SHOWN_ROWS}")._html(len(self))
