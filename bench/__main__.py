import io
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb
import polars as pl
import pyarrow

from bench import (
    append,
    cliff,
    cold,
    crossfilter,
    cub,
    flights,
    frames,
    functions,
    groupby,
    joins,
    skew,
    star,
    text,
    weblog,
)
from bench.contest import Contest
from bench.devices import Device, find_devices, is_available
from bench.engines import PEERS
from bench.measure import Budget
from bench.options import TIME_LIMIT_S, parse_options
from bench.relational import contest as relational
from bench.relational.engines import Setup
from bench.relational.folder import read_suite
from bench.shapes import routing
from bench.shapes import suite as shapes
from bench.shapes.queries import Shape, generate
from bench.shapes.tables import write_tables
from bench.tables import TITLES
from bench.tpch import suite as tpch
from bench.workload import Workload, chosen


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


@cache
def devices(programs: Path) -> list[Device]:
    return find_devices(programs / "submit_latency")


def backends(options: Namespace) -> list[str]:
    asked = (name for name in TITLES if name in options.engines and name not in PEERS)
    return [name for name in asked if is_available(name)]


def engines(options: Namespace) -> list[str]:
    return [*(peer for peer in PEERS if peer in options.engines), *backends(options)]


def run_contest(options: Namespace, workloads: Iterable[Workload]) -> None:
    Contest(
        engines=engines(options),
        questions=options.queries,
        budget=Budget(options.runs, options.budget),
        checks=not options.no_check,
        save_to=options.save,
        bandwidth_bytes=options.bandwidth_bytes,
        floor_program=options.programs / "read_floor",
    ).run(workloads)


def relational_contest(options: Namespace) -> relational.Contest:
    return relational.Contest(
        engines=engines(options),
        budget=Budget(options.runs, options.budget),
        limit_s=options.time_limit or TIME_LIMIT_S,
        checks=not options.no_check,
        save_to=options.save,
        setup=Setup(options.files, options.memory_limit),
    )


def run_folder(options: Namespace) -> None:
    if not (options.queries and options.tables):
        print("The folder suite is skipped: it needs --queries and --tables")
        return
    relational_contest(options).run(read_suite(list(map(Path, options.queries)), options.tables))


def run_joins(options: Namespace) -> None:
    contest = replace(
        relational_contest(options),
        engines=[name for name in engines(options) if name != "polars"],
        budget=Budget(min(options.runs, 3), options.budget / 4),
        limit_s=options.time_limit or joins.LIMIT_S,
    )
    for rows in options.rows or [joins.ROWS]:
        joins.run(contest, rows, options.seed, options.queries)


def asked_shapes(options: Namespace) -> list[Shape]:
    return [
        shape
        for shape in generate(options.seed, options.count)
        if not options.queries or {shape.name, shape.kind} & set(options.queries)
    ]


def run_shapes(options: Namespace) -> None:
    contest = shapes.Contest(
        engines=engines(options),
        budget=Budget(min(options.runs, 3), options.budget / 4),
        resident=not options.files,
        checks=not options.no_check,
        save_to=options.save,
    )
    for rows in options.rows or [shapes.ROWS]:
        contest.run(rows, asked_shapes(options))


def run_auto(options: Namespace) -> None:
    budget = Budget(options.runs, options.budget / 4)
    for rows in options.rows or [shapes.ROWS]:
        with tempfile.TemporaryDirectory() as folder:
            tables = write_tables(rows, Path(folder))
            routing.run(tables, asked_shapes(options), backends(options), budget)


def run_skew(options: Namespace) -> None:
    budget = Budget(options.runs, options.budget / 8)  # It has about a thousand cells.
    for rows in options.rows or [skew.ROWS]:
        skew.run(rows, options.groups or skew.GROUPS, options.skews, backends(options), budget)


def run_star(options: Namespace) -> None:
    for rows in options.rows or [star.ROWS]:
        star.run(rows, backends(options), Budget(options.runs, options.budget))


def run_append(options: Namespace) -> None:
    for rows in options.rows or [append.ROWS]:
        append.run(options.flights, rows, 5 * options.runs, backends(options))


