"""Prints the reference: python docs/write_functions.py > docs/functions.md"""

import itertools

import sluice

OPENING = """# Functions

Each means what it does in DuckDB, but for the [differences](sql.md#differences-from-duckdb).
[SQL](sql.md#expressions) has the operators and the rules that functions share, and
`from sluice_functions()` lists them as a table.

A parameter with `?` is optional, and one with `...` may repeat. A `time` is a date or a timestamp,
and a `value` has any type. An `item` has that of a list's items, or of a map's keys or values.
`write_functions.py` writes this page from the engine's list."""


def main() -> None:
    print(OPENING)
    functions = sluice.connect("cpu").sql("from sluice_functions()").to_arrow().to_pylist()
    for family, members in itertools.groupby(functions, lambda row: row["family"]):
        print(f"\n## {family}\n\n| Function | Parameters | Gives |\n|---|---|---|")
        alike = itertools.groupby(members, lambda row: (row["parameters"], row["meaning"]))
        for (parameters, meaning), rows in alike:
            names = ", ".join(f"`{row['name']}`" for row in rows)
            print(f"| {names} | {parameters} | {meaning} |")


if __name__ == "__main__":
    main()
