"""Arrow's columns for pandas and NumPy, in the dtypes that DuckDB gives."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

from sluice import _native
from sluice._errors import DataError
from sluice._frames import distinct_names

if TYPE_CHECKING:
    import numpy.typing
    import pandas
    import pyarrow

    Array: TypeAlias = numpy.typing.NDArray[Any]

_MICROS_IN_DAY = 86_400_000_000
_MOST_SPAN_DAYS = 100_000_000
_NOT_A_TIME = -(2**63)
_EXACT_IN_A_FLOAT = 2**53
_LAST_EXACT_POWER = 22


def _stored(column: pyarrow.ChunkedArray, dtype: Any) -> list[Array]:  # noqa: ANN401
    """Each chunk's own memory. What a NULL has there is arbitrary."""
    import numpy

    dtype = numpy.dtype(dtype)
    return [
        numpy.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in column.chunks
        if len(chunk) > 0
    ]


def _joined(pieces: list[Array], dtype: Any) -> Array:  # noqa: ANN401
    import numpy

    return numpy.concatenate(pieces, dtype=dtype) if pieces else numpy.empty(0, dtype)


def _bits(column: pyarrow.ChunkedArray, buffer: int) -> Array:
    import numpy

    def unpacked(chunk: pyarrow.Array) -> Array:
        packed = chunk.buffers()[buffer]
        if packed is None:
            return numpy.ones(len(chunk), numpy.uint8)
        end = chunk.offset + len(chunk)
        bits = numpy.unpackbits(numpy.frombuffer(packed, numpy.uint8), None, end, "little")
        return bits[chunk.offset :]

    return _joined([unpacked(chunk) for chunk in column.chunks], numpy.uint8).view(bool)


def _floats_of_decimals(column: pyarrow.ChunkedArray) -> Array:
    """The nearest floats, which PyArrow's cast does not always give."""
    import numpy

    scale = column.type.scale
    floats = numpy.empty(len(column))
    done = 0
    for words in _stored(column, [("low", "i8"), ("high", "i8")]):
        low, high, own = words["low"], words["high"], floats[done : done + len(words)]
        done += len(words)
        numpy.divide(low, 10.0**scale, out=own)
        # A quotient of two exact floats is rounded once. Python's integers do the rest.
        is_long = high != low >> 63
        if scale > 0:
            is_long |= (low > _EXACT_IN_A_FLOAT) | (low < -_EXACT_IN_A_FLOAT)
        for row in numpy.flatnonzero(is_long | (scale > _LAST_EXACT_POWER)):
            own[row] = (int(high[row]) * 2**64 + int(low[row]) % 2**64) / 10**scale
    return floats


def _times(name: str, column: pyarrow.ChunkedArray, nulls: Array | None) -> Array:
    import pyarrow

    is_date = pyarrow.types.is_date32(column.type)
    counts = _joined(_stored(column, "i4" if is_date else "i8"), "i8")
    if nulls is not None:
        counts[nulls] = 0
    most = (2**63 - 2) // (_MICROS_IN_DAY if is_date else 1)
    if len(counts) > 0 and (counts.max() > most or counts.min() < -most):
        raise DataError(
            f'column "{name}" holds an infinite or far time, which pandas and NumPy cannot; '
            "filter by isfinite, or cast it to VARCHAR"
        )
    if is_date:
        counts *= _MICROS_IN_DAY
    if nulls is not None:
        counts[nulls] = _NOT_A_TIME
    kind = "m" if pyarrow.types.is_duration(column.type) else "M"
    return counts.view(f"{kind}8[{'us' if is_date else column.type.unit}]")


def _spans(name: str, column: pyarrow.ChunkedArray, nulls: Array | None) -> Array:
    """Of months, days and nanoseconds. A month is 30 days, as in DuckDB."""
    layout = [("months", "i4"), ("days", "i4"), ("nanos", "i8")]
    parts = _joined(_stored(column, layout), layout)
    if nulls is not None:
        parts[nulls] = (0, 0, 0)
    days = parts["months"].astype("i8") * 30 + parts["days"]
    if (abs(days) > _MOST_SPAN_DAYS).any():
        raise DataError(f'column "{name}" holds an interval too long for pandas and NumPy')
    micros: Array = days * _MICROS_IN_DAY + parts["nanos"] // 1000
    if nulls is not None:
        micros[nulls] = _NOT_A_TIME
    return micros.view("m8[us]")


