"""Any folder of SQL files, one query in each, over a folder of Parquet files, one for each table.

For TPC-DS, build `dsdgen` from gregrahn/tpcds-kit, and convert its output to Parquet with the types
in its `tools/tpcds.sql`. The queries are in `extension/tpcds/dsdgen/queries` of duckdb/duckdb.

    python -m bench folder --queries tpcds/queries --tables tpcds/sf1
    python -m bench folder --queries tpcds/queries/{04,72}.sql --tables tpcds/sf1
"""

from pathlib import Path

from bench.relational.query import Query, Suite, tables_in


def read_suite(sources: list[Path], folder: Path) -> Suite:
    """Each source is a SQL file or a folder of them."""
    files = [
        f for path in sources for f in (sorted(path.glob("*.sql")) if path.is_dir() else [path])
    ]
    if not files:
        raise FileNotFoundError(f"there is no .sql file in {', '.join(map(str, sources))}")
    if not (tables := tables_in(folder)):
        raise FileNotFoundError(f"there is no .parquet file in {folder}")
    queries = [Query(file.stem, file.read_text(encoding="utf-8")) for file in files]
    return Suite("folder", "/".join(folder.resolve().parts[-2:]), tables, queries)
