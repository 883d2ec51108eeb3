"""Schedules the steps of one query. Dask runs them, and runs them again if a worker is lost."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import pyarrow
from distributed import Client, Future, wait

from sluice import _native
from sluice.dask import _tasks
from sluice.dask._shuffle import shuffle
from sluice.dask._tables import Table, wait_for_all

Futures: TypeAlias = "list[Future[pyarrow.Table]]"

FAN_IN = 16
# One process merges this much in less time than a shuffle takes to start.
MOST_TREE_BYTES = 16 * 2**20


class Query:
    def __init__(
        self, client: Client, request: _tasks.Request, bound: _native.SplitQuery, table: Table
    ) -> None:
        self._client = client
        self._request = request
        self._bound = bound
        self._table = table

    def explain(self) -> pyarrow.Table:
        plans = self._gather(self._on_each_partition(_tasks.explain))
        rows = pyarrow.concat_tables(plans, promote_options="default")
        return rows.add_column(0, "partition", [range(len(plans))])

    def rows(self) -> list[pyarrow.Table]:
        """Every row that the result may hold, for `finish`."""
        scans = self._on_each_partition(_tasks.scan)
        if self._bound.is_grouped:
            return self._groups(scans)
        wanted = self._bound.first_rows_wanted
        return self._gather(scans) if wanted is None else self._first_rows(scans, wanted)

    def _on_each_partition(self, task: Callable[..., pyarrow.Table]) -> Futures:
        partitions, name = self._table.partitions, self._bound.table
        return list(
            self._client.map(task, partitions, request=self._request, table=name, pure=False)
        )

    def _gather(self, futures: Futures) -> list[pyarrow.Table]:
        wait_for_all(futures)
        return list(self._client.gather(futures))

    def _first_rows(self, scans: Futures, wanted: int) -> list[pyarrow.Table]:
        """A row after the last one wanted may fail without failing the query."""
        parts: list[pyarrow.Table] = []
        found = 0
        for scan, partition in zip(scans, self._table.partitions, strict=True):
            wait([scan])
            if scan.status == "error" and found > 0:
                scan = self._client.submit(
                    _tasks.scan, partition, self._request, self._bound.table, found, pure=False
                )
            parts.append(scan.result())
            found += len(parts[-1])
            if found >= wanted:
                break
        return parts

    def _groups(self, partials: Futures) -> list[pyarrow.Table]:
        wait_for_all(partials)
        sizes = self._client.nbytes([each.key for each in partials], summary=False)
        if len(partials) > 1 and sum(sizes.values()) > MOST_TREE_BYTES:
            # Few groups with many DISTINCT values would leave most of the workers idle.
            groups = self._client.gather(
                self._client.map(_tasks.count_groups, partials, pure=False)
            )
            if max(groups) > 64 * len(partials):
                conclude = partial(_tasks.conclude, request=self._request)
                return self._gather(shuffle(self._client, partials, False, conclude))
            settle = partial(_tasks.merge, request=self._request, settles=True)
            partials = shuffle(self._client, partials, True, settle)
        while len(partials) > FAN_IN:
            batches = [list(batch) for batch in itertools.batched(partials, FAN_IN)]
            partials = list(
                self._client.map(_tasks.merge, batches, request=self._request, pure=False)
            )
        return [_tasks.conclude(self._gather(partials), self._request)]
