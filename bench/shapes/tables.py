"""A shop's events, with a column of each type and spread of values, and three tables to join."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from bench.generate import in_parallel, random_table, scrambled

KINDS = ["view", "click", "search", "cart", "order", "review", "refund", "chat"]
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "jetty"]
DOMAINS = ["example.com", "example.org", "mail.example", "Post.Example", "example.net"]
START_MICROS = 1_672_531_200_000_000  # 2023-01-01
SPAN_MICROS = 3 * 365 * 86_400_000_000
CITIES = 1000

type Numbers = NDArray[np.int64]
type Columns = Mapping[str, object]


def products_for(rows: int) -> int:
    return max(min(rows // 100, 100_000), 1)


def accounts_for(rows: int) -> int:
    return max(rows // 10, 1)


def skewed(random: np.random.Generator, count: int, values: int) -> Numbers:
    """Each doubling of the value has an equal share of the rows."""
    return np.minimum((values + 1) ** random.random(count), values).astype(np.int64) - 1


def picked(words: list[str], numbers: Numbers) -> pyarrow.Array:
    return pyarrow.array(words).take(numbers % len(words))


def spelt(*parts: str | Numbers | pyarrow.Array) -> pyarrow.Array:
    texts = (p if isinstance(p, str) else pyarrow.array(p).cast(pyarrow.string()) for p in parts)
    return pc.binary_join_element_wise(*texts, "")


def cents(numbers: Numbers, precision: int) -> pyarrow.Array:
    words = np.stack([numbers, numbers >> 63], axis=1)
    kind = pyarrow.decimal128(precision, 2)
    return pyarrow.Array.from_buffers(kind, len(numbers), [None, pyarrow.py_buffer(words)])


def with_nulls(random: np.random.Generator, values: object, share: float) -> pyarrow.Array:
    array = pyarrow.array(values)
    return pc.if_else(random.random(len(array)) < share, None, array)


def events(rows: int) -> pyarrow.Table:
    def columns(random: np.random.Generator, first: int, count: int) -> Columns:
        ids = np.arange(first, first + count)
        # No two events have the same time, and the rows are not in its order.
        times = START_MICROS + random.integers(0, SPAN_MICROS // rows, count) * rows + ids
        fares = np.round(2.5 + random.lognormal(2.3, 0.8, count), 2)
        cities, pages = skewed(random, count, CITIES), skewed(random, count, rows // 20 + 1)
        people = scrambled(ids, 3) >> 4 & 0xFFFFFFFFFF
        return {
            "id": ids,
            "kind": picked(KINDS, skewed(random, count, len(KINDS))),
            "city": with_nulls(random, spelt(picked(WORDS, cities), " ", cities), 0.02),
            "url": spelt("https://shop.example/", picked(WORDS, pages), "/item-", pages, "?v=2"),
            "email": spelt(picked(WORDS, people), ".", people, "@", picked(DOMAINS, people >> 8)),
            "account": random.integers(0, accounts_for(rows), count),
            "product": skewed(random, count, products_for(rows)),
            "session": scrambled(random.integers(0, rows // 4 + 1, count), 1),
            "qty": random.integers(1, 51, count, dtype=np.int32),
            "delay": with_nulls(random, random.gamma(1.5, 30, count).astype(np.int32) - 30, 0.05),
            "bytes": random.lognormal(12, 2, count).astype(np.int64) + 1,
            "fare": fares,
            "tip": with_nulls(random, np.round(fares * 0.3 * random.random(count), 2), 0.1),
            "x": random.normal(0, 1, count),
            "y": random.normal(50, 20, count),
            "price": cents(random.integers(99, 500_000, count), 12),
            "rate": cents(random.integers(0, 31, count), 4),
            "ts": times.view("datetime64[us]"),
            "ended": (times + random.integers(0, 3 * 86_400_000_000, count)).view("datetime64[us]"),
            "due": (times // 86_400_000_000 + random.integers(0, 60, count)).view("datetime64[D]"),
            "paid": random.random(count) < 0.7,
        }

    return random_table(rows, columns, 2**18)


def product_columns(random: np.random.Generator, first: int, count: int) -> Columns:
    ids = np.arange(first, first + count)
    return {
        "product": ids,
        "category": spelt("aisle ", random.integers(0, 40, count)),
        "weight": random.lognormal(0, 1, count),
        "stock": random.integers(0, 500, count),
    }


def account_columns(random: np.random.Generator, first: int, count: int) -> Columns:
    return {
        "account": np.arange(first, first + count),
        "country": spelt("land ", skewed(random, count, 200)),
        "score": with_nulls(random, random.normal(600, 80, count), 0.1),
        "age": random.integers(18, 90, count),
    }


def visits(rows: int) -> pyarrow.Table:
    """Its key is wide and repeats, and some sessions have no visit."""

    def columns(random: np.random.Generator, _first: int, count: int) -> Columns:
        return {
            "session": scrambled(random.integers(0, rows // 3 + 1, count), 1),
            "channel": spelt("channel ", skewed(random, count, 12)),
            "cost": random.lognormal(0, 1, count),
            "clicks": random.integers(0, 20, count),
        }

    return random_table(rows // 4 + 1, columns)


def write_tables(rows: int, folder: Path) -> dict[str, Path]:
    """A folder of Parquet files for each table."""
    tables = {
        "events": events(rows),
        "products": random_table(products_for(rows), product_columns),
        "accounts": random_table(accounts_for(rows), account_columns),
        "visits": visits(rows),
    }
    files = []
    for name, table in tables.items():
        (folder / name).mkdir()
        for first in range(0, len(table), 2**20):
            files.append((table.slice(first, 2**20), folder / name / f"{first:012}.parquet"))
    in_parallel(lambda file: pq.write_table(*file, row_group_size=2**17), files)
    return {name: folder / name for name in tables}
