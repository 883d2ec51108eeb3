"""What a suite gives the contest: tables, and questions in SQL and for Polars."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import polars as pl
import pyarrow


@dataclass(frozen=True)
class Order:
    keys: tuple[str, ...]
    descending: bool = False
    limit: int | None = None
    offset: int = 0

    @property
    def sql(self) -> str:
        keys = ", ".join(f"{key} desc" if self.descending else key for key in self.keys)
        limit = f" limit {self.limit}" if self.limit else ""
        return f" order by {keys}{limit}" + (f" offset {self.offset}" if self.offset else "")

    def apply(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.sort(self.keys, descending=self.descending).slice(self.offset, self.limit)


@dataclass(frozen=True)
class Question:
    """Over a table `t`. The order stands apart, so that ties at a LIMIT can be checked."""

    name: str
    unordered_sql: str
    unordered_polars: Callable[[pl.LazyFrame], pl.LazyFrame]
    order: Order | None = None

    @property
    def sql(self) -> str:
        return self.unordered_sql + (self.order.sql if self.order else "")

    def polars(self, table: pl.LazyFrame) -> pl.LazyFrame:
        rows = self.unordered_polars(table)
        return self.order.apply(rows) if self.order else rows

    def reads(self, column: str) -> bool:
        return re.search(rf"\b{column}\b", self.unordered_sql) is not None


@dataclass(frozen=True)
class Workload:
    suite: str
    variant: str
    rows: int
    # Each text column has one dictionary for all its chunks, without repeats.
    generate: Callable[[], pyarrow.Table]
    questions: list[Question]
    # Columns whose characters are read. Polars has each twice: as a category, and as `name_text`.
    free_text: tuple[str, ...] = ()


class Named(Protocol):
    @property
    def name(self) -> str: ...


def chosen[Item: Named](questions: list[Item], names: list[str] | None) -> list[Item]:
    """By the first words of their names, or all of them."""
    return [question for question in questions if not names or question.name.split()[0] in names]
