"""Writes TPC-H's tables as Parquet files and its queries as SQL files."""

import argparse
from pathlib import Path

from bench.options import SEED, positive
from bench.tpch.generate import write_tables
from bench.tpch.sql import texts


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.tpch", description=__doc__)
    parser.add_argument("--scale", type=positive, default=1)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--tables", type=Path, help="the folder for the tables")
    parser.add_argument("--queries", type=Path, help="the folder for the queries")
    options = parser.parse_args()
    if not (options.tables or options.queries):
        parser.error("give --tables, --queries or both")
    if options.tables:
        write_tables(options.scale, options.seed, options.tables)
    if options.queries:
        options.queries.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(texts(options.scale).values(), 1):
            (options.queries / f"{number:02}.sql").write_text(f"{text};\n")


if __name__ == "__main__":
    main()
