"""Other libraries' data, in and out. Each library is imported only by a call that needs it."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from sluice._errors import DataError

if TYPE_CHECKING:
    import numpy.typing
    import pandas
    import pyarrow


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Data: TypeAlias = "ArrowStream | Mapping[str, Any] | numpy.typing.NDArray[Any]"


def _plain_array(values: numpy.typing.NDArray[Any]) -> numpy.typing.NDArray[Any]:
    """PyArrow refuses a foreign byte order, and misreads units such as 10s and text with a NUL."""
    import numpy

    if values.dtype.kind == "U":
        return values.astype(object)
    if values.dtype.kind == "M":
        unit = numpy.datetime_data(values.dtype)[0]
        unit = {"Y": "D", "M": "D", "W": "D", "h": "s", "m": "s"}.get(unit, unit)
        return values.astype(f"datetime64[{unit}]", copy=False)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _array_of_objects(values: Iterable[object]) -> pyarrow.Array:
    """PyArrow takes the type of time from the first value, and cuts the others to fit."""
    import pyarrow

    plain = [None if type(each).__name__ in ("NaTType", "NAType") else each for each in values]
    times = [each for each in plain if isinstance(each, date)]
    if times and len(times) + sum(each is None for each in plain) != len(plain):
        raise ValueError("it mixes dates with other values")
    if not any(isinstance(each, datetime) for each in times):
        return pyarrow.array(plain)
    if len({getattr(each, "tzinfo", None) is None for each in times}) > 1:
        raise ValueError("it mixes times that have a time zone with times that have none")
    plain = [datetime.combine(each, time()) if type(each) is date else each for each in plain]
    array = pyarrow.array(plain)
    if any(getattr(each, "nanosecond", 0) for each in plain):
        return pyarrow.array(plain, pyarrow.timestamp("ns", array.type.tz))
    return array


def is_of(data: object, library: str, *kinds: str) -> bool:
    """It imports nothing: if the library is not loaded, there are no objects of its classes."""
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, kind) for kind in kinds))


def _array_of_marked(values: numpy.typing.NDArray[Any]) -> pyarrow.Array:
    """Of floats or times, with NaN and NaT as NULL. PyArrow's own search for them is far slower."""
    import numpy
    import pyarrow

    words = numpy.ascontiguousarray(values).view(f"i{values.itemsize}")
    is_valid = words != -(2**63) if values.dtype.kind == "M" else values == values
    validity = (
        None if is_valid.all() else pyarrow.py_buffer(numpy.packbits(is_valid, None, "little"))
    )
    kind = pyarrow.from_numpy_dtype(values.dtype)
    return pyarrow.Array.from_buffers(kind, len(values), [validity, pyarrow.py_buffer(words)])


def _array_of_pandas(values: Any) -> pyarrow.Array:  # noqa: ANN401 - a Series or an Index.
    import numpy
    import pyarrow

    if (
        isinstance(values.dtype, numpy.dtype)
        and values.dtype.kind in "fM"
        and values.dtype.isnative
        and values.dtype.itemsize <= 8
    ):
        return _array_of_marked(values.to_numpy())
    array = pyarrow.array(values, from_pandas=True)
    if values.dtype.name == "category" and values.dtype.categories.dtype == object:
        is_temporal = pyarrow.types.is_temporal(array.type.value_type)
    else:
        is_temporal = values.dtype == object and pyarrow.types.is_temporal(array.type)
    if is_temporal:
        pairs = zip(values, values.isna(), strict=True)
        return _array_of_objects(None if is_missing else each for each, is_missing in pairs)
    return array


def array_of(name: object, values: Any) -> pyarrow.Array:  # noqa: ANN401 - PyArrow decides.
    import pyarrow

    if not isinstance(name, str):
        raise TypeError(f"a column's name must be a str, not {type(name).__name__}")
    if isinstance(values, str | bytes | Mapping | Set) or not hasattr(values, "__len__"):
        raise TypeError(f'column "{name}" must be an array or a list, not {type(values).__name__}')
    try:
        if is_of(values, "pandas", "Series", "Index"):
            return _array_of_pandas(values)
        if hasattr(values, "__arrow_c_stream__"):
            return pyarrow.chunked_array(values)
        if type(values).__module__.startswith("numpy"):
            values = _plain_array(values)
            values = values.tolist() if values.dtype.kind == "O" else values
        return _array_of_objects(values) if isinstance(values, Sequence) else pyarrow.array(values)
    except (pyarrow.ArrowException, OverflowError, TypeError, ValueError) as error:
        raise DataError(f'column "{name}": {error}') from None


def field_of(name: str, kind: pyarrow.DataType, dtype: object) -> pyarrow.Field:
    """An ordered Categorical of text becomes an ENUM, unless text sorts the same way."""
    import pyarrow

    labels = list(getattr(dtype, "categories", [])) if getattr(dtype, "ordered", False) else []
    is_text = all(isinstance(label, str) and "\0" not in label for label in labels)
    if not is_text or labels == sorted(labels):
        return pyarrow.field(name, kind)
    return pyarrow.field(name, kind, metadata={"sluice:labels": "\0".join([*labels, ""])})