def run_frames(options: Namespace) -> None:
    frames.run(options.rows or frames.SIZES, Budget(options.runs, options.budget))


def run_functions(options: Namespace) -> None:
    for rows in options.rows or [functions.ROWS]:
        functions.run(rows, Budget(min(options.runs, 3), options.budget / 4), options.queries)


def run_crossfilter(options: Namespace) -> None:
    gpus = [backend for backend in backends(options) if backend != "cpu"]
    if not gpus:
        print("The crossfilter suite is skipped: it needs a GPU")
        return
    for rows in options.rows or [crossfilter.ROWS]:
        crossfilter.run(options.flights, rows, 5 * options.runs, gpus)


def run_cub(options: Namespace) -> None:
    if not (shutil.which("nvcc") and is_available("cuda")):
        print("The cub suite is skipped: it needs CUDA, and nvcc on PATH")
        return
    program, budget = options.programs / "compaction", Budget(options.runs, options.budget)
    for rows in options.rows or [cub.ROWS]:
        cub.run(program, rows, options.groups or cub.BINS, options.skews, budget)


def run_cold(options: Namespace) -> None:
    if not options.duckdb.exists():
        print(f"The cold suite is skipped: there is no {options.duckdb}; see --duckdb")
        return
    sizes, questions = options.rows or cold.SIZES, chosen(cold.QUESTIONS, options.queries)
    cold.run(options.sluice, options.duckdb, sizes, questions, min(options.runs, 3))


def run_text(options: Namespace) -> None:
    if not options.corpus:
        print("The text suite is skipped: it needs --corpus")
        return
    text.run(options.corpus, options.text_bytes, options.runs, devices(options.programs))


def run_cliff(options: Namespace) -> None:
    gpus = devices(options.programs)
    if not any(device.backend == "cuda" for device in gpus):
        print("The cliff suite is skipped: its floor is measured through CUDA")
        return
    for rows in options.rows or [cliff.ROWS]:
        cliff.run(options.programs / "read_floor", rows, 5 * options.runs, gpus)


def run_routing(options: Namespace) -> None:
    if not devices(options.programs):
        print("The routing suite is skipped: there is no GPU")
        return
    cases = [str(options.cases), str(options.most_rows), str(options.seed)]
    subprocess.run([options.programs / "route_quality", *cases], check=True)


def run_cluster(options: Namespace) -> None:
    from bench import cluster  # No other suite needs Dask.

    cluster.run(options.flights, options.copies, options.runs)


def run_cluster_tpch(options: Namespace) -> None:
    from bench.tpch import cluster

    cluster.run(options.scale, options.seed, min(options.runs, 3))


SUITES: dict[str, Callable[[Namespace], None]] = {
    "flights": lambda o: flights.run(o.flights, o.copies, o.runs, devices(o.programs)),
    "groupby": lambda o: run_contest(o, groupby.workloads(o.rows, o.variants)),
    "tpch": lambda o: tpch.run(relational_contest(o), o.scale, o.seed, o.queries),
    "folder": run_folder,
    "joins": run_joins,
    "shapes": run_shapes,
    "auto": run_auto,
    "weblog": lambda o: run_contest(o, weblog.workloads(o.rows)),
    "star": run_star,
    "append": run_append,
    "frames": run_frames,
    "functions": run_functions,
    "cold": run_cold,
    "text": run_text,
    "cliff": run_cliff,
    "skew": run_skew,
    "cub": run_cub,
    "crossfilter": run_crossfilter,
    "routing": run_routing,
    "cluster": run_cluster,
    "cluster-tpch": run_cluster_tpch,
}


def main() -> None:
    options = parse_options(SUITES)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    print(f"{processor()}, {os.cpu_count()} threads")
    print(f"DuckDB {duckdb.__version__}, Polars {pl.__version__}, PyArrow {pyarrow.__version__}")
    failed = []
    for suite in options.suites or SUITES:
        try:
            SUITES[suite](options)
        except Exception:  # A long run goes on to the other suites.
            traceback.print_exc()
            failed.append(suite)
    if failed:
        raise SystemExit(f"FAILED: {', '.join(failed)}")


if __name__ == "__main__":
    main()
