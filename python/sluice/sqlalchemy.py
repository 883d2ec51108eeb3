"""A SQLAlchemy dialect. All the connections of an engine see the same tables.

>>> engine = sqlalchemy.create_engine("sluice://")
>>> engine = sqlalchemy.create_engine("sluice://", creator=db.cursor)  # The tables of `db`.
"""

from __future__ import annotations

import threading
import warnings
from typing import TYPE_CHECKING, Any

from sqlalchemy import exc, types
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql import INTERVAL
from sqlalchemy.engine import default
from sqlalchemy.sql import compiler

import sluice

if TYPE_CHECKING:
    from sqlalchemy.engine import URL, Connection
    from sqlalchemy.engine.interfaces import (
        ReflectedColumn,
        ReflectedForeignKeyConstraint,
        ReflectedIndex,
        ReflectedPrimaryKeyConstraint,
    )

_TYPES: dict[str, types.TypeEngine[Any]] = {
    "BOOLEAN": types.BOOLEAN(),
    **dict.fromkeys(["TINYINT", "UTINYINT", "SMALLINT"], types.SMALLINT()),
    **dict.fromkeys(["USMALLINT", "INTEGER"], types.INTEGER()),
    **dict.fromkeys(["UINTEGER", "BIGINT", "UBIGINT", "HUGEINT"], types.BIGINT()),
    "FLOAT": types.REAL(),
    "DOUBLE": types.DOUBLE(),
    "VARCHAR": types.VARCHAR(),
    "DATE": types.DATE(),
    **dict.fromkeys(["TIMESTAMP", "TIMESTAMP_NS"], types.TIMESTAMP()),
    "TIMESTAMP WITH TIME ZONE": types.TIMESTAMP(timezone=True),
    "INTERVAL": types.Interval(),
}


def _type_named(name: str) -> types.TypeEngine[Any]:
    if name.startswith("DECIMAL(") and name.endswith(")"):
        precision, scale = name.removeprefix("DECIMAL(").removesuffix(")").split(",")
        return types.DECIMAL(int(precision), int(scale))
    return _TYPES.get(name, types.NULLTYPE)


class _TypeCompiler(compiler.GenericTypeCompiler):
    def visit_float(self, type_: types.Float[Any], **_: object) -> str:
        # SQL's FLOAT would round Python's.
        return "FLOAT" if type_.precision is not None and type_.precision <= 24 else "DOUBLE"

    def visit_datetime(self, type_: types.DateTime, **_: object) -> str:
        return "TIMESTAMPTZ" if type_.timezone else "TIMESTAMP"

    visit_TIMESTAMP = visit_datetime  # noqa: N815 - SQLAlchemy looks for this name.

    def visit_INTERVAL(self, _type: object, **_: object) -> str:  # noqa: N802
        return "INTERVAL"


class _Compiler(compiler.SQLCompiler):
    def limit_clause(self, select: Any, **options: object) -> str:  # noqa: ANN401
        clauses = (("LIMIT", select._limit_clause), ("OFFSET", select._offset_clause))
        return "".join(
            f" {word} {self.process(value, **options)}"
            for word, value in clauses
            if value is not None
        )

    def visit_floordiv_binary(self, binary: Any, operator: object, **options: object) -> str:  # noqa: ANN401
        left, right = (self.process(side, **options) for side in (binary.left, binary.right))
        if all(isinstance(side.type, types.Integer) for side in (binary.left, binary.right)):
            return f"{left} // {right}"
        return f"floor({left} / {right})"

    def visit_empty_set_expr(self, element_types: Any, **_: object) -> str:  # noqa: ANN401
        return f"SELECT {', '.join('NULL' for _ in element_types)} WHERE false"


class _Preparer(compiler.IdentifierPreparer):
    def _requires_quotes(self, value: str) -> bool:
        """Quotes change no name's meaning, and spare a second list of keywords."""
        return True