def _objects(name: str, column: pyarrow.ChunkedArray, sql_type: str) -> Array:
    import numpy
    import pyarrow

    values: list[Any] = []
    if pyarrow.types.is_list(column.type) or pyarrow.types.is_large_list(column.type):
        for chunk in column.chunks:
            items = _masked(name, pyarrow.chunked_array([chunk.values]), sql_type[:-2])
            values += [_unmasked(items[a:b]) for a, b in pairwise(chunk.offsets.to_pylist())]
    else:
        stream = pyarrow.table([column], [name]).__arrow_c_stream__()
        values = [value for (value,) in _native.RowReader(stream).take(None)]
    if sql_type == "UUID":
        from uuid import UUID

        values = [v and (UUID(v) if isinstance(v, str) else UUID(bytes=v)) for v in values]
    elif sql_type == "BLOB":
        values = [None if value is None else bytearray(value) for value in values]
    return numpy.fromiter(values, object, len(values))


def _values(name: str, column: pyarrow.ChunkedArray, sql_type: str) -> tuple[Array, Array | None]:
    """A new array, and which of its rows are NULL if any is."""
    import numpy
    from pyarrow import types

    kind = column.type
    nulls = None
    if column.null_count > 0:
        nulls = numpy.ones(len(column), bool) if types.is_null(kind) else ~_bits(column, 0)
    if types.is_integer(kind) or types.is_floating(kind):
        letter = "f" if types.is_floating(kind) else "i" if types.is_signed_integer(kind) else "u"
        dtype = f"{letter}{kind.byte_width}"
        return _joined(_stored(column, dtype), dtype), nulls
    if types.is_boolean(kind):
        return _bits(column, 1), nulls
    if types.is_decimal128(kind):
        return _floats_of_decimals(column), nulls
    if types.is_date32(kind) or types.is_timestamp(kind) or types.is_duration(kind):
        return _times(name, column, nulls), nulls
    if types.is_interval(kind):
        return _spans(name, column, nulls), nulls
    return _objects(name, column, sql_type), nulls


def _masked(name: str, column: pyarrow.ChunkedArray, sql_type: str) -> Array:
    import numpy

    values, nulls = _values(name, column, sql_type)
    return values if nulls is None else numpy.ma.MaskedArray(values, nulls)


def _unmasked(values: Any) -> Any:  # noqa: ANN401 - an array, masked or not.
    return values.data if hasattr(values, "mask") and not values.mask.any() else values


def _pandas_column(name: str, column: pyarrow.ChunkedArray, sql_type: str) -> Any:  # noqa: ANN401
    import numpy
    import pandas
    import pyarrow
    from pyarrow import types

    if types.is_dictionary(column.type):
        # Older PyArrow converts no unsigned indices.
        signed = pyarrow.dictionary(pyarrow.int32(), column.type.value_type, ordered=True)
        return column.cast(signed).to_pandas().array
    if types.is_string(column.type) and sql_type != "UUID":
        text = pandas.api.types.pandas_dtype("str")  # Before pandas 3, text is objects.
        if column.null_count < len(column) and hasattr(text, "__from_arrow__"):
            return text.__from_arrow__(column)
        return _values(name, column, sql_type)[0]
    values, nulls = _values(name, column, sql_type)
    if getattr(column.type, "tz", None):
        return pandas.array(values, copy=False).tz_localize(column.type.tz)
    if nulls is None or values.dtype.kind in "mM":
        return values
    if values.dtype.kind in "fO":
        values[nulls] = numpy.nan if values.dtype.kind == "f" else pandas.NA
        return values
    nullable = pandas.arrays.BooleanArray if values.dtype == bool else pandas.arrays.IntegerArray
    return nullable(values, nulls)


def arrays(table: pyarrow.Table, sql_types: Sequence[str]) -> dict[str, Array]:
    columns = zip(distinct_names(table.column_names), table.columns, sql_types, strict=True)
    return {column[0]: _masked(*column) for column in columns}


def data_frame(table: pyarrow.Table, sql_types: Sequence[str]) -> pandas.DataFrame:
    import pandas

    columns = zip(distinct_names(table.column_names), table.columns, sql_types, strict=True)
    return pandas.DataFrame({column[0]: _pandas_column(*column) for column in columns}, copy=False)
