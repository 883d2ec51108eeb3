"""Loads a table: encodes its pieces, then joins neighbours into partitions."""

from __future__ import annotations

import contextlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import dask.dataframe
from distributed import Client, Future, wait

from sluice import _native
from sluice._errors import DataError, Error, FileError
from sluice.dask._sources import RowGroups, cut_parquet, encode_frame
from sluice.dask._tasks import Span

# Joining holds a partition twice, and moving or spilling it three times.
_SHARE_OF_MEMORY = 1 / 16
_MOST_PARTITION_BYTES = 2**30


@dataclass(frozen=True)
class Table:
    schema: _native.Partition  # It has no rows.
    partitions: list[Future[_native.Partition]]
    rows: int
    spans: list[Span]  # Of each column that is held as integers, for the optimiser.


@dataclass(frozen=True)
class _Summary:
    schema: _native.Partition
    rows: int
    size: int


def _summarise(piece: _native.Partition) -> _Summary:
    return _Summary(piece.without_rows(), piece.rows, sys.getsizeof(piece))


def _spans(partition: _native.Partition) -> list[Span]:
    return partition.spans()


def _hull(spans: Sequence[Span]) -> Span:
    ends = [end for span in spans if span for end in span]
    return (min(ends), max(ends)) if ends else None


def _concatenate(schema: _native.Partition, *pieces: _native.Partition) -> _native.Partition:
    return _native.Partition.concatenate([("a piece", each) for each in (schema, *pieces)])


def _shares(weights: Sequence[int], count: int) -> list[int]:
    """Gives each item one of `count` numbers, ascending, so that each has a like weight."""
    total = sum(weights) + 1
    ends = itertools.accumulate(weights)
    return [
        (2 * end - weight) * count // (2 * total) for end, weight in zip(ends, weights, strict=True)
    ]


def _runs(shares: Sequence[int], sizes: Sequence[int], most_bytes: float) -> Iterator[range]:
    first, size = 0, 0
    for index, own in enumerate(sizes):
        if index > first and (shares[index] != shares[first] or size + own > most_bytes):
            yield range(first, index)
            first, size = index, 0
        size += own
    yield range(first, len(sizes))


def _frame_schema(frame: Any, schemas: list[tuple[str, _native.Partition]]) -> _native.Partition:  # noqa: ANN401
    try:
        found = _native.Partition.concatenate(schemas)
    except FileError as error:
        raise DataError(str(error).replace("the files before", "those before")) from None
    # Only a column without any value needs Dask's guess, which may be wrong about the rest.
    with contextlib.suppress(FileError):
        guess = encode_frame(dask.dataframe.utils.make_meta(frame), is_stand_in=True)
        return _native.Partition.concatenate([("the partitions", found), ("the frame", guess)])
    return found


def wait_for_all(futures: Sequence[Future[Any]]) -> None:
    """Raises the error of the first that fails, so the message does not depend on timing."""
    wait(futures)
    for future in futures:
        if future.status == "error":
            future.result()


def load(client: Client, data: Any, npartitions: int | None) -> Table:  # noqa: ANN401
    if client.scheduler is None:
        raise Error("the Dask client is closed")
    # Not `scheduler_info`, whose answer the client's periodic refresh can empty of workers.
    workers = client.sync(client.scheduler.identity, n_workers=-1)["workers"]
    if not workers:
        raise Error("the cluster has no workers; `client.wait_for_workers` waits for them")
    addresses = sorted(workers)
    count = npartitions or len(workers)

    def near(share: int) -> dict[str, Any]:
        return {
            "workers": [addresses[share % len(addresses)]],
            "allow_other_workers": True,
            "pure": False,
        }

    is_frame = hasattr(data, "to_delayed")
    if is_frame:
        pieces = client.compute([dask.delayed(encode_frame)(part) for part in data.to_delayed()])
        names = [f"partition {index}" for index in range(len(pieces))]
    else:
        parts = cut_parquet(data, count)
        shares = _shares([part.rows for part in parts], count)
        pieces = [
            client.submit(RowGroups.encode, part, **near(share))
            for part, share in zip(parts, shares, strict=True)
        ]
        names = [part.fragment.path for part in parts]
    summarised = client.map(_summarise, pieces, pure=False, priority=1)
    wait_for_all(summarised)
    summaries: list[_Summary] = client.gather(summarised)
    schemas = [(name, each.schema) for name, each in zip(names, summaries, strict=True)]
    schema = _frame_schema(data, schemas) if is_frame else _native.Partition.concatenate(schemas)

    shares = _shares([each.rows for each in summaries], count)
    limits = [
        own["memory_limit"] * _SHARE_OF_MEMORY for own in workers.values() if own["memory_limit"]
    ]
    partitions = [
        client.submit(
            _concatenate, schema, *(pieces[index] for index in run), **near(shares[run.start])
        )
        for run in _runs(
            shares, [each.size for each in summaries], min([*limits, _MOST_PARTITION_BYTES])
        )
    ]
    # Each piece is then freed as soon as it has been joined.
    del pieces, summarised
    wait_for_all(partitions)
    spans = client.gather(client.map(_spans, partitions, pure=False))
    rows = sum(each.rows for each in summaries)
    return Table(schema, partitions, rows, [_hull(own) for own in zip(*spans, strict=True)])
