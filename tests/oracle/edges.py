"""A table of every type's edge values, and a row-by-row comparison over it."""

import itertools
import math
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import rows_of


def integers(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return pa.array([low, low // 3, max(low, -1), 0, 1, 7, 25, high // 3, high], dtype)


def decimals(precision, scale):
    largest = 10**precision - 1
    unscaled = [-largest, -largest // 7, -25, 0, 5, 10**scale, 995, largest // 3, largest]
    return pa.array([Decimal(f"{n}e-{scale}") for n in unscaled], pa.decimal128(precision, scale))


REALS = [-math.inf, -2.5, -0.0, 0.1, 1.005, 3.5, 123456.789, 9.3e18, math.nan]
MOMENTS = ["0001-01-01", "1677-01-01", "1900-02-28 23:59:59.999999", "1969-12-31 23:59:59.5"]
MOMENTS += ["1970-01-01", "2000-02-29 12:34:56.789", "2021-01-03", "2024-12-30", "9999-12-31"]
EDGES = {
    **{f"i{bits}": integers(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": integers(f"uint{bits}") for bits in (8, 16, 32, 64)},
    "f32": pa.array(REALS, pa.float32()),
    "f64": pa.array(REALS, pa.float64()),
    **{f"d{p}": decimals(p, s) for p, s in [(4, 1), (9, 2), (18, 3), (25, 20), (38, 10)]},
    "flag": pa.array([False, True, True] * 3),
    "s": pa.array(["", "1", " -2.5", "1e2", "true", "300", "2000-02-29", "1970-01-01 1:2:3", "é"]),
    # No INTEGER takes one of these to the days that DuckDB keeps for its infinite dates.
    "dt": pa.array(
        [
            date.fromisoformat(m[:10].replace("1970", "1972").replace("1969", "1968"))
            for m in MOMENTS
        ]
    ),
    "ts": pa.array([datetime.fromisoformat(moment) for moment in MOMENTS]),
    "ns": pa.array([-(2**62), -1999, -1, 0, 1, 1999, 10**9, 10**18 + 1, 2**62], pa.timestamp("ns")),
}
ROWS = 100
LITERALS = ["1", "300", "-1", "3000000000", "1.5", "null"]


def operands(side):
    return [f"{side}_{name}" for name in EDGES] + [f"{side}_d38::hugeint", *LITERALS]


def is_moment(operand):
    return operand[2:] in ("dt", "ts", "ns")


def load_edges(backend, edges=EDGES):
    """`t` pairs each edge value and NULL, in the columns a_*, with each in the columns b_*."""
    picks = zip(
        "ab", zip(*itertools.product([*range(9), None], repeat=2), strict=True), strict=True
    )
    columns = {
        f"{side}_{name}": edges[name].take(list(rows)) for side, rows in picks for name in edges
    }
    table = pa.table({"id": range(ROWS), **columns})
    db, duck = sluice.connect(backend), reference.connect()
    db.register("t", table)
    reference.load(duck, "t", table)
    return db, duck


def passing_rows(duck, expr, first=0, end=ROWS):
    """The id and the text of each row that does not fail in DuckDB."""
    # TRY is the quick way, but around a conditional it corrupts DuckDB's memory.
    if not any(
        name in expr
        for name in ("coalesce", "nullif", "if(", "split_part", "round_even", "roundbankers")
    ):
        sql = f"select id, try({expr})::varchar from t where try(({expr}) is null) is not null"
        return duck.execute(sql).fetchall()
    try:
        sql = f"select id, ({expr})::varchar from t where id >= {first} and id < {end}"
        return duck.execute(sql).fetchall()
    except reference.DATA_ERRORS:
        if end - first == 1:
            return []
    middle = (first + end) // 2
    return passing_rows(duck, expr, first, middle) + passing_rows(duck, expr, middle, end)


def check_values(db, duck, expr, shape="select id, ({expr})::varchar from t where {where}"):
    # DuckDB shows the sign of a NaN, which depends on the processor.
    def unsigned(rows):
        return [(row, "nan" if text == "-nan" else text) for row, text in rows]

    expected = passing_rows(duck, expr)
    failing = set(range(ROWS)) - {row for row, _ in expected}
    sql = shape.format(expr=expr, where="id in ({})")
    passing = ", ".join(["-1", *(str(row) for row, _ in expected)])
    assert unsigned(rows_of(db, sql.format(passing))) == unsigned(expected)
    for row in failing:
        with pytest.raises(sluice.DataError):
            db.sql(sql.format(row))
