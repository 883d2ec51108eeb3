from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sluice import _frames, _html, _native
from sluice._plan import Plan

if TYPE_CHECKING:
    import numpy.typing
    import pandas
    import polars
    import pyarrow

_SHOWN_ROWS = 20
_NOT_NUMBERS = ("VARCHAR", "BOOLEAN", "DATE", "TIMESTAMP", "INTERVAL")


class Result:
    """A statement's rows. They stay valid after the connection is gone."""

    __slots__ = ("_native",)

    def __init__(self, native: _native.Result) -> None:
        self._native = native

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._native.column_names

    @property
    def types(self) -> list[str]:
        """Their SQL types, such as "DECIMAL(9,2)"."""
        return self._native.column_types

    @property
    def num_rows(self) -> int:
        return self._native.row_count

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

    def _summary(self) -> str:
        rows = self.num_rows
        shown = f"the first {_SHOWN_ROWS} of " if rows > _SHOWN_ROWS else ""
        noun = "row" if rows == 1 else "rows"
        return f"{shown}{rows:,} {noun}, {self.elapsed_ms:.3g} ms on {self.backend}"

    def __repr__(self) -> str:
        if self._native.is_explain:
            return repr(Plan(self._native))
        if not self.columns:
            return "No rows"
        lines = self._native.head(_SHOWN_ROWS).write("table").splitlines()
        return "\n".join([*lines[:-1], f"({self._summary()})"])

    def _repr_html_(self) -> str:
        if self._native.is_explain:
            return Plan(self._native)._repr_html_()
        if not self.columns:
            return ""
        numeric = [not name.startswith(_NOT_NUMBERS) for name in self.types]
        cells = self._native.head(_SHOWN_ROWS).cells()
        return _html.table([self.columns, self.types], cells, numeric) + _html.paragraphs(
            [self._summary()]
        )
