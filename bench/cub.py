"""Compaction, histograms and a sort on CUDA, beside NVIDIA's CUB on the same data."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow

import sluice
from bench.generate import in_chunks, in_parallel, random_table
from bench.keys import checksum, generate, key_columns, random_values, require_totals
from bench.measure import Budget, WrongAnswerError, figure, print_table, require_same

ROWS = 2**28
SORTED_ROWS = 10**8
DENSITIES = [0.001, 0.01, 0.1, 1.0]
BINS = [1, 16, 256, 4096, 65536, 2**20, 2**24]
SOURCE = Path(__file__).with_name("cub_baseline.cu")


def output_of(*command: object) -> list[list[str]]:
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True)
    return [line.split() for line in done.stdout.splitlines()]


def write(column: pyarrow.ChunkedArray, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(chunk.to_numpy().data for chunk in column.chunks)


def kept_below(values: pyarrow.ChunkedArray, bound: int) -> list[int]:
    """How many values are, their sum, and the sum of their row numbers."""

    def part(first: int, count: int) -> list[int]:
        own = values.slice(first, count).to_numpy()
        rows = np.flatnonzero(own < bound)
        return [len(rows), int(own[rows].sum(dtype=np.uint64)), int((first + rows).sum())]

    return [sum(totals) for totals in zip(*in_chunks(len(values), part), strict=True)]


def compaction_rows(baseline: Path, ours: Path, rows: int, folder: Path) -> Iterator[list[str]]:
    values, path = generate(rows, random_values), folder / "values"
    write(values, path)
    # The bound of 100% is a u32 too, so that neither side can drop the comparison.
    bounds = [min(int(density * 2**32), 2**32 - 1) for density in DENSITIES]
    theirs = output_of(baseline, path, "select", *bounds)
    lines = zip(theirs[0::2], theirs[1::2], output_of(ours, path, *bounds), strict=True)
    for density, bound, own in zip(DENSITIES, bounds, lines, strict=True):
        count, value_sum, row_sum = kept_below(values, bound)
        found = [(int(kept), int(total)) for _, kept, total in own]
        require_same(f"Below {bound}", found, [(count, value_sum), *[(count, row_sum)] * 2])
        times = [float(ms) for ms, _, _ in own]
        yield [f"{100 * density:g}%", *map(figure, times), f"{times[2] / min(times[:2]):.2f}"]


def time_cub(baseline: Path, column: Path, bins: int, expected_checksum: int) -> list[float]:
    counts = column.with_suffix(".counts")
    lines = output_of(baseline, column, "histogram", bins, counts)
    if not lines:
        return []
    found = pyarrow.table({"bin": np.arange(bins), "count": np.fromfile(counts, np.uint32)})
    require_totals(f"CUB's {bins} bins of {column.name} keys", found, expected_checksum)
    return [float(ms) for ms in lines[0]]


def histogram_rows(
    baseline: Path, rows: int, bins: int, skews: list[str], budget: Budget, folder: Path
) -> Iterator[list[str]]:
    columns = key_columns(rows, bins, skews)
    db = sluice.connect("cuda")
    db.register("t", pyarrow.table(columns))
    in_parallel(lambda item: write(item[1], folder / item[0]), columns.items())
    for skew, keys in columns.items():
        expected, sql = checksum(keys), f"select {skew}, count(*) from t group by {skew}"
        whole = budget.time([partial(db.sql, sql)])
        require_totals(f"{sql}, {bins} bins", whole.answer.to_arrow(), expected)
        plans = [db.explain(sql, analyze=True) for _ in range(whole.runs)]
        scan_ms = statistics.median_low(plan["actual_ms"] for plan in plans)
        theirs = time_cub(baseline, folder / skew, bins, expected)
        yield [
            f"{bins:,}",
            skew,
            *(map(figure, theirs) if theirs else ["too many bins", ""]),
            whole.answer.strategy,
            figure(scan_ms),
            figure(whole.ms),
            f"{scan_ms / theirs[1]:.2f}" if theirs else "",
        ]


def sort_row(baseline: Path, rows: int, folder: Path) -> list[str]:
    table = random_table(
        rows,
        lambda random, first, count: {
            "id": np.arange(first, first + count, dtype=np.uint32),
            "x": random.normal(size=count),
        },
    )
    write(table["x"], folder / "doubles")
    theirs = float(output_of(baseline, folder / "doubles", "sort", folder / "order")[0][0])
    db, sql = sluice.connect("cuda"), "select id from t order by x"
    db.register("t", table)
    if not np.array_equal(db.sql(sql).to_arrow()["id"], np.fromfile(folder / "order", np.uint32)):
        raise WrongAnswerError("the sorted rows differ from CUB's")
    plans = [db.explain(sql, analyze=True) for _ in range(5)]
    assert all(plan["strategy"] == "radix-sort" for plan in plans)
    ours = statistics.median(plan["actual_ms"] for plan in plans)
    return [f"{rows:,}", figure(theirs), figure(ours), f"{ours / theirs:.2f}"]


def run(compaction: Path, rows: int, bins: list[int], skews: list[str], budget: Budget) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        baseline = folder / "cub_baseline"
        output_of("nvcc", "-std=c++17", "-O3", "-arch=native", SOURCE, "-o", baseline)
        print_table(
            f"Compaction of {rows:,} rows, on the device, median ms",
            ["Rows kept", "CUB, values", "CUB, row numbers", "Sluice", "Over the faster"],
            compaction_rows(baseline, compaction, rows, folder),
        )
        print_table(
            "Sorting doubles with their row numbers, on the device, median ms",
            ["Rows", "CUB", "Sluice", "Over CUB"],
            [sort_row(baseline, min(rows, SORTED_ROWS), folder)],
        )
        header = ["Bins", "Keys", "CUB, on the device", "CUB, to the host", "Strategy"]
        print_table(
            f"Histograms of {rows:,} rows, median ms",
            [*header, "Sluice's scan, to the host", "Whole query", "Scan over CUB to the host"],
            (row for n in bins for row in histogram_rows(baseline, rows, n, skews, budget, folder)),
        )
