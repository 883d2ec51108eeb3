"""Brings partial groups with equal keys together, through Dask's peer-to-peer shuffle.

Partials differ in their columns, as a sum may take more words in one than in another. So the frame
that is shuffled has a row for each bucket of each partial, which holds it as an Arrow stream.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import dask
import dask.dataframe
import pandas
import pyarrow
from distributed import Client, Future

from sluice.dask import _tasks

# Dask hashes the buckets' numbers, so several for each output keep the outputs even.
_BUCKETS_EACH = 8

Reduce: TypeAlias = Callable[[list[pyarrow.Table]], pyarrow.Table]


def _frame(streams: list[bytes]) -> pandas.DataFrame:
    binary = pandas.ArrowDtype(pyarrow.large_binary())
    return pandas.DataFrame(
        {
            "bucket": pandas.Series(range(len(streams)), dtype="int64"),
            "stream": pandas.Series(streams, dtype=binary),
        }
    )


def _scatter(partial: pyarrow.Table, buckets: int, by_value: bool) -> pandas.DataFrame:
    streams = []
    for part in _tasks.split(partial, buckets, by_value):
        sink = pyarrow.BufferOutputStream()
        with pyarrow.ipc.new_stream(sink, part.schema) as writer:
            writer.write(part)
        streams.append(sink.getvalue().to_pybytes())
    return _frame(streams)


def _gather(frame: pandas.DataFrame, reduce: Reduce) -> pyarrow.Table:
    return reduce([pyarrow.ipc.open_stream(stream).read_all() for stream in frame["stream"]])


def shuffle(
    client: Client, partials: Sequence[Future[pyarrow.Table]], by_value: bool, reduce: Reduce
) -> list[Future[pyarrow.Table]]:
    """Calls `reduce` for each share of the keys, or with `by_value` of keys and DISTINCT values."""
    outputs = len(partials)
    frames = client.map(
        _scatter, partials, buckets=outputs * _BUCKETS_EACH, by_value=by_value, pure=False
    )
    frame: Any = dask.dataframe.from_delayed(frames, meta=_frame([]), verify_meta=False)
    shuffled = frame.shuffle("bucket", npartitions=outputs, shuffle_method="p2p")
    return list(
        client.compute([dask.delayed(_gather)(part, reduce) for part in shuffled.to_delayed()])
    )
