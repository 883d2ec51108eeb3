"""Whether density or skew slows a GPU down, against the time the card takes to read the columns."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow

from bench.bandwidth import read_floors_ms
from bench.devices import Device
from bench.keys import SKEWS, generate, keys, random_values
from bench.measure import Row, figure, median_ms, print_table, require_same, rows_of

ROWS = 2**28
DENSITIES = [0.00003, 0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 1.0]
GROUPS = [1, 2, 16, 128, 129, 256, 512, 1024, 2048, 4096, 65536]


class Subject:
    """One table on each device, and in DuckDB to check the answers."""

    def __init__(self, devices: list[Device], runs: int) -> None:
        self.runs = runs
        self.dbs = {device: device.connect() for device in devices}

    def load(self, table: pyarrow.Table) -> None:
        oracle = duckdb.connect()
        oracle.register("t", table)
        self.expected: Callable[[str], list[Row]] = cache(
            lambda sql: rows_of(oracle.execute(sql).to_arrow_table())
        )
        for db in self.dbs.values():
            db.register("t", table)

    def time(self, device: Device, sql: Callable[[int], str], floor_ms: float) -> str:
        # A result's values are on the host by the time that `sql` returns.
        ms, result = median_ms(lambda run: self.dbs[device].sql(sql(run)), self.runs)
        last = sql(self.runs - 1)
        require_same(f"{last} on {device.name}", rows_of(result.to_arrow()), self.expected(last))
        return f"{figure(ms)} ({ms / floor_ms:.2f}x)"


def count_sql(bits: int, density: float, run: int) -> str:
    return f"select count(*) from t where v{bits} < {int(density * 2**bits) - run % 3}"


def sum_sql(key: str, _run: int) -> str:
    return f"select {key}, sum(v) from t group by {key}"


def run(floor_program: Path, rows: int, runs: int, devices: list[Device]) -> None:
    card, one, two = read_floors_ms(floor_program, rows)
    print(f"\n{card}, {rows:,} rows: one u32 column reads in {one:.3f} ms, two in {two:.3f}")

    values = generate(rows, random_values)
    narrow = generate(rows, lambda first, count: random_values(first, count) >> np.uint32(16))
    subject = Subject(devices, runs)
    subject.load(pyarrow.table({"v32": values, "v16": narrow}))
    print_table(
        "Filtered count, median ms (times the floor)",
        ["Back end", "Bits in use", *(f"{100 * density:g}%" for density in DENSITIES)],
        [
            [
                device.name,
                str(bits),
                *(subject.time(device, partial(count_sql, bits, d), one) for d in DENSITIES),
            ]
            for device in devices
            for bits in (32, 16)
        ],
    )

    lines: dict[Device, list[list[str]]] = {device: [] for device in devices}
    for groups in GROUPS:
        columns = {skew: keys(rows, groups, skew) for skew in SKEWS}
        subject.load(pyarrow.table({"v": values, **columns}))
        for device, db in subject.dbs.items():
            cells = [subject.time(device, partial(sum_sql, skew), two) for skew in SKEWS]
            strategies = dict.fromkeys(db.sql(sum_sql(skew, 0)).strategy for skew in SKEWS)
            lines[device].append([f"{groups:,}", ", ".join(strategies), *cells])
    for device in devices:
        title = f"Grouped sum on {device.name}, median ms (times the floor)"
        print_table(title, ["Groups", "Strategy", *SKEWS], lines[device])
