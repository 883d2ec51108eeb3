"""The tables of an online service, for the joins of `join_queries`."""

from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow
import pyarrow.compute as pc
from numpy.random import Generator
from numpy.typing import NDArray

from bench.generate import in_chunks, scrambled

type Integers = NDArray[np.int64]
type Columns = dict[str, object]
type MakeChunk = Callable[[Generator, Integers], Columns]

ROWS_AT_ONCE = 2**17
START_S = 1_735_689_600  # 2025-01-01
DAY_S = 86_400
DAYS = 30
SPAN_S = DAYS * DAY_S
STORES = 200
KINDS = pyarrow.array(["view"] * 14 + ["search"] * 3 + ["cart"] * 2 + ["buy"])


def generated(rows: int, seed: tuple[int, ...], make: MakeChunk) -> pyarrow.Table:
    """Calls `make(random, row_numbers)`. Each chunk has a seed, so threads change nothing."""

    def batch(first: int, count: int) -> pyarrow.RecordBatch:
        random = np.random.default_rng([*seed, first])
        return pyarrow.record_batch(make(random, np.arange(first, first + count)))

    return pyarrow.Table.from_batches(in_chunks(rows, batch, ROWS_AT_ONCE))


def write(table: pyarrow.Table, path: Path) -> Path:
    """DuckDB writes it, since it can use every core for one file."""
    with duckdb.connect() as db:
        db.execute("set enable_progress_bar = false")
        db.from_arrow(table.to_reader()).write_parquet(str(path))
    return path


def spelled(prefix: str, numbers: Integers, suffix: str = "") -> pyarrow.Array:
    digits = pyarrow.array(numbers).cast(pyarrow.string())
    return pc.binary_join_element_wise(prefix, digits, suffix, "")


def user_id(numbers: Integers) -> Integers:
    return scrambled(numbers, 1)


def email(numbers: Integers) -> pyarrow.Array:
    return spelled("u", scrambled(numbers, 2) & (2**52 - 1), "@example.com")


def phone(numbers: Integers) -> Integers:
    return 2_000_000_000 + numbers * 7919 % 7_000_000_001


def url(numbers: Integers) -> pyarrow.Array:
    return spelled("/articles/", numbers * 37, "/index.html")


def timestamps(seconds: Integers) -> pyarrow.Array:
    return pyarrow.array((START_S + seconds) * 10**6, pyarrow.timestamp("us"))


def popular(random: Generator, size: int, count: int) -> Integers:
    """Numbers below `size`, of which the first tenth are drawn nearly half the time."""
    return (size * random.random(count) ** 3).astype(np.int64)


def with_nulls(random: Generator, values: Integers, share: float) -> pyarrow.Array:
    return pyarrow.array(values, mask=random.random(len(values)) < share)


