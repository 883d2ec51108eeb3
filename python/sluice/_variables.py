"""The caller's variables as tables. The compiled module asks for each name that is no table's."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import FrameType
from typing import TYPE_CHECKING, Any

from sluice import _frames
from sluice._errors import DataError
from sluice._files import Files
from sluice._relation import operands
from sluice._result import Result

if TYPE_CHECKING:
    import pyarrow

_arrow_types: dict[object, pyarrow.DataType] = {}


def _starts_with_text(values: Any) -> bool:  # noqa: ANN401 - a Series or an Index.
    return any(isinstance(each, str) for each in values.to_numpy()[:100])


class LazyColumns:
    """A pandas DataFrame, whose columns become Arrow's only when a query reads them."""

    def __init__(self, frame: Any) -> None:  # noqa: ANN401 - pandas has no types.
        self._frame = frame
        self._names = [str(name) for name in frame.columns]
        self._converted: dict[int, pyarrow.Array] = {}
        self.rows = len(frame)
        self.unsupported: dict[int, str] = {}
        self._fields = [
            _frames.field_of(self._names[place], self._type_of(place, dtype), dtype)
            for place, dtype in enumerate(frame.dtypes)
        ]

    def _type_of(self, place: int, dtype: Any) -> pyarrow.DataType:  # noqa: ANN401
        import pyarrow

        # Only the values of these two tell their type.
        if dtype.kind != "O" or dtype.name not in ("object", "category"):
            if dtype in _arrow_types:
                return _arrow_types[dtype]
            values = self._frame.iloc[:0, place]
        else:
            values = self._frame.iloc[:, place]
            if dtype.name == "object" and _starts_with_text(values):
                return pyarrow.string()
        try:
            array = _frames.array_of(self._names[place], values)
        except DataError:
            self.unsupported[place] = f"pandas' {dtype}" + " of mixed values" * (dtype == "object")
            return pyarrow.null()
        if dtype.name in ("object", "category"):
            self._converted[place] = array
        else:
            _arrow_types[dtype] = array.type
        return array.type

    def _column(self, place: int) -> pyarrow.Array:
        if place not in self._converted:
            name = self._names[place]
            array = _frames.array_of(name, self._frame.iloc[:, place])
            if array.type != self._fields[place].type:
                raise DataError(f'column "{name}": it mixes text with other values')
            self._converted[place] = array
        return self._converted[place]

    def schema(self) -> object:
        """A stream without rows."""
        import pyarrow

        schema = pyarrow.schema(self._fields)
        return pyarrow.Table.from_batches([], schema).__arrow_c_stream__()

    def columns(self, places: Sequence[int]) -> object:
        import pyarrow

        schema = pyarrow.schema([self._fields[place] for place in places])
        arrays = [self._column(place) for place in places]
        return pyarrow.Table.from_arrays(arrays, schema=schema).__arrow_c_stream__()


def _value_named(name: str) -> object:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__package__") == "sluice":
        frame = frame.f_back
    if frame is None:
        return None
    own = frame.f_locals
    return own[name] if name in own else frame.f_globals.get(name)


def find(name: str, sees_caller: bool) -> object:
    """A native result, a reader's query, `LazyColumns`, an Arrow stream, or None."""
    value: Any = (operands.get() or {}).get(name)
    if value is None and sees_caller:
        value = _value_named(name)
    if isinstance(value, Result):
        return value._native if value.columns else None
    if isinstance(value, Files):
        return value._request()
    if _frames.is_of(value, "pandas", "DataFrame"):
        return LazyColumns(value)
    if _frames.is_of(value, "polars", "LazyFrame"):
        value = value.collect()
    elif _frames.is_of(value, "pyarrow.dataset", "Dataset", "Scanner"):
        value = value.to_table()
    is_arrays = (
        isinstance(value, dict)
        and len(value) > 0
        and all(_frames.is_of(each, "numpy", "ndarray") for each in value.values())
    )
    if is_arrays or hasattr(type(value), "__arrow_c_stream__"):
        return _frames.stream_of(value)
    return None
