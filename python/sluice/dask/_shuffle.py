"""Brings rows or partial groups with equal keys together, through Dask's peer-to-peer shuffle.

Pieces differ in their encodings, and partials in their columns. So the frame that is shuffled has a
row for each bucket of each source, which holds it as bytes.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask
import dask.dataframe
import pandas
import pyarrow
from distributed import Client, Future

from sluice import _native
from sluice.dask import _tasks

# Dask hashes the buckets' numbers, so several for each output keep the outputs even.
_BUCKETS_EACH = 8


def _frame(source: int, pieces: list[bytes], remarks: str = "") -> pandas.DataFrame:
    binary = pandas.ArrowDtype(pyarrow.large_binary())
    return pandas.DataFrame(
        {
            "bucket": pandas.Series(range(len(pieces)), dtype="int64"),
            "source": pandas.Series([source] * len(pieces), dtype="int64"),
            "piece": pandas.Series(pieces, dtype=binary),
            "remarks": pandas.Series([remarks.encode()] * len(pieces), dtype=binary),
        }
    )


def _shuffle(
    client: Client, frames: list[Future[Any]], outputs: int, gather: Callable[..., object]
) -> list[Future[Any]]:
    frame: Any = dask.dataframe.from_delayed(frames, meta=_frame(0, []), verify_meta=False)
    shuffled = frame.shuffle("bucket", npartitions=outputs, shuffle_method="p2p")
    return list(client.compute([dask.delayed(gather)(part) for part in shuffled.to_delayed()]))


def _scatter_groups(groups: pyarrow.Table, buckets: int, by_value: bool) -> pandas.DataFrame:
    streams = []
    for part in _tasks.split(groups, buckets, by_value):
        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, part.schema) as writer:
            writer.write(part)
        streams.append(sink.getvalue().to_pybytes())
    return _frame(0, streams)


def _gather_groups(frame: pandas.DataFrame, reduce: Callable[..., object]) -> object:
    return reduce([pyarrow.ipc.open_stream(stream).read_all() for stream in frame["piece"]])


def shuffle_groups(
    client: Client, partials: Sequence[Future[Any]], by_value: bool, reduce: Callable[..., object]
) -> list[Future[Any]]:
    """Calls `reduce` for each share of the keys, or with `by_value` of keys and DISTINCT values."""
    buckets = len(partials) * _BUCKETS_EACH
    frames = client.map(_scatter_groups, partials, buckets=buckets, by_value=by_value, pure=False)
    return _shuffle(client, frames, len(partials), partial(_gather_groups, reduce=reduce))


def _scatter_rows(
    supplies: _tasks.Supplies, source: int, stage: _tasks.Stage, by: tuple[int, int, int]
) -> pandas.DataFrame:
    buckets = _tasks.divide_rows(supplies, stage, by)
    images = [rows.codes.to_image() for rows in buckets]
    return _frame(source, images, json.dumps(buckets[0].remarks))


def _gather_rows(frame: pandas.DataFrame) -> list[_tasks.Rows]:
    """The rows of one key keep their order."""
    ordered = frame.sort_values(["source", "bucket"])
    return [
        _tasks.Rows(_native.Partition.from_image(image), json.loads(remarks))
        for image, remarks in zip(ordered["piece"], ordered["remarks"], strict=True)
    ]


def shuffle_rows(
    client: Client,
    pieces: list[_tasks.Supplies],
    stage: _tasks.Stage,
    reader: tuple[int, int],
    outputs: int,
) -> list[Future[list[_tasks.Rows]]]:
    """Divides the stage's rows by the keys that an operator has for one of its sides."""
    by = (*reader, outputs * _BUCKETS_EACH)
    frames = client.map(_scatter_rows, pieces, range(len(pieces)), stage=stage, by=by, pure=False)
    return _shuffle(client, frames, outputs, _gather_rows)
