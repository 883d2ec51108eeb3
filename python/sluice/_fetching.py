"""DuckDB's ways to take rows, which results, files and connections share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, TypeAlias

from sluice import _duckdb_types, _frames, _native

if TYPE_CHECKING:
    import numpy.typing
    import pandas
    import polars
    import pyarrow

    from sluice._result import Result

Row: TypeAlias = tuple[Any, ...]
Description: TypeAlias = list[tuple[str, str, None, None, None, None, None]]


def description_of(names: list[str], types: list[str]) -> Description | None:
    return [
        (*column, None, None, None, None, None) for column in zip(names, types, strict=True)
    ] or None


class Fetching(ABC):
    __slots__ = ("_reader",)

    def __init__(self) -> None:
        self._reader: _native.RowReader | None = None

    @abstractmethod
    def _result(self) -> Result: ...

    def _take(self, count: int | None) -> list[Row]:
        if count is not None and count < 0:
            raise ValueError(f"size must not be negative, and is {count}")
        reader = self._reader = self._reader or _native.RowReader(self._result()._native)
        return reader.take(count)

    def fetchone(self) -> Row | None:
        """The next row, or None after the last."""
        rows = self._take(1)
        return rows[0] if rows else None

    def fetchmany(self, size: int = 1) -> list[Row]:
        """The next rows: so many, or those that are left."""
        return self._take(size)

    def fetchall(self) -> list[Row]:
        """The rows that are left. The next fetch starts at the first again."""
        rows = self._take(None)
        self._reader = None
        return rows

    def df(self) -> pandas.DataFrame:
        """Every row, in DuckDB's dtypes: decimals and sums of integers are floats."""
        result = self._result()
        return _duckdb_types.data_frame(result.to_arrow(), result.types)

    def fetchnumpy(self) -> dict[str, numpy.typing.NDArray[Any]]:
        """An array for each column, in DuckDB's dtypes. One with NULLs is a masked array."""
        result = self._result()
        return _duckdb_types.arrays(result.to_arrow(), result.types)

    def pl(self) -> polars.DataFrame:
        """Every row, in DuckDB's types for Polars."""
        import polars

        result = self._result()
        names = _frames.distinct_names(result.columns)
        if not names:
            return polars.DataFrame()
        if names == result.columns:
            return polars.DataFrame(result)
        return polars.DataFrame(result.to_arrow().rename_columns(names))

    def to_arrow_table(self) -> pyarrow.Table:
        """Every row, as a PyArrow table."""
        return self._result().to_arrow()

    def arrow(self, batch_size: int | None = None) -> pyarrow.RecordBatchReader:
        """Every row, in batches of at most that size. `read_all` makes a table of them."""
        import pyarrow

        if batch_size is None:
            return pyarrow.RecordBatchReader.from_stream(self._result())
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        return self.to_arrow_table().to_reader(batch_size)

    fetchdf = fetch_df = to_df = df
    fetch_arrow_table = to_arrow_table
    to_arrow_reader = fetch_record_batch = arrow
