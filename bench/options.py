"""The command line of `python -m bench`."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from bench.groupby import VARIANTS
from bench.keys import SKEWS
from bench.tables import TITLES

ROOT = Path(__file__).resolve().parent.parent
DUCKDB_CLI = ROOT / ".env-duckdb/bin/duckdb"
SEED = 2
TIME_LIMIT_S = 30


def count(text: str) -> int:
    """Also reads 1e8."""
    if (value := int(float(text))) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not at least 1")
    return value


def positive(text: str) -> float:
    if not (value := float(text)) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return value


def parse_options(suites: Iterable[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description="Prints its tables as Markdown.")
    add = parser.add_argument
    add("suites", nargs="*", choices=list(suites), help="default: all")
    add("--rows", type=count, nargs="+", help="sizes of generated tables, if not each suite's own")
    add(
        "--runs",
        type=count,
        default=9,
        help="timed runs; five times as many for cliff and crossfilter",
    )
    add("--programs", type=Path, default=ROOT / "build/bench", help="its C++ parts")

    engines = ["duckdb", "polars", "cpu", "cuda"]
    add(
        "--engines",
        nargs="+",
        choices=TITLES,
        default=engines,
        help="of groupby, tpch, folder, joins, shapes, weblog, star, skew and crossfilter",
    )
    add(
        "--queries",
        nargs="+",
        metavar="NAME",
        help="such as q10 or w3; default: all. For folder: SQL files, or folders of them",
    )
    add("--seed", type=int, default=SEED, help="of tpch, joins, shapes and routing")
    add("--budget", type=float, default=0.4, help="seconds of timed runs for a query and engine")

    add = parser.add_argument_group("groupby, tpch, folder, joins, shapes and weblog").add_argument
    add("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS), help="of groupby")
    add("--no-check", action="store_true", help="as it also is without duckdb")
    add("--save", type=Path, help="appends JSON lines, for `python -m bench.report`")
    add("--bandwidth-bytes", type=count, default=2**31, help="read to measure memory's speed")

    add = parser.add_argument_group("tpch, folder and joins").add_argument
    add("--scale", type=positive, default=10, help="of tpch; 1 has 6 million line items")
    add("--tables", type=Path, help="of folder: a folder with a Parquet file for each table")
    add("--memory-limit", type=count, help="of each engine, in bytes")
    add("--time-limit", type=positive, help="seconds for a query's first run: 30, or 5 in joins")

    add = parser.add_argument_group("shapes and auto").add_argument
    add("--count", type=count, default=500, help="of queries; --queries takes s0, s1 or a kind")
    add("--files", action="store_true", help="reads Parquet files in every run, as in tpch")

    add = parser.add_argument_group("skew and cub").add_argument
    add("--groups", type=count, nargs="+", help="skew adds each n + 1, and the edges between them")
    add("--skews", nargs="+", choices=SKEWS, default=SKEWS)

    add = parser.add_argument_group("cold").add_argument
    add("--sluice", type=Path, default=ROOT / "build/sluice", help="the command")
    add("--duckdb", type=Path, default=DUCKDB_CLI, help="its command line")

    add = parser.add_argument_group("flights, crossfilter and cluster").add_argument
    add("--flights", type=Path, default=ROOT / "data/flights-3m.parquet")
    add(
        "--copies",
        type=count,
        default=100,
        help="of the 3 million flights; crossfilter takes --rows",
    )

    add = parser.add_argument_group("text").add_argument
    add("--corpus", type=Path, help="a Parquet file with a column `text`")
    add("--text-bytes", type=count, default=10**9, help="at least, after copying")

    add = parser.add_argument_group("routing").add_argument
    add("--cases", type=count, default=204)
    add("--most-rows", type=count, default=10**9, help="of a case")
    return parser.parse_args()
