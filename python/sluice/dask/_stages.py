"""Starts the tasks that run one operator. Dask runs them again if a worker is lost."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from distributed import Client, Future, wait

from sluice.dask import _tasks
from sluice.dask._shuffle import shuffle_groups, shuffle_rows
from sluice.dask._tables import wait_for_all
from sluice.dask._tasks import Rows, Stage, Supplies

FAN_IN = 16
# One process merges this much in less time than a shuffle takes to start.
MOST_TREE_BYTES = 16 * 2**20


class Stages:
    def __init__(self, client: Client, request: _tasks.Request) -> None:
        self._client = client
        self._request = request
        self._subqueries = 0
        self._values: Supplies = {}  # The rows of those, which every task gets.

    def end_subquery(self, rows: Supplies) -> None:
        self._subqueries += 1
        self._values |= self.fetched(rows)

    def fetched(self, supplies: Supplies) -> Supplies:
        """With the subqueries' rows, and all on the client."""
        lists = (own if isinstance(own, list) else [own] for own in supplies.values())
        wait_for_all([each for own in lists for each in own if isinstance(each, Future)])
        gathered: Supplies = self._client.gather(supplies)
        return self._values | gathered

    def bytes_of(self, futures: Sequence[Future[Any]]) -> int:
        wait_for_all(futures)
        return sum(self._client.nbytes([each.key for each in futures], summary=False).values())

    def rows(
        self, node: int, pieces: list[Supplies], limit: int | None = None
    ) -> list[Future[Rows]]:
        return self._start(_tasks.scan_rows, pieces, self._stage(node, limit))

    def first_rows(self, node: int, pieces: list[Supplies], limit: int, wanted: int) -> list[Rows]:
        """A row after the last one wanted may fail without failing the query."""
        parts: list[Rows] = []
        found = 0
        for scan, piece in zip(self.rows(node, pieces, limit), pieces, strict=True):
            wait([scan])
            if scan.status == "error" and found > 0:
                stage = self._stage(node, limit)
                [scan] = self._start(_tasks.scan_rows, [piece], stage, rows_before=found)
            parts.append(scan.result())
            found += parts[-1].codes.rows
            if found >= wanted:
                break
        return parts

    def shuffled(
        self, node: int, pieces: list[Supplies], reader: tuple[int, int], outputs: int
    ) -> list[Future[list[Rows]]]:
        own = [self._values | piece for piece in pieces]
        return shuffle_rows(self._client, own, self._stage(node), reader, outputs)

    def groups(
        self, node: int, pieces: list[Supplies], limit: int | None
    ) -> Rows | list[Future[Rows]]:
        """On the client, or if they are many in shares on the workers."""
        stage = self._stage(node, limit)
        conclude = partial(_tasks.conclude, stage=stage, supplies=dict(self._values))
        partials = self._start(_tasks.scan_groups, pieces, stage)
        if self.bytes_of(partials) > MOST_TREE_BYTES and len(partials) > 1:
            # Few groups with many DISTINCT values would leave most of the workers idle.
            groups = self._client.gather(
                self._client.map(_tasks.count_groups, partials, pure=False)
            )
            if max(groups) > 64 * len(partials):
                return shuffle_groups(self._client, partials, False, conclude)
            settle = partial(_tasks.merge, stage=stage, settles=True)
            partials = shuffle_groups(self._client, partials, True, settle)
        while len(partials) > FAN_IN:
            batches = [list(batch) for batch in itertools.batched(partials, FAN_IN)]
            partials = list(self._client.map(_tasks.merge, batches, stage=stage, pure=False))
        wait_for_all(partials)
        return conclude(self._client.gather(partials))

    def _stage(self, node: int, limit: int | None = None) -> Stage:
        return Stage(self._request, node, self._subqueries, limit)

    def _start(
        self, task: Callable[..., object], pieces: list[Supplies], stage: Stage, **more: int
    ) -> list[Future[Any]]:
        own = [self._values | piece for piece in pieces]
        return list(self._client.map(partial(task, **more), own, stage=stage, pure=False))
