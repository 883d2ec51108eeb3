"""Python values as SQL parameters, typed as DuckDB types them."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Integral
from typing import TypeAlias

from sluice._errors import UnsupportedError
from sluice._lists import is_list, without_lists

Value: TypeAlias = bool | int | float | Decimal | str | date | datetime | timedelta | None
Parameters: TypeAlias = Sequence[Value | Sequence[Value]] | Mapping[str, Value | Sequence[Value]]
Encoded: TypeAlias = list[tuple[str, str, str | None]]

_INTEGER_TYPES = (
    ("INTEGER", range(-(2**31), 2**31)),
    ("BIGINT", range(-(2**63), 2**63)),
    ("UBIGINT", range(2**64)),
    ("HUGEINT", range(-(2**127), 2**127)),
)
_MOST_DECIMAL_DIGITS = 38


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def request_of(text: str, params: Parameters | None) -> tuple[str, Encoded]:
    """The statements and their parameters, as the engine takes them."""
    if params is None:
        return text, []
    if isinstance(params, str | bytes) or not isinstance(params, Sequence | Mapping):
        raise TypeError(f"params must be a list or a dict, not {type(params).__name__}")
    if any(map(is_list, params.values() if isinstance(params, Mapping) else params)):
        text, params = without_lists(text, params)
    return text, encode(params)


def encode(params: Parameters) -> Encoded:
    """Gives each parameter's name, its SQL type, and text that casts to its value."""
    if isinstance(params, Mapping):
        return [(name, *_typed_text(value)) for name, value in params.items()]
    return [("", *_typed_text(value)) for value in params]


def _typed_text(value: object) -> tuple[str, str | None]:
    match value:
        case None:
            return "NULL", None
        case bool():
            return "BOOLEAN", str(value)
        case str():
            return "VARCHAR", value
        case float():
            return "DOUBLE", repr(float(value))
        case int() | Integral() if type(value).__name__ != "timedelta64":
            return _integer(int(value))
        case Decimal():
            return _decimal(value)
        case datetime():
            return _timestamp(value)
        case date():
            return "DATE", value.isoformat()
        case timedelta():
            return "INTERVAL", f"{value // timedelta(microseconds=1)} us"
    if type(value).__module__ == "numpy" and (scalar := _numpy_scalar(value)):
        return scalar
    raise UnsupportedError(f"a parameter of type {type(value).__name__} is not supported")


def _numpy_scalar(value: object) -> tuple[str, str | None] | None:
    import numpy

    if isinstance(value, numpy.datetime64):
        if numpy.isnat(value):
            return "TIMESTAMP", None
        unit = numpy.datetime_data(value.dtype)[0]
        if unit == "ns":
            return "TIMESTAMP_NS", str(value)
        # Python has neither the finer units nor the years past 9999, and NumPy then gives an int.
        return _typed_text(value.item()) if isinstance(value.item(), date) else None
    if isinstance(value, numpy.float32):
        return "FLOAT", repr(float(value))
    return _typed_text(value.item()) if isinstance(value, numpy.bool_ | numpy.float16) else None


def _integer(value: int) -> tuple[str, str]:
    for name, values in _INTEGER_TYPES:
        if value in values:
            return name, str(value)
    raise UnsupportedError("an integer parameter does not fit HUGEINT; pass a float")


def _decimal(value: Decimal) -> tuple[str, str]:
    _, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        return "FLOAT", repr(float(value))
    scale = max(-exponent, 0)
    precision = scale + 1 if scale > len(digits) else len(digits) + max(exponent, 0)
    if precision > _MOST_DECIMAL_DIGITS:
        return "DOUBLE", repr(float(value))
    return f"DECIMAL({precision},{scale})", f"{value:f}"


def _timestamp(value: datetime) -> tuple[str, str | None]:
    if value.tzinfo is not None:
        return "TIMESTAMPTZ", value.isoformat(" ")
    if value != value:  # That is pandas' NaT.
        return "TIMESTAMP", None
    return "TIMESTAMP_NS" if getattr(value, "nanosecond", 0) else "TIMESTAMP", value.isoformat(" ")
