"""Generates the tables, and runs the queries over them."""

import tempfile
import time
from pathlib import Path

from bench.relational.contest import Contest
from bench.relational.query import Query, Suite, tables_in
from bench.tpch import frames, sql
from bench.tpch.generate import write_tables
from bench.workload import chosen


def queries(scale: float) -> list[Query]:
    both = zip(sql.texts(scale).items(), frames.forms(scale), strict=True)
    return [Query(name, text, form) for (name, text), form in both]


def run(contest: Contest, scale: float, seed: int, names: list[str] | None) -> None:
    if not (asked := chosen(queries(scale), names)):
        return
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        write_tables(scale, seed, Path(folder))
        print(f"\nGenerated in {time.perf_counter() - start:.1f} s")
        contest.run(Suite("tpch", f"scale {scale:g}", tables_in(Path(folder)), asked))
