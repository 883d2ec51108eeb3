"""Decides where a plan's rows move: to one task, to every task, or by their keys.

An operator's rows are a `Spread`. Nothing is computed until a reader needs them elsewhere, so a
scan with its filters, its joins to small sides and a partial grouping is a task for each partition.
"""

from __future__ import annotations

from dataclasses import dataclass

import pyarrow
from distributed import Client

from sluice import _native
from sluice._native import StepKind
from sluice.dask import _tasks
from sluice.dask._stages import Stages
from sluice.dask._tables import Table, wait_for_all
from sluice.dask._tasks import Remarks, Rows, Supplies

# Up to here, sending a join's side to every worker takes less time than a shuffle takes to start.
FEW_BYTES = 32 * 2**20
MOST_BROADCAST_BYTES = 2**29
_ROW_BYTES = 8


@dataclass(frozen=True)
class Spread:
    """An operator's rows are those that it makes of each piece, in turn."""

    pieces: list[Supplies]
    is_whole: bool = False  # It has one piece, with no partition of a table.


def _whole(supplies: Supplies) -> Spread:
    return Spread([supplies], is_whole=True)


def _together(spreads: list[Spread]) -> Spread:
    return _whole({node: rows for own in spreads for node, rows in own.pieces[0].items()})


class Query:
    def __init__(
        self,
        client: Client,
        request: _tasks.Request,
        bound: _native.SplitQuery,
        tables: dict[str, Table],
    ) -> None:
        self._client = client
        self._request = request
        self._bound = bound
        self._steps = bound.steps
        self._tables = tables
        self._stages = Stages(client, request)
        self._shared: dict[int, Spread] = {}
        self._last: Supplies = {}

    def explain(self, local: _native.Connection) -> _native.Result:
        scans = {node: self._tables[own.table] for node, own in enumerate(self._steps) if own.table}
        if len(scans) > 1:
            empty = [(node, True, [table.schema]) for node, table in scans.items()]
            return self._bound.finish(local, empty)
        [(node, table)] = scans.items()
        name = self._steps[node].table
        plans = self._client.map(
            _tasks.explain, table.partitions, request=self._request, table=name, pure=False
        )
        wait_for_all(plans)
        rows = pyarrow.concat_tables(self._client.gather(plans), promote_options="default")
        rows = rows.add_column(0, "partition", [range(len(plans))])
        codes = _native.Partition.from_stream(rows.__arrow_c_stream__())
        return _native.SplitQuery("from plans", [], [("plans", codes)]).run_whole(local)

    def run(self, local: _native.Connection) -> tuple[_native.Result, Remarks]:
        for node in self._bound.subqueries:
            rows = {} if node is None else self._copied(node, self._spread(node, ordered=True))
            self._stages.end_subquery(rows)
        self._last = self._gathered(len(self._steps) - 1).pieces[0]
        supplies = self._stages.fetched(self._last)
        return self._bound.finish(local, _tasks.listed(supplies)), _tasks.remarks_in(supplies)

    def has_outer_query(self) -> bool:
        """Whether the client has had more to do than a sort and a limit."""
        node = len(self._steps) - 1
        for kind in StepKind.LIMIT, StepKind.SORT:
            if node not in self._last and self._steps[node].kind == kind:
                [node] = self._steps[node].inputs
        return node not in self._last

    def _copied(self, node: int, spread: Spread) -> Supplies:
        """Its rows, for any number of tasks to read."""
        if spread.is_whole and node in spread.pieces[0]:
            return {node: spread.pieces[0][node]}
        return {node: self._stages.rows(node, spread.pieces)}

    def _gather(self, node: int, spread: Spread) -> Spread:
        return spread if spread.is_whole else _whole(self._copied(node, spread))

    def _gathered(self, node: int) -> Spread:
        return self._gather(node, self._spread(node, ordered=True))

    def _spread(self, node: int, ordered: bool) -> Spread:
        """If it is `ordered`, the rows keep the order that one process promises."""
        step = self._steps[node]
        match step.kind:
            case StepKind.SCAN if step.table:
                return Spread([{node: each} for each in self._tables[step.table].partitions])
            case StepKind.EACH_ROW:
                return self._spread(step.inputs[0], ordered)
            case StepKind.GROUPS:
                return self._groups(node)
            case StepKind.JOIN:
                return self._join(node, ordered and step.keeps_order)
            case StepKind.WINDOW if step.can_shuffle and not ordered:
                rows = self._spread(step.inputs[0], ordered=True)
                return rows if rows.is_whole else self._shuffled(node, [rows])
            case StepKind.LIMIT if step.wanted is not None:
                return self._limit(node, step.wanted)
            case StepKind.UNION:
                return self._union(node, ordered)
            case StepKind.SHARED:
                return self._shared_rows(step.inputs[0])
            case StepKind.RECURSION:
                return self._recursive(node)
        return _together([self._gathered(each) for each in step.inputs])

    def _groups(self, node: int, limit: int | None = None) -> Spread:
        rows = self._spread(self._steps[node].inputs[0], ordered=False)
        if rows.is_whole:
            return rows
        groups = self._stages.groups(node, rows.pieces, limit)
        if isinstance(groups, Rows):
            return _whole({node: [groups]})
        if limit is not None:
            return _whole({node: groups})
        return Spread([{node: [share]} for share in groups])

    def _limit(self, limit: int, wanted: int) -> Spread:
        [node] = self._steps[limit].inputs
        if is_sorted := self._steps[node].kind == StepKind.SORT:
            [node] = self._steps[node].inputs
        if self._steps[node].kind == StepKind.GROUPS:
            return self._groups(node, limit)
        rows = self._spread(node, ordered=True)
        if rows.is_whole:
            return rows
        if is_sorted:
            return _whole({node: self._stages.rows(node, rows.pieces, limit)})
        return _whole({node: self._stages.first_rows(node, rows.pieces, limit, wanted)})

    def _join(self, node: int, ordered: bool) -> Spread:
        step = self._steps[node]
        left_node, right_node = step.inputs
        right = self._spread(right_node, ordered=False)
        left = self._spread(left_node, ordered)
        if left.is_whole and right.is_whole:
            return _together([left, right])
        if left.is_whole and not step.preserves_left and not step.keeps_order:
            held = self._copied(left_node, left)
            return Spread([piece | held for piece in right.pieces])
        can_shuffle = step.can_shuffle and not ordered
        if step.preserves_right:
            if can_shuffle:
                return self._shuffled(node, [left, right])
            return _together([self._gather(left_node, left), self._gather(right_node, right)])
        held = self._copied(right_node, right)
        if can_shuffle and not right.is_whole:
            size = self._stages.bytes_of(held[right_node])
            # A shuffle moves both sides once, and a broadcast this one for each piece.
            cheap = self._steps[left_node].rows * _ROW_BYTES / len(left.pieces)
            if size > min(max(FEW_BYTES, cheap), MOST_BROADCAST_BYTES):
                made = Spread([{right_node: [rows]} for rows in held[right_node]])
                return self._shuffled(node, [left, made])
        return Spread([piece | held for piece in left.pieces], left.is_whole)

    def _shuffled(self, reader: int, sides: list[Spread]) -> Spread:
        inputs = self._steps[reader].inputs
        outputs = max(len(side.pieces) for side in sides)
        shares = [
            self._stages.shuffled(node, side.pieces, (reader, at), outputs)
            for at, (node, side) in enumerate(zip(inputs, sides, strict=True))
        ]
        return Spread([dict(zip(inputs, own, strict=True)) for own in zip(*shares, strict=True)])

    def _union(self, node: int, ordered: bool) -> Spread:
        inputs = self._steps[node].inputs
        branches = [self._spread(each, ordered) for each in inputs]
        if all(branch.is_whole for branch in branches):
            return _together(branches)
        return Spread(
            [
                piece | {other: [] for other in inputs if other != own}
                for own, branch in zip(inputs, branches, strict=True)
                for piece in branch.pieces
            ]
        )

    def _shared_rows(self, node: int) -> Spread:
        if node not in self._shared:
            rows = self._spread(node, ordered=True)
            made = self._copied(node, rows)
            self._shared[node] = (
                _whole(made) if rows.is_whole else Spread([{node: [own]} for own in made[node]])
            )
        return self._shared[node]

    def _recursive(self, node: int) -> Spread:
        """One task runs every round, with all of the tables that those read."""
        if not self._reads_working_table(node):
            return self._gathered(node)
        return _together([self._recursive(each) for each in self._steps[node].inputs])

    def _reads_working_table(self, node: int) -> bool:
        step = self._steps[node]
        is_own = step.kind in (StepKind.WORKING_TABLE, StepKind.RECURSION)
        return is_own or any(map(self._reads_working_table, step.inputs))
