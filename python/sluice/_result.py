from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

from sluice import _frames, _html, _native
from sluice._dbapi import NUMBER
from sluice._fetching import Description, Fetching, description_of
from sluice._plan import Plan
from sluice._relation import UNNAMED, Relation

if TYPE_CHECKING:
    import numpy.typing
    import pandas
    import polars
    import pyarrow

    from sluice._connection import Connection

SHOWN_ROWS = 20


class Result(Fetching, Relation):
    """A statement's rows. They stay valid after the connection is gone."""

    __slots__ = ("_native", "_owners", "alias")

    def __init__(self, native: _native.Result, connection: Connection | None = None) -> None:
        super().__init__()
        self._native = native
        # Weakly, so that a result keeps no tables alive. A cursor may go long before its parent.
        self._owners: list[weakref.ref[Connection]] = []
        while connection is not None:
            self._owners.append(weakref.ref(connection))
            connection = connection._parent
        self.alias = UNNAMED

    def _owner(self) -> Connection:
        for owner in self._owners:
            if (connection := owner()) is not None:
                return connection
        from sluice._options import connect

        return connect("cpu")

    def _result(self) -> Result:
        return self

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._native.column_names

    @property
    def types(self) -> list[str]:
        """Their SQL types, such as "DECIMAL(9,2)"."""
        return self._native.column_types

    dtypes = types

    @property
    def description(self) -> Description | None:
        """Each column's name and SQL type, as PEP 249 lays them out."""
        return description_of(self.columns, self.types)

    @property
    def num_rows(self) -> int:
        return self._native.row_count

    @property
    def shape(self) -> tuple[int, int]:
        return self.num_rows, len(self.columns)

    def __len__(self) -> int:
        return self.num_rows

    def __bool__(self) -> bool:
        """True even without rows."""
        return True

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
        """The rows as a PyArrow table, in DuckDB's types."""
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def to_pandas(self) -> pandas.DataFrame:
        """The rows as a pandas DataFrame. No integer is rounded to a float."""
        return _frames.to_pandas(_frames.refuse_infinite_times(self._for_frames()))

    def to_polars(self) -> polars.DataFrame:
        """The rows as a Polars DataFrame."""
        import polars

        return polars.DataFrame(self._for_frames())

    def to_numpy(self) -> dict[str, numpy.typing.NDArray[Any]]:
        """An array for each column. One with NULLs is a masked array."""
        table = _frames.refuse_infinite_times(self._for_frames())
        return {name: _frames.to_numpy(table[name]) for name in table.column_names}

    def _for_frames(self) -> pyarrow.Table:
        table = self.to_arrow().rename_columns(_frames.distinct_names(self.columns))
        return _frames.with_plain_integers(table, self.types)

    def show(self, max_rows: int = SHOWN_ROWS) -> None:
        """Prints the first rows as a table."""
        print(self._text(max_rows, self.num_rows))

    def __repr__(self) -> str:
        return self._text(SHOWN_ROWS, self.num_rows)

    def _repr_html_(self) -> str:
        return self._html(self.num_rows)

    def _summary(self, most: int, rows: int) -> str:
        shown = f"the first {most} of " if rows > most else ""
        noun = "row" if rows == 1 else "rows"
        return f"{shown}{rows:,} {noun}, {self.elapsed_ms:.3g} ms on {self.backend}"

    def _text(self, most: int, rows: int) -> str:
        """`rows` is the number of all, of which these may be the first."""
        if self._native.is_explain:
            return repr(Plan(self._native))
        if not self.columns:
            return "No rows"
        lines = self._native.head(most).write("table").splitlines()
        return "\n".join([*lines[:-1], f"({self._summary(most, rows)})"])

    def _html(self, rows: int) -> str:
        if self._native.is_explain:
            return Plan(self._native)._repr_html_()
        if not self.columns:
            return ""
        numeric = [name == NUMBER for name in self.types]
        cells = self._native.head(SHOWN_ROWS).cells()
        return _html.table([self.columns, self.types], cells, numeric) + _html.paragraphs(
            [self._summary(SHOWN_ROWS, rows)]
        )