def table_of_frame(frame: Any) -> pyarrow.Table:  # noqa: ANN401 - a pandas DataFrame.
    """Its columns, and then its index, but for unnamed integers: those are old row numbers."""
    columns = [(str(name), values) for name, values in frame.items()]
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and (values.dtype.kind in "iu" or values.empty):
            continue
        is_free = name is not None and all(str(name) != taken for taken, _ in columns)
        columns.append((str(name) if is_free else f"__index_level_{level}__", values))
    return _table_of_arrays([array_of(name, values) for name, values in columns], columns)


def _table_of_arrays(
    arrays: Sequence[pyarrow.Array], sources: Iterable[tuple[str, object]]
) -> pyarrow.Table:
    import pyarrow

    fields = [
        field_of(name, array.type, getattr(values, "dtype", None))
        for array, (name, values) in zip(arrays, sources, strict=True)
    ]
    return pyarrow.table(arrays, schema=pyarrow.schema(fields))


def _table_of(columns: Mapping[str, Any]) -> pyarrow.Table:
    arrays = {name: array_of(name, values) for name, values in columns.items()}
    first = next(iter(arrays), None)
    if first is None:
        raise DataError("a table needs at least one column")
    for name, array in arrays.items():
        if len(array) != len(arrays[first]):
            raise DataError(
                f'column "{name}" has {len(array)} rows, and "{first}" has {len(arrays[first])}'
            )
    return _table_of_arrays(list(arrays.values()), columns.items())


def without_unnamed_index(data: Any) -> Any:  # noqa: ANN401 - any `Data`.
    """For rows that join a table, whose columns all have names."""
    has_one = is_of(data, "pandas", "DataFrame") and all(name is None for name in data.index.names)
    return data.reset_index(drop=True) if has_one else data


def stream_of(data: Any) -> object:  # noqa: ANN401 - any `Data`, and anything else is refused.
    """A PyCapsule that holds an Arrow stream."""
    if is_of(data, "pandas", "DataFrame"):
        data = table_of_frame(data)
    elif is_of(data, "polars", "LazyFrame"):
        data = data.collect()
    elif not hasattr(data, "__arrow_c_stream__"):
        if names := getattr(getattr(data, "dtype", None), "names", None):
            data = {name: data[name] for name in names}
        if not isinstance(data, Mapping):
            raise TypeError(
                "data must be a path, a dict of columns, a structured array or have "
                f"__arrow_c_stream__, and {type(data).__name__} does not"
            )
        data = _table_of(data)
    return data.__arrow_c_stream__()


def with_plain_integers(table: pyarrow.Table, types: Sequence[str]) -> pyarrow.Table:
    """A sum of integers is a HUGEINT, a decimal to Arrow, but it nearly always fits 64 bits."""
    import pyarrow

    for index, name in enumerate(types):
        if name == "HUGEINT":
            with contextlib.suppress(pyarrow.ArrowInvalid):
                narrow = table.column(index).cast(pyarrow.int64())
                table = table.set_column(index, table.column_names[index], narrow)
    return table


def refuse_infinite_times(table: pyarrow.Table) -> pyarrow.Table:
    """NumPy has none, and would show each as a day in some far year."""
    import pyarrow
    import pyarrow.compute

    for name, column in zip(table.column_names, table.columns, strict=True):
        is_date = pyarrow.types.is_date32(column.type)
        if not is_date and not pyarrow.types.is_timestamp(column.type):
            continue
        ends = pyarrow.compute.min_max(column.cast("int32" if is_date else "int64")).as_py()
        if any(abs(end or 0) == 2 ** (31 if is_date else 63) - 1 for end in ends.values()):
            raise DataError(
                f'column "{name}" holds an infinite time, which pandas and NumPy cannot; '
                "filter by isfinite, or cast it to VARCHAR"
            )
    return table


def to_pandas(table: pyarrow.Table) -> pandas.DataFrame:
    """Integers and booleans with NULLs get nullable types, since floats would round them."""
    import pandas
    import pyarrow

    def convert(column: pyarrow.ChunkedArray) -> Any:  # noqa: ANN401 - PyArrow has no types.
        nullable = None
        if column.null_count and pyarrow.types.is_boolean(column.type):
            nullable = pandas.BooleanDtype()
        elif column.null_count and pyarrow.types.is_integer(column.type):
            nullable = pandas.api.types.pandas_dtype(
                str(column.type).replace("int", "Int").replace("uI", "UI")
            )
        return column.to_pandas(date_as_object=False, types_mapper=lambda _: nullable)

    frame = pandas.DataFrame(dict(enumerate(map(convert, table.columns))), copy=True)
    frame.columns = pandas.Index(table.column_names)
    return frame


def to_numpy(column: pyarrow.ChunkedArray) -> numpy.typing.NDArray[Any]:
    import numpy
    import pyarrow

    if column.null_count == 0:
        return numpy.require(column.to_numpy(), requirements="W")
    mask = column.is_null().to_numpy()
    if pyarrow.types.is_integer(column.type) or pyarrow.types.is_boolean(column.type):
        column = column.fill_null(pyarrow.scalar(0).cast(column.type))
    return numpy.ma.MaskedArray(column.to_numpy(), mask, copy=True)


def distinct_names(names: Sequence[str]) -> list[str]:
    """A repeat of `a` becomes `a_1`."""
    taken = set(names)
    seen: dict[str, None] = {}
    for name in names:
        own, number = name, 0
        while own in seen or (number > 0 and own in taken):
            number += 1
            own = f"{name}_{number}"
        seen[own] = None
    return list(seen)
