"""The eight tables. A chunk's rows depend only on the scale, the seed and its place."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

import duckdb
import numpy as np
import pyarrow
from numpy.random import Generator

from bench.generate import in_chunks, text
from bench.tpch import strings, words
from bench.tpch.strings import Integers

type Columns = dict[str, object]
type MakeChunk = Callable[[Generator, Integers], dict[str, Columns]]

KEYS_AT_ONCE = 2**16
SUPPLIERS_OF_A_PART = 4
MOST_LINES_OF_AN_ORDER = 7
# About 300 MB, which is the specification's size. Scales below 10 take their share of it.
MOST_SENTENCES = 5_000_000
FIRST_ORDER, LAST_ORDER, TODAY = (
    (day - date(1970, 1, 1)).days for day in (date(1992, 1, 1), date(1998, 8, 2), date(1995, 6, 17))
)


def money(cents: Integers) -> pyarrow.Array:
    halves = pyarrow.py_buffer(np.column_stack([cents, cents >> 63]))
    return pyarrow.Array.from_buffers(pyarrow.decimal128(15, 2), len(cents), [None, halves])


def dates(days: Integers) -> pyarrow.Array:
    return pyarrow.array(days.astype(np.int32), pyarrow.date32())


def coded(indices: Integers, values: list[str]) -> pyarrow.Array:
    return text(indices.astype(np.int16), pyarrow.array(values))


def any_of(random: Generator, values: list[str], count: int) -> pyarrow.Array:
    return coded(random.integers(len(values), size=count), values)


def retail_cents(part: Integers) -> Integers:
    return 90_000 + part // 10 % 20_001 + 100 * (part % 1000)


def prefixed(prefix: str, columns: Columns) -> Columns:
    return {f"{prefix}_{name}": column for name, column in columns.items()}


def company(random: Generator, title: str, keys: Integers) -> Columns:
    """The columns that suppliers and customers share."""
    nations = random.integers(len(words.NATIONS), size=len(keys))
    return {
        "name": strings.numbered(title, keys),
        "address": strings.addresses(random, len(keys)),
        "nationkey": nations.astype(np.int32),
        "phone": strings.phones(random, nations),
        "acctbal": money(random.integers(-99_999, 1_000_000, len(keys))),
    }


def with_review(random: Generator, comment: str, verdict: str) -> str:
    """Writes "Customer", and later the verdict, over parts of the comment."""
    spare = len(comment) - len("Customer ") - len(verdict)
    start, end = sorted(random.integers(spare + 1, size=2))
    return f"{comment[:start]}Customer {comment[start:end]}{verdict}{comment[end:spare]}"


class Warehouse:
    """Each public method but `tables` makes the rows of some keys, for one table or two."""

    def __init__(self, scale: float, seed: int) -> None:
        def scaled(count: int) -> int:
            return max(round(scale * count), SUPPLIERS_OF_A_PART)

        self.seed = seed
        self.suppliers, self.parts = scaled(10_000), scaled(200_000)
        self.customers, self.orders = scaled(150_000), scaled(1_500_000)
        self.clerks = scaled(1000)
        self.prose = strings.prose(min(scaled(MOST_SENTENCES // 10) + 1000, MOST_SENTENCES), seed)
        reviews = max(round(5 * scale), 1)
        reviewed = np.random.default_rng(seed).choice(self.suppliers, 2 * reviews, replace=False)
        self.verdicts = dict(zip(reviewed + 1, ["Complaints", "Recommends"] * reviews, strict=True))

    def tables(self) -> Iterator[tuple[str, pyarrow.Table]]:
        makers: list[tuple[MakeChunk, int]] = [
            (self.region, len(words.REGIONS)),
            (self.nation, len(words.NATIONS)),
            (self.supplier, self.suppliers),
            (self.customer, self.customers),
            (self.part, self.parts),
            (self.partsupp, self.parts),
            (self.orders_and_lineitem, self.orders),
        ]
        for stream, (make, keys) in enumerate(makers, 1):
            yield from self._whole(make, keys, stream).items()

    def _whole(self, make: MakeChunk, keys: int, stream: int) -> dict[str, pyarrow.Table]:
        def chunk(first: int, count: int) -> dict[str, pyarrow.Table]:
            random = np.random.default_rng([self.seed, first, stream])
            made = make(random, np.arange(first + 1, first + count + 1))
            return {name: pyarrow.table(columns) for name, columns in made.items()}

        chunks = in_chunks(keys, chunk, KEYS_AT_ONCE)
        return {name: pyarrow.concat_tables(each[name] for each in chunks) for name in chunks[0]}

    def _supplier_of(self, part: Integers, which: Integers) -> Integers:
        step = self.suppliers // SUPPLIERS_OF_A_PART + (part - 1) // self.suppliers
        return (part + which * step) % self.suppliers + 1

    def region(self, random: Generator, keys: Integers) -> dict[str, Columns]:
        columns = {
            "regionkey": keys.astype(np.int32) - 1,
            "name": words.REGIONS,
            "comment": strings.comments(random, self.prose, len(keys), 31, 115),
        }
        return {"region": prefixed("r", columns)}

    def nation(self, random: Generator, keys: Integers) -> dict[str, Columns]:
        columns = {
            "nationkey": keys.astype(np.int32) - 1,
            "name": list(words.NATIONS),
            "regionkey": np.array(list(words.NATIONS.values()), np.int32),
            "comment": strings.comments(random, self.prose, len(keys), 31, 114),
        }
        return {"nation": prefixed("n", columns)}

    def supplier(self, random: Generator, keys: Integers) -> dict[str, Columns]:
        comments = strings.comments(random, self.prose, len(keys), 25, 100).to_pylist()
        for key, verdict in self.verdicts.items():
            if 0 <= (row := key - keys[0]) < len(keys):
                comments[row] = with_review(random, comments[row], verdict)
        columns = {"suppkey": keys, **company(random, "Supplier", keys), "comment": comments}
        return {"supplier": prefixed("s", columns)}

    def customer(self, random: Generator, keys: Integers) -> dict[str, Columns]:
        columns = {
            "custkey": keys,
            **company(random, "Customer", keys),
            "mktsegment": any_of(random, words.SEGMENTS, len(keys)),
            "comment": strings.comments(random, self.prose, len(keys), 29, 116),
        }
        return {"customer": prefixed("c", columns)}

    def part(self, random: Generator, keys: Integers) -> dict[str, Columns]:
        count, five = len(keys), range(1, 6)
        brand = random.integers(25, size=count)
        columns = {
            "partkey": keys,
            "name": strings.part_names(random, count),
            "mfgr": coded(brand // 5, [f"Manufacturer#{m}" for m in five]),
            "brand": coded(brand, [f"Brand#{m}{n}" for m in five for n in five]),
            "type": any_of(random, words.TYPES, count),
            "size": random.integers(1, 51, count, np.int32),
            "container": any_of(random, words.CONTAINERS, count),
            "retailprice": money(retail_cents(keys)),
            "comment": strings.comments(random, self.prose, count, 5, 22),
        }
        return {"part": prefixed("p", columns)}

    def partsupp(self, random: Generator, keys: Integers) -> dict[str, Columns]:
        part = keys.repeat(SUPPLIERS_OF_A_PART)
        count = len(part)
        columns = {
            "partkey": part,
            "suppkey": self._supplier_of(part, np.arange(count) % SUPPLIERS_OF_A_PART),
            "availqty": random.integers(1, 10_000, count, np.int32),
            "supplycost": money(random.integers(100, 100_001, count)),
            "comment": strings.comments(random, self.prose, count, 49, 198),
        }
        return {"partsupp": prefixed("ps", columns)}

    def orders_and_lineitem(self, random: Generator, numbers: Integers) -> dict[str, Columns]:
        """Together, as an order's status and price follow from its lines."""
        orders = len(numbers)
        keys = numbers // 8 * 32 + numbers % 8  # Only the first 8 of every 32 keys are used.
        ordered = random.integers(FIRST_ORDER, LAST_ORDER + 1, orders)
        lines = random.integers(1, MOST_LINES_OF_AN_ORDER + 1, orders)
        starts, count = lines.cumsum() - lines, int(lines.sum())

        part = random.integers(1, self.parts + 1, count)
        units = random.integers(1, 51, count)
        price = units * retail_cents(part)
        discount, tax = random.integers(11, size=count), random.integers(9, size=count)
        shipped = ordered.repeat(lines) + random.integers(1, 122, count)
        received = shipped + random.integers(1, 31, count)
        is_open = (shipped > TODAY).astype(np.int64)
        flag = np.where(received <= TODAY, random.integers(2, size=count), 2)
        lineitem = {
            "orderkey": keys.repeat(lines),
            "partkey": part,
            "suppkey": self._supplier_of(part, random.integers(SUPPLIERS_OF_A_PART, size=count)),
            "linenumber": (np.arange(1, count + 1) - starts.repeat(lines)).astype(np.int32),
            "quantity": money(100 * units),
            "extendedprice": money(price),
            "discount": money(discount),
            "tax": money(tax),
            "returnflag": coded(flag, ["R", "A", "N"]),
            "linestatus": coded(is_open, ["F", "O"]),
            "shipdate": dates(shipped),
            "commitdate": dates(ordered.repeat(lines) + random.integers(30, 91, count)),
            "receiptdate": dates(received),
            "shipinstruct": any_of(random, words.INSTRUCTIONS, count),
            "shipmode": any_of(random, words.MODES, count),
            "comment": strings.comments(random, self.prose, count, 10, 43),
        }

        buyer = random.integers(self.customers - self.customers // 3, size=orders)
        open_lines = np.add.reduceat(is_open, starts)
        charged = price * (100 - discount) * (100 + tax) // 10_000
        columns = {
            "orderkey": keys,
            "custkey": buyer + buyer // 2 + 1,  # Every third customer has no orders.
            "orderstatus": coded(np.sign(open_lines) + (open_lines == lines), ["F", "P", "O"]),
            "totalprice": money(np.add.reduceat(charged, starts)),
            "orderdate": dates(ordered),
            "orderpriority": any_of(random, words.PRIORITIES, orders),
            "clerk": strings.numbered("Clerk", random.integers(1, self.clerks + 1, orders)),
            "shippriority": np.zeros(orders, np.int32),
            "comment": strings.comments(random, self.prose, orders, 19, 78),
        }
        return {"orders": prefixed("o", columns), "lineitem": prefixed("l", lineitem)}


def write_tables(scale: float, seed: int, folder: Path) -> None:
    """DuckDB writes them, since it can use every core for one file."""
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect() as db:
        db.execute("set enable_progress_bar = false")
        for name, table in Warehouse(scale, seed).tables():
            db.from_arrow(table.to_reader()).write_parquet(str(folder / f"{name}.parquet"))