class Dialect(default.DefaultDialect):
    name = "sluice"
    driver = "sluice"
    statement_compiler = _Compiler
    type_compiler_cls = _TypeCompiler
    preparer = _Preparer
    # SQLAlchemy's own interval would be stored as a timestamp.
    colspecs = {types.Interval: INTERVAL}  # noqa: RUF012 - SQLAlchemy declares it.
    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_multivalues_insert = True
    use_insertmanyvalues = True
    use_insertmanyvalues_wo_returning = True
    postfetch_lastrowid = False
    div_is_floordiv = False

    def __init__(self, **options: Any) -> None:  # noqa: ANN401
        super().__init__(**options)
        self._opening = threading.Lock()
        self._database: sluice.Connection | None = None

    @classmethod
    def import_dbapi(cls) -> Any:  # noqa: ANN401
        return sluice

    def create_connect_args(self, url: URL) -> tuple[list[Any], dict[str, Any]]:
        config = dict(url.query)
        own = {name: config.pop(name) for name in ("backend", "policy", "device") if name in config}
        return [], {**own, "database": url.database or ":memory:", "config": config}

    def connect(self, *args: Any, **options: Any) -> Any:  # noqa: ANN401
        with self._opening:
            self._database = self._database or sluice.connect(*args, **options)
        return self._database.cursor()

    def do_rollback(self, dbapi_connection: Any) -> None:  # noqa: ANN401
        # The pool rolls back each connection that returns, and an error there would hide another.
        try:
            dbapi_connection.rollback()
        except sluice.UnsupportedError as error:
            warnings.warn(str(error), sluice.Warning, stacklevel=1)

    def _get_default_schema_name(self, connection: Connection) -> str:
        return "main"

    def get_schema_names(self, connection: Connection, **_: object) -> list[str]:
        return ["main"]

    def _names(self, connection: Connection, schema: str | None, kind: str) -> list[str]:
        query = (
            "select table_name from information_schema.tables "
            "where table_schema = ? and table_type = ? order by 1"
        )
        return list(connection.exec_driver_sql(query, (schema or "main", kind)).scalars())

    def get_table_names(
        self, connection: Connection, schema: str | None = None, **_: object
    ) -> list[str]:
        return self._names(connection, schema, "BASE TABLE")

    def get_view_names(
        self, connection: Connection, schema: str | None = None, **_: object
    ) -> list[str]:
        return self._names(connection, schema, "VIEW")

    def _columns(self, connection: Connection, table: str, schema: str | None) -> list[Any]:
        query = (
            "select table_name, column_name, data_type from information_schema.columns "
            "where table_schema = ? and lower(table_name) = lower(?) order by ordinal_position"
        )
        rows = connection.exec_driver_sql(query, (schema or "main", table))
        # Names match without regard to case only in ASCII.
        return [row[1:] for row in rows if row[0].encode().lower() == table.encode().lower()]

    def has_table(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: object
    ) -> bool:
        return bool(self._columns(connection, table_name, schema))

    def get_columns(
        self, connection: Connection, table_name: str, schema: str | None = None, **_: object
    ) -> list[ReflectedColumn]:
        columns = self._columns(connection, table_name, schema)
        if not columns:
            raise exc.NoSuchTableError(table_name)
        return [
            {"name": name, "type": _type_named(kind), "nullable": True, "default": None}
            for name, kind in columns
        ]

    # Tables have no keys or indexes.
    def get_pk_constraint(self, *_: object, **__: object) -> ReflectedPrimaryKeyConstraint:
        return {"name": None, "constrained_columns": []}

    def get_foreign_keys(self, *_: object, **__: object) -> list[ReflectedForeignKeyConstraint]:
        return []

    def get_indexes(self, *_: object, **__: object) -> list[ReflectedIndex]:
        return []


# An installed package is found by its entry point. This serves one that is only on the path.
registry.register("sluice", __name__, "Dialect")