class Service:
    """Each table's method makes the rows with the given numbers."""

    def __init__(self, rows: int) -> None:
        self.event_count = rows
        self.user_count = rows // 10
        self.page_count = rows // 200
        self.network_count = rows // 200
        self.rate_count = rows // 20
        self.sku_count = max(1, rows // 10 // (STORES * DAYS))

    def tables(self, seed: int) -> Iterator[tuple[str, pyarrow.Table]]:
        rows = self.event_count
        sizes: list[tuple[MakeChunk, int]] = [
            (self.events, rows),
            (self.users, self.user_count),
            (self.contacts, self.user_count),
            (self.blocked, max(10, rows // 50_000)),
            (self.follows, rows // 4),
            (self.subscriptions, rows // 5),
            (self.payments, rows // 5),
            (self.stock, self.sku_count * STORES * DAYS),
            (self.rates, self.rate_count),
            (self.pages, self.page_count),
            (self.tags, 3 * self.page_count),
            (self.networks, self.network_count),
            (self.jobs, rows // 20),
            (self.outages, max(10, rows // 1000)),
        ]
        for place, (make, count) in enumerate(sizes):
            yield make.__name__, generated(count, (seed, place), make)

    def _any_user(self, random: Generator, count: int) -> Integers:
        """About one in twenty has since been deleted."""
        return user_id(random.integers(self.user_count * 21 // 20, size=count))

    def events(self, random: Generator, row: Integers) -> Columns:
        count = len(row)
        return {
            "user_id": self._any_user(random, count),
            "ts": timestamps(row * SPAN_S // self.event_count),
            "kind": KINDS.take(random.integers(len(KINDS), size=count)),
            "url": url(popular(random, self.page_count * 11 // 10, count)),
            "ms": random.integers(5, 3000, count, np.int32),
        }

    def users(self, random: Generator, row: Integers) -> Columns:
        count = len(row)
        return {
            "id": user_id(row),
            "email": email(row),
            "phone": phone(row),
            "country": spelled("C", popular(random, 60, count)),
            "campaign": with_nulls(random, random.integers(self.page_count, size=count), 0.3),
            "age": random.integers(18, 80, count, np.int32),
        }

    def contacts(self, random: Generator, row: Integers) -> Columns:
        """Half are users. Each is listed once."""
        person = random.permutation(2 * row + random.integers(2, size=len(row)))
        campaigns = random.integers(self.page_count, size=len(row))
        return {
            "email": email(person),
            "source": spelled("list ", random.integers(12, size=len(row))),
            "campaign": with_nulls(random, campaigns, 0.3),
        }

    def blocked(self, random: Generator, row: Integers) -> Columns:
        by_email, by_phone = random.integers(2 * self.user_count, size=(2, len(row)))
        return {
            "email": email(by_email),
            "phone": phone(np.where(row % 3 == 0, by_email, by_phone)),
            "reason": spelled("rule ", row % 5),
        }

    def follows(self, random: Generator, row: Integers) -> Columns:
        follower, followed = random.integers(self.user_count, size=(2, len(row)))
        return {"follower": user_id(follower), "followed": user_id(followed)}

    def subscriptions(self, random: Generator, row: Integers) -> Columns:
        starts = random.integers(SPAN_S, size=len(row))
        return {
            "user_id": self._any_user(random, len(row)),
            "tier": spelled("tier ", random.integers(4, size=len(row))),
            "started": timestamps(starts),
            "ended": timestamps(starts + random.integers(DAY_S, 14 * DAY_S, len(row))),
        }

    def payments(self, random: Generator, row: Integers) -> Columns:
        count = len(row)
        seconds = random.integers(SPAN_S, size=count)
        return {
            "id": row,
            "user_id": self._any_user(random, count),
            "ts": timestamps(seconds),
            "day": pyarrow.array(((START_S + seconds) // DAY_S).astype(np.int32), pyarrow.date32()),
            "store": spelled("store ", random.integers(STORES, size=count)),
            "sku": 1009 * popular(random, self.sku_count, count),
            "currency": spelled("X", popular(random, 25, count)),
            "cents": random.integers(100, 50_000, count),
            "ip": random.integers(2**32, size=count),
        }

    def stock(self, random: Generator, row: Integers) -> Columns:
        """One row for each store, product and day."""
        days = START_S // DAY_S + row // (STORES * self.sku_count)
        return {
            "store": spelled("store ", row // self.sku_count % STORES),
            "sku": 1009 * (row % self.sku_count),
            "day": pyarrow.array(days.astype(np.int32), pyarrow.date32()),
            "units": random.integers(500, size=len(row)),
        }

    def rates(self, random: Generator, row: Integers) -> Columns:
        """A currency has one rate at a time, so ASOF has one answer."""
        return {
            "currency": spelled("X", row % 25),
            "ts": timestamps(row * SPAN_S // self.rate_count),
            "per_mille": random.integers(500, 1500, len(row)),
        }

    def pages(self, random: Generator, row: Integers) -> Columns:
        return {"url": url(row), "section": spelled("section ", random.integers(40, size=len(row)))}

    def tags(self, random: Generator, row: Integers) -> Columns:
        return {
            "url": url(random.integers(self.page_count, size=len(row))),
            "tag": spelled("tag ", popular(random, 500, len(row))),
        }

    def networks(self, random: Generator, row: Integers) -> Columns:
        """Blocks of addresses, with gaps between them."""
        step = 2**32 // self.network_count
        return {
            "first_ip": row * step,
            "last_ip": row * step + random.integers(step // 2, step, len(row)),
            "provider": spelled("provider ", popular(random, 300, len(row))),
        }

    def jobs(self, random: Generator, row: Integers) -> Columns:
        starts = random.integers(SPAN_S, size=len(row))
        return {
            "queue": spelled("queue ", random.integers(16, size=len(row))),
            "started": timestamps(starts),
            "ended": timestamps(starts + 1 + popular(random, 1800, len(row))),
        }

    def outages(self, random: Generator, row: Integers) -> Columns:
        starts = random.integers(SPAN_S, size=len(row))
        return {
            "severity": random.integers(1, 5, len(row)),
            "started": timestamps(starts),
            "ended": timestamps(starts + 1 + popular(random, 600, len(row))),
        }


def write_tables(rows: int, seed: int, folder: Path) -> dict[str, Path]:
    tables = Service(rows).tables(seed)
    return {name: write(table, folder / f"{name}.parquet") for name, table in tables}
