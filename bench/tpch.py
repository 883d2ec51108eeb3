"""TPC-H's queries 1 and 6, on the columns of `lineitem` that they read."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import partial

import numpy as np
import polars as pl
import pyarrow
from numpy.typing import NDArray

from bench.generate import random_table, text
from bench.workload import Order, Question, Workload

SIZES = [60_000_000]
ROWS_FOR_EACH_PART = 30
MOST_LINES_OF_AN_ORDER = 7
FIRST_ORDER, LAST_ORDER, TODAY = (
    (day - date(1970, 1, 1)).days for day in (date(1992, 1, 1), date(1998, 8, 2), date(1995, 6, 17))
)

quantity, price, discount, tax, shipped = (
    pl.col(f"l_{name}") for name in ("quantity", "extendedprice", "discount", "tax", "shipdate")
)


def product(left: pl.Expr, right: pl.Expr, scale: int) -> pl.Expr:
    """Polars rounds a product to its operands' larger scale, so exactness needs a wider one."""
    return left * right.cast(pl.Decimal(38, scale))


discounted = product(price, 1 - discount, 4)

QUESTIONS = [
    Question(
        "q1 pricing summary",
        "select l_returnflag, l_linestatus, sum(l_quantity) as quantity, "
        "sum(l_extendedprice) as price, sum(l_extendedprice * (1 - l_discount)) as discounted, "
        "sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) as charged, "
        "avg(l_quantity) as mean_quantity, avg(l_extendedprice) as mean_price, "
        "avg(l_discount) as mean_discount, count(*) as n "
        "from t where l_shipdate <= date '1998-09-02' group by l_returnflag, l_linestatus",
        lambda t: (
            t.filter(shipped <= date(1998, 9, 2))
            .group_by("l_returnflag", "l_linestatus")
            .agg(
                quantity=quantity.sum(),
                price=price.sum(),
                discounted=discounted.sum(),
                charged=product(discounted, 1 + tax, 6).sum(),
                mean_quantity=quantity.mean(),
                mean_price=price.mean(),
                mean_discount=discount.mean(),
                n=pl.len(),
            )
        ),
        Order(("l_returnflag", "l_linestatus")),
    ),
    Question(
        "q6 revenue change",
        "select sum(l_extendedprice * l_discount) as revenue from t "
        "where l_shipdate >= date '1994-01-01' and l_shipdate < date '1995-01-01' "
        "and l_discount between 0.05 and 0.07 and l_quantity < 24",
        lambda t: t.filter(
            shipped.is_between(date(1994, 1, 1), date(1995, 1, 1), closed="left"),
            discount.is_between(Decimal("0.05"), Decimal("0.07")),
            quantity < 24,
        ).select(product(price, discount, 4).sum()),
    ),
]


def money(cents: NDArray[np.int64]) -> pyarrow.Array:
    words = np.zeros((len(cents), 2), np.int64)
    words[:, 0] = cents
    buffers = [None, pyarrow.py_buffer(words)]
    return pyarrow.Array.from_buffers(pyarrow.decimal128(15, 2), len(cents), buffers)


def generate(rows: int) -> pyarrow.Table:
    flags, statuses = pyarrow.array(["A", "N", "R"]), pyarrow.array(["F", "O"])

    def columns(random: np.random.Generator, _first: int, count: int) -> dict[str, pyarrow.Array]:
        lines = random.integers(1, MOST_LINES_OF_AN_ORDER + 1, count)
        ordered = random.integers(FIRST_ORDER, LAST_ORDER + 1, count).repeat(lines)[:count]
        ship_day = ordered + random.integers(1, 122, count)
        is_received = ship_day + random.integers(1, 31, count) <= TODAY
        flag = np.where(is_received, 2 * random.integers(2, size=count), 1)
        part = random.integers(1, rows // ROWS_FOR_EACH_PART + 2, count)
        retail_cents = 90_000 + part // 10 % 20_001 + 100 * (part % 1000)
        units = random.integers(1, 51, count)
        return {
            "l_quantity": money(100 * units),
            "l_extendedprice": money(units * retail_cents),
            "l_discount": money(random.integers(11, size=count)),
            "l_tax": money(random.integers(9, size=count)),
            "l_returnflag": text(flag.astype(np.int32), flags),
            "l_linestatus": text((ship_day > TODAY).astype(np.int32), statuses),
            "l_shipdate": pyarrow.array(ship_day.astype(np.int32), pyarrow.date32()),
        }

    return random_table(rows, columns)


def workloads(sizes: list[int] | None) -> Iterator[Workload]:
    for rows in sizes or SIZES:
        yield Workload("tpch", "lineitem", rows, partial(generate, rows), QUESTIONS)
