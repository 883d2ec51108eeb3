"""Columns of u32 with a chosen number of groups and skew, and a cheap check of totals by them."""

from collections.abc import Callable

import numpy as np
import pyarrow
from numpy.typing import NDArray

from bench.generate import in_chunks, in_parallel, scrambled
from bench.measure import WrongAnswerError

Column = NDArray[np.uint32]

SKEWS = ["uniform", "zipf", "sorted", "hot"]
HOT_SHARE = 0.9


def generate(rows: int, chunk: Callable[[int, int], Column]) -> pyarrow.ChunkedArray:
    return pyarrow.chunked_array(in_chunks(rows, chunk))


def random_values(first: int, count: int) -> Column:
    return np.random.default_rng([0, first]).integers(0, 2**32, count, dtype=np.uint32)


def zipf_urn(groups: int) -> Column:
    """Holds each key in proportion. Which are frequent is random."""
    size = max(2**21, 2 * groups)
    ends = np.cumsum(1 / np.arange(1, groups + 1))
    counts = np.diff(np.rint(ends * (size / ends[-1])).astype(np.int64), prepend=0)
    return np.random.default_rng(groups).permutation(groups).astype(np.uint32).repeat(counts)


def keys(rows: int, groups: int, skew: str) -> pyarrow.ChunkedArray:
    urn = zipf_urn(groups) if skew == "zipf" else None
    hot_key = np.random.default_rng(groups).integers(groups)

    def chunk(first: int, count: int) -> Column:
        if skew == "sorted":
            return (np.arange(first, first + count) * groups // rows).astype(np.uint32)
        random = np.random.default_rng([groups, first])
        if urn is None:
            drawn = random.integers(groups, size=count, dtype=np.uint32)
        else:
            drawn = urn[random.integers(len(urn), size=count)]
        if skew == "hot":
            drawn[random.random(count, np.float32) < HOT_SHARE] = hot_key
        if first == 0:
            drawn[[0, -1]] = 0, groups - 1  # A strategy depends on the keys' range.
        return drawn

    return generate(rows, chunk)


def key_columns(rows: int, groups: int, skews: list[str]) -> dict[str, pyarrow.ChunkedArray]:
    return dict(zip(skews, in_parallel(lambda skew: keys(rows, groups, skew), skews), strict=True))


def checksum(keys: pyarrow.ChunkedArray, amounts: pyarrow.ChunkedArray | None = None) -> int:
    """The sum of each amount, or of 1, times its key's hash. Grouping must not change it."""

    def part(first: int, count: int) -> int:
        hashes = scrambled(keys.slice(first, count).to_numpy(), 1)
        if amounts is not None:
            hashes *= amounts.slice(first, count).cast("int64").to_numpy()
        return int(hashes.sum())

    return sum(in_chunks(len(keys), part)) % 2**64


def require_totals(what: str, groups: pyarrow.Table, expected_checksum: int) -> None:
    """Of a key and a total. It takes a fraction of the time that DuckDB's answer would."""
    keys, totals = groups.columns
    if checksum(keys, totals) != expected_checksum or np.bincount(keys.to_numpy()).max() > 1:
        raise WrongAnswerError(f"{what}: the groups do not add up to the rows")
