"""The everyday methods of DuckDB's relations. Each is one statement, which runs at once."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING

from sluice._parameters import quoted

if TYPE_CHECKING:
    from sluice._connection import Connection
    from sluice._result import Result

# The statement in hand finds these by name, as it would the caller's variables.
operands: ContextVar[Mapping[str, object] | None] = ContextVar("operands", default=None)

UNNAMED = "unnamed_relation"
_THIS, _OTHER = "this relation", "other relation"
_JOINS = {"inner": "inner", "left": "left", "right": "right", "outer": "full"}
_JOINS |= {"semi": "semi", "anti": "anti"}


def sql_over(connection: Connection, text: str, tables: Mapping[str, object]) -> Result:
    token = operands.set(tables)
    try:
        return connection.sql(text)
    finally:
        operands.reset(token)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Relation(ABC):
    """Arguments are pieces of SQL, and are not escaped. Names of tables and files are."""

    __slots__ = ()
    alias: str
    # Python would otherwise iterate by `__getitem__`.
    __iter__ = None

    @abstractmethod
    def _owner(self) -> Connection: ...

    def _sql(self, before: str, after: str = "", other: Relation | None = None) -> Result:
        text = f"{before} from {quoted(_THIS)} {quoted(self.alias)} {after}"
        return sql_over(self._owner(), text, {_THIS: self, _OTHER: other})

    def _step(self, before: str, after: str = "") -> Result:
        result = self._sql(before, after)
        result.alias = self.alias
        return result

    def set_alias(self, alias: str) -> Result:
        """The same rows, under a name that the conditions of `join` can use."""
        result = self._sql("")
        result.alias = alias
        return result

    def filter(self, filter_expr: str) -> Result:
        """The rows for which the condition holds."""
        return self._step("", f"where {filter_expr}")

    def project(self, *expressions: str) -> Result:
        """These columns or expressions."""
        return self._step(f"select {', '.join(expressions)}")

    select = project

    def __getitem__(self, name: str) -> Result:
        if not isinstance(name, str):
            raise TypeError(f"a column's name must be a str, not {type(name).__name__}")
        return self.project(quoted(name))

    def aggregate(self, aggr_expr: str, group_expr: str = "") -> Result:
        """Without groups, it groups by those of the expressions that are no aggregates."""
        return self._step(f"select {aggr_expr}", f"group by {group_expr or 'all'}")

    def order(self, order_expr: str) -> Result:
        """The rows in that order."""
        return self._step("", f"order by {order_expr}")

    def limit(self, n: int, offset: int = 0) -> Result:
        """So many rows, after the offset."""
        return self._step("", f"limit {n:d} offset {offset:d}")

    def distinct(self) -> Result:
        """One of each row."""
        return self._step("select distinct *")

    def union(self, other: Relation) -> Result:
        """The rows of both, with any repeats."""
        return self._sql("", f"union all from {quoted(_OTHER)}", other)

    def except_(self, other: Relation) -> Result:
        """As EXCEPT ALL."""
        return self._sql("", f"except all from {quoted(_OTHER)}", other)

    def intersect(self, other: Relation) -> Result:
        """As INTERSECT ALL."""
        return self._sql("", f"intersect all from {quoted(_OTHER)}", other)

    def join(self, other_rel: Relation, condition: str, how: str = "inner") -> Result:
        """The condition is a list of columns that both have, or else an expression."""
        if (kind := _JOINS.get(how.lower())) is None:
            raise ValueError(f"how must be one of {', '.join(_JOINS)}, not {how!r}")
        names = [name.strip() for name in condition.split(",")]
        is_list = all(_is_name(name) for name in names)
        test = f"using ({condition})" if is_list else f"on {condition}"
        alias = _OTHER if other_rel.alias == UNNAMED else other_rel.alias
        return self._sql("", f"{kind} join {quoted(_OTHER)} {quoted(alias)} {test}", other_rel)

    def query(self, virtual_table_name: str, sql_query: str) -> Result:
        """Runs a query in which these rows have that name."""
        named = f"with {quoted(virtual_table_name)} as (from {quoted(_THIS)})"
        return sql_over(
            self._owner(), f"{named} from ({sql_query.rstrip().rstrip(';')}\n)", {_THIS: self}
        )

    def create(self, table_name: str) -> None:
        """Makes a table of the rows."""
        self._sql(f"create table {quoted(table_name)} as")

    to_table = create

    def insert_into(self, table_name: str) -> None:
        """Adds the rows to a table, matching columns by position."""
        self._sql(f"insert into {quoted(table_name)}")

    def write_csv(
        self, file_name: str | os.PathLike[str], *, sep: str = ",", header: bool = True
    ) -> None:
        """Writes the rows as COPY does."""
        self._copy(file_name, f"csv, delimiter {_literal(sep)}, header {bool(header)}")

    to_csv = write_csv

    def write_parquet(
        self, file_name: str | os.PathLike[str], *, compression: str = "snappy"
    ) -> None:
        """Writes the rows as COPY does."""
        self._copy(file_name, f"parquet, compression {_literal(compression)}")

    to_parquet = write_parquet

    def _copy(self, path: str | os.PathLike[str], options: str) -> None:
        self._sql("copy (", f") to {_literal(os.fspath(path))} (format {options})")


def _is_name(text: str) -> bool:
    is_quoted = len(text) > 2 and text[0] == text[-1] == '"' and '"' not in text[1:-1]
    return is_quoted or (text.isidentifier() and text.lower() not in ("true", "false", "null"))
