"""Whole processes, from their start to their exit: `sluice query` and DuckDB's command line."""

import io
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.csv

from bench import weblog, weblog_queries
from bench.engines import decoded
from bench.measure import figure, print_row, print_table
from bench.oracle import Oracle
from bench.workload import Question, chosen

SIZES = [10**6, 10**7]
FORMATS = ["parquet", "csv"]
LAUNCHER = Path(__file__).with_name("launch.py")

QUESTIONS = [
    *chosen(weblog_queries.QUESTIONS, ["w1", "w2", "w8", "w16"]),
    # The log is in order of time, so Parquet's statistics rule out most row groups.
    Question(
        "w21 widths on one day",
        "select width, count(*) as n from t where seen_on = '2024-03-15' group by width",
        lambda t: t.filter(pl.col("seen_on") == pl.date(2024, 3, 15)).group_by("width").len(),
    ),
]


@dataclass(frozen=True)
class Cost:
    ms: float
    peak_bytes: float


def run_process(command: list[str]) -> tuple[Cost, bytes]:
    launcher = [sys.executable, "-I", "-S", str(LAUNCHER)]
    done = subprocess.run(
        [*launcher, *command], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True
    )
    output, _, figures = done.stdout.removesuffix(b"\n").rpartition(b"\n")
    return Cost(*map(float, figures.split())), output + b"\n"


def median_cost(command: list[str], runs: int, oracle: Oracle) -> Cost:
    """An untimed run brings the program into the page cache, where the file already is."""
    _, output = run_process(command)
    oracle.require(" ".join(command), pyarrow.csv.read_csv(io.BytesIO(output)))
    costs = [run_process(command)[0] for _ in range(runs)]
    return Cost(
        statistics.median(cost.ms for cost in costs),
        statistics.median(cost.peak_bytes for cost in costs),
    )


def written(db: duckdb.DuckDBPyConnection, rows: int, folder: Path) -> Iterator[Path]:
    """DuckDB writes each file, with its defaults, and keeps the rows as `t`."""
    db.register("t", decoded(weblog.generate(rows)))
    for extension in FORMATS:
        path = folder / f"views.{extension}"
        db.execute(f"copy t to '{path}'")
        with path.open() as file:
            os.fsync(file.fileno())  # Or else the disk would be written during a timed run.
        yield path


def run(sluice: Path, duck: Path, sizes: list[int], questions: list[Question], runs: int) -> None:
    commands = [
        [str(duck), "-init", os.devnull, "-batch", "-csv", "-c"],
        [str(sluice), "query", "--format", "csv"],
    ]
    header = ["Rows", "File", "Query", "DuckDB, ms", "Sluice, ms", "Ratio"]
    header += ["DuckDB, MB", "Sluice, MB", "Ratio", "Sluice's time over the size before"]
    print_table("Cold processes: median time and peak memory", header, [])
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    earlier_ms: dict[tuple[str, str], float] = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows, path in ((n, path) for n in sizes for path in written(db, n, Path(folder))):
            file = f"{path.suffix[1:]}, {figure(path.stat().st_size / 1e6)} MB"
            for question in questions:
                oracle = Oracle(db, question, db.sql(question.sql))
                sql = question.sql.replace(" from t", f" from '{path}'")
                theirs, ours = (median_cost([*command, sql], runs, oracle) for command in commands)
                before = earlier_ms.get((path.suffix, question.name))
                earlier_ms[path.suffix, question.name] = ours.ms
                print_row(
                    [
                        *(f"{rows:,}", file, question.name),
                        *compared(theirs.ms, ours.ms),
                        *compared(theirs.peak_bytes / 1e6, ours.peak_bytes / 1e6),
                        figure(ours.ms / before) if before else "",
                    ]
                )


def compared(theirs: float, ours: float) -> list[str]:
    ratio = f"{ours / theirs:.2f}"
    return [figure(theirs), figure(ours), f"**{ratio}**" if ours > theirs else ratio]
