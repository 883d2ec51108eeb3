"""Makes large columns on every core. NumPy and Arrow release the GIL, so threads suffice."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow
from numpy.typing import NDArray

CHUNK = 2**20


def in_parallel[Item, Made](make: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(make, items))


def in_chunks[Made](rows: int, make: Callable[[int, int], Made], size: int = CHUNK) -> list[Made]:
    """Calls `make(first, count)` for each chunk."""
    return in_parallel(lambda first: make(first, min(size, rows - first)), range(0, rows, size))


def random_table(
    rows: int,
    columns: Callable[[np.random.Generator, int, int], Mapping[str, object]],
    size: int = CHUNK,
) -> pyarrow.Table:
    """Calls `columns(random, first, count)`. Each chunk has a seed, so threads change nothing."""

    def batch(first: int, count: int) -> pyarrow.RecordBatch:
        return pyarrow.record_batch(columns(np.random.default_rng(first), first, count))

    return pyarrow.Table.from_batches(in_chunks(rows, batch, size))


def dictionary(size: int, spell: Callable[[NDArray[np.int64]], pyarrow.Array]) -> pyarrow.Array:
    """The strings that `spell` gives for the numbers below `size`."""
    parts = in_chunks(size, lambda first, count: spell(np.arange(first, first + count)))
    return pyarrow.concat_arrays(parts)


def text(indices: object, strings: pyarrow.Array) -> pyarrow.DictionaryArray:
    return pyarrow.DictionaryArray.from_arrays(indices, strings, safe=False)


def scrambled(numbers: NDArray[np.integer], salt: int) -> NDArray[np.int64]:
    """One to one, with every bit of the result depending on every bit of the number."""
    bits = numbers.astype(np.uint64) + np.uint64(salt << 40)
    for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        bits *= np.uint64(multiplier)
        bits ^= bits >> np.uint64(32)
    return bits.view(np.int64)
