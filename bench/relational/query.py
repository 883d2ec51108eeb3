"""What a suite gives the contest: Parquet files, and queries over them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

type Frames = Mapping[str, pl.LazyFrame]
type PolarsForm = Callable[[Frames], pl.LazyFrame]


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    polars: PolarsForm | None = None  # It goes to another process, so it cannot be a lambda.


@dataclass(frozen=True)
class Suite:
    name: str
    variant: str
    tables: dict[str, Path]
    queries: list[Query]


def tables_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}
