"""Replays the SQL that vgplot sent for each example of Mosaic's gallery, beside DuckDB."""

import json
import math
import re

import duckdb

MODES = ["preagg_on", "preagg_off"]
# Which rows these give is unspecified.
DRAWS = re.compile(r"\bSAMPLE\b|OVER \(PARTITION BY \w+\)", re.IGNORECASE)
CUTS = re.compile(r"\bLIMIT \d+")


def as_doubles(sql):
    """DuckDB does not always give a long decimal its nearest double."""
    return re.sub(r"\((-?\d+\.\d+)\)::DOUBLE", r"(\1e0)", sql)


def arranged(table):
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return sorted(
        rows, key=lambda row: [f"{x + 0:.7g}" if isinstance(x, float) else str(x) for x in row]
    )


def is_close(ours, theirs):
    if isinstance(ours, float) and theirs is not None:
        return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-9) or str(ours) == str(theirs)
    return ours == theirs


def replay(outside_data, mode, connect, path_of):
    """`path_of` gives the name by which a file of the gallery is read."""
    folder = outside_data / "mosaic"
    for example, statements in json.loads((folder / "captured.json").read_text())[mode].items():
        db, duck = connect(), duckdb.connect(config={"threads": 1})
        for sql in statements:
            expected = duck.execute(as_doubles(sql).replace("{data}", str(folder / "data")))
            found = db.sql(
                re.sub(r"\{data\}/([^']+)", lambda name: path_of(folder / "data" / name[1]), sql)
            )
            for create in filter(DRAWS.search, sql.split(";\n") if "CREATE" in sql else []):
                name = re.search(r'EXISTS ("\w+")', create)[1]
                duck.register("drawn", db.sql(f"from {name}").to_arrow())
                duck.execute(f"create or replace table {name} as from drawn")
            if not sql.startswith("CREATE"):
                compare(found.to_arrow(), expected.to_arrow_table(), f"{example}: {sql}")
        db.close()


def compare(found, expected, sql):
    assert (found.column_names, found.num_rows) == (expected.column_names, expected.num_rows), sql
    if CUTS.search(sql) and (order := re.search(r'ORDER BY "(\w+)"', sql)):
        found, expected = found.select([order[1]]), expected.select([order[1]])
    for ours, theirs in zip(arranged(found), arranged(expected), strict=True):
        assert all(map(is_close, ours, theirs)), (ours, theirs, sql)
