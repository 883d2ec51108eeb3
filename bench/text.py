"""Text search over copies of a corpus of paragraphs, made distinct."""

import json
import os
import statistics
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import duckdb
import numpy as np
import polars as pl
import pyarrow
import pyarrow.compute
import pyarrow.parquet

import sluice
from bench.devices import Device
from bench.engines import POLARS_ENGINES, PolarsEngine
from bench.measure import figure, median_ms, print_table, require_same, run_once
from bench.text_queries import HEADLINE, OTHERS, Search

Count = Callable[[], int]
Times = dict[Search, dict[str, float]]

METHODS = ["direct", "frequency", "trigram"]


def make_table(corpus: Path, least_bytes: int) -> pyarrow.Table:
    """Each row starts with a number of its own, so even in a sorted dictionary copies lie apart."""
    compute = pyarrow.compute
    texts = pyarrow.parquet.read_table(corpus)["text"].combine_chunks().cast(pyarrow.string())
    copies = -(-least_bytes // compute.sum(compute.binary_length(texts)).as_py())
    numbers = 10**7 + np.random.default_rng(0).permutation(copies * len(texts))
    tags = (pyarrow.array(part).cast(pyarrow.string()) for part in np.split(numbers, copies))
    rows = [compute.binary_join_element_wise(own, texts, " ") for own in tags]
    return pyarrow.table({"text": pyarrow.chunked_array(rows)})


def count_sql(predicate: str) -> str:
    return f"select count(*) from t where {predicate}"


def count_in_sluice(db: sluice.Connection, predicate: str) -> int:
    return int(db.sql(count_sql(predicate)).to_arrow()[0][0].as_py())


def analyze(db: sluice.Connection, predicate: str) -> dict[str, Any]:
    plan = db.sql(f"explain analyze {count_sql(predicate)}").to_arrow()
    return dict(json.loads(plan["searches"][0].as_py())[0])


def forcing(method: str) -> Any:  # noqa: ANN401 - mock does not export the type.
    return mock.patch.dict(os.environ, SLUICE_SEARCH=method)


class Peers:
    def __init__(self, table: pyarrow.Table) -> None:
        self.duck = duckdb.connect()
        self.duck.register("source", table)
        self.duck.execute("create table t as from source")
        self.frame = pl.DataFrame(table)

    def _count_in_duckdb(self, predicate: str) -> int:
        return int(self.duck.execute(count_sql(predicate)).fetchall()[0][0])

    def _count_in_polars(self, test: pl.Expr, engine: PolarsEngine) -> int:
        return int(self.frame.lazy().select(test.sum()).collect(engine=engine).item())

    def at_their_best(self, search: Search) -> dict[str, Count]:
        def fastest(ways: Iterable[Count]) -> Count:
            return min(ways, key=lambda way: run_once(way).ms)

        spellings = (search.sql, *search.other_sql)
        best = {"duckdb": fastest(partial(self._count_in_duckdb, sql) for sql in spellings)}
        if search.polars:
            best["polars"] = fastest(
                partial(self._count_in_polars, test, engine)
                for test in search.polars
                for engine in POLARS_ENGINES
            )
        return best


def timed(what: str, count: Count, expected: int, runs: int) -> float:
    ms, found = median_ms(lambda _: count(), runs)
    require_same(what, [(found,)], [(expected,)])
    return ms


def report_builds(ours: dict[str, sluice.Connection]) -> None:
    """The first search of a GPU uploads the text, which is not counted."""
    rows = []
    for name, db in ours.items():
        with forcing("direct"):
            analyze(db, HEADLINE[0].sql)
        cells, kept = [name], 0
        for method in METHODS[1:]:
            with forcing(method):
                search = analyze(db, HEADLINE[0].sql)
            share = (search["signature_bytes"] - kept) / search["text_bytes"]
            kept = search["signature_bytes"]
            build = search["build"]
            cells += [f"{figure(build['ms'])} ({build['backend']})", f"{share:.1%}"]
        rows.append(cells)
    header = ["Back end", "Frequency, ms", "Memory", "Trigram, ms", "Memory"]
    print_table("Building signatures, and their share of the column", header, rows)


def report_speedups(title: str, times: Times, shares: dict[Search, float], ours: list[str]) -> None:
    def speedup(ms: dict[str, float], name: str) -> float:
        return min(ms["duckdb"], ms.get("polars", ms["duckdb"])) / ms[name]

    rows = [
        [
            f"`{search.sql}`",
            f"{figure(100 * shares[search])}%",
            *(figure(ms[peer]) if peer in ms else "" for peer in ("duckdb", "polars")),
            *(f"{figure(ms[name])} ({figure(speedup(ms, name))}x)" for name in ours),
        ]
        for search, ms in times.items()
    ]
    means = (statistics.geometric_mean(speedup(ms, name) for ms in times.values()) for name in ours)
    rows.append(["Geometric mean", "", "", "", *(f"{figure(mean)}x" for mean in means)])
    print_table(title, ["Predicate", "Rows", "DuckDB", "Polars", *ours], rows)


def report_methods(
    ours: dict[str, sluice.Connection], counts: dict[Search, int], runs: int
) -> None:
    def cell(search: Search, method: str) -> str:
        with forcing(method):
            plan = analyze(ours["cpu"], search.sql)
            if plan["method"] != method:
                return ""
            ways = (partial(count_in_sluice, db, search.sql) for db in ours.values())
            times = " / ".join(figure(timed(search.sql, way, counts[search], runs)) for way in ways)
        return f"{times} ({figure(100 * plan['candidates'] / plan['documents'])}%)"

    print_table(
        f"Each method forced: median ms on {' / '.join(ours)} (candidates)",
        ["Predicate", *METHODS, "Chosen"],
        (
            [
                f"`{search.sql}`",
                *(cell(search, method) for method in METHODS),
                analyze(ours["cpu"], search.sql)["method"],
            ]
            for search in [*HEADLINE, *OTHERS[:2]]
        ),
    )


def report_long_runs(runs: int) -> None:
    sizes = [10**6, 10**7, 10**8]
    predicates = ["text like '%a%a%a%a%a%a%b%'", "regexp_matches(text, '(a+)+b')"]
    rows = [[f"`{predicate}`"] for predicate in predicates]
    db = sluice.connect("cpu")
    for size in sizes:
        db.register("t", pyarrow.table({"text": ["a" * size]}))
        for predicate, cells in zip(predicates, rows, strict=True):
            with forcing("direct"):
                cells.append(
                    figure(timed(predicate, partial(count_in_sluice, db, predicate), 0, runs))
                )
    print_table("One run of a, median ms", ["Predicate", *(f"{size:,}" for size in sizes)], rows)


def run(corpus: Path, least_bytes: int, runs: int, devices: list[Device]) -> None:
    warnings.filterwarnings("ignore", ".* leaves part of a search to the CPU")
    table = make_table(corpus, least_bytes)
    print(f"{len(table):,} rows, {table.nbytes - 4 * len(table):,} bytes")
    ours = {"cpu": sluice.connect("cpu")}
    ours |= {device.name: device.connect() for device in devices if not device.default_limits}
    for db in ours.values():
        db.register("t", table)
    report_builds(ours)

    peers = Peers(table)
    counts: dict[Search, int] = {}
    for title, searches, own_runs in ("Text", HEADLINE, runs), ("Other searches", OTHERS, 3):
        times: Times = {}
        for search in searches:
            ways = peers.at_their_best(search)
            ways |= {name: partial(count_in_sluice, db, search.sql) for name, db in ours.items()}
            counts[search] = ways["duckdb"]()
            times[search] = {
                name: timed(f"{search.sql} on {name}", way, counts[search], own_runs)
                for name, way in ways.items()
            }
        shares = {search: counts[search] / len(table) for search in searches}
        report_speedups(f"{title}, median ms (speed-up)", times, shares, list(ours))
    report_methods({name: ours[name] for name in ("cpu", "cuda") if name in ours}, counts, runs)
    report_long_runs(3)
