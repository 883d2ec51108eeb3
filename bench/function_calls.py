"""A typical call of each function, from its signature, and the table that the calls read."""

from collections.abc import Iterator
from dataclasses import dataclass

REPEATED = 1000
# `a` and `b` are two numbers from 0 up to the count of distinct values.
COLUMNS = {
    "g": "(i % 100)::int",
    "id": "i",
    "share": "(a + 1) / (distinct_values + 2)",
    "other_share": "(b + 1) / (distinct_values + 2)",
    "whole": "a + 1",
    "other_whole": "b + 1",
    "few": "(a % 12 + 1)::int",
    "flag": "a % 3 = 0",
    "words": "'Item ' || (a + 10000000) || ', in the shop'",
    "other_words": "'Item ' || (b + 10000000) || ', on the ship'",
    "moment": "timestamp '2015-01-01' + to_microseconds(a * (315360000000000 // distinct_values))",
    "other_moment": "timestamp '2015-01-01' + to_seconds(b * (315360000 // distinct_values))",
    "written": "strftime(moment, '%Y-%m-%d %H:%M:%S')",
    "items": "[a % 7, a, a // 2, 3]",
    "other_items": "[b, 3]",
    "nested": "[[a, 1], [2]]",
    "point": "[share, 1, 2]",
    "flags": "[flag, true]",
    "record": "{'n': a, 'word': 'w' || few}",
    "pairs": "map {3: a, 4: 1}",
    "entries": "[{'k': 3, 'v': a}]",
    "document": """('{"a": [' || a || ', 2], "b": {"c": "text"}}')::json""",
    "bytes": "encode(words)",
    "encoded": "hex(a + 268435456)",
    "label": "(['low', 'mid', 'high'])[a % 3 + 1]::enum('low', 'mid', 'high')",
}
# For each kind of parameter: its first argument, and any other for a second.
OPERANDS = {
    "number": ["share", "other_share"],
    "integer": ["whole", "other_whole"],
    "text": ["words", "other_words"],
    "value": ["whole", "other_whole"],
    "time": ["moment", "other_moment"],
    "list": ["items", "other_items"],
    "json": ["document", """'{"b": {"c": "text"}}'::json"""],
    "keys": ["[whole, 0]"],
    "field": ["extra := whole"],
    "vector": ["point", "[1, 0.5, 2]::double[]"],
    **{
        kind: [operand]
        for kinds, operand in {
            "bigint integer_or_text": "whole",
            "count month day hour minute seconds": "few",
            "y": "share",
            "x key": "other_share",
            "condition": "flag",
            "digits position step size offset": "2",
            "length": "8",
            "base": "16",
            "code_point": "64 + few",
            "piece": "'7'",
            "separator": "','",
            "characters": "'Ip'",
            "replacement": "'xy'",
            "pattern": "'%77%'",
            "escape": "'!'",
            "regex": r"'(\d\d),'",
            "fraction": "0.5",
            "part unit": "'month'",
            "width interval": "interval 1 day",
            "zone": "'Europe/Oslo'",
            "year": "1900 + whole % 200",
            "format": "'%Y-%m-%d %H:%M:%S'",
            "tiles item": "3",
            "lists": "nested",
            "numbers": "items",
            "positions": "[2, 1]",
            "booleans": "[true, false, true, true]",
            "lambda": "lambda v: v + 1",
            "test": "lambda v: v > 3",
            "reducer": "lambda so_far, v: so_far + v",
            "aggregate": "'sum'",
            "struct": "record",
            "name": "'n'",
            "entries": "entries",
            "map": "pairs",
            "path": "'$.a[0]'",
            "structure": """'{"a": ["INTEGER"]}'""",
            "blob": "bytes",
            "encoded": "encoded",
            "enum": "label",
        }.items()
        for kind in kinds.split()
    },
}
KEYWORDS = {"current_timestamp", "current_time", "localtime", "localtimestamp"}
# Where those would be outside a function's domain.
ARGUMENTS = {
    "acosh": "1 + share",
    "printf": "'%d of %s', whole, words",
    "format": "'{} of {}', whole, words",
    "strptime": "written, '%Y-%m-%d %H:%M:%S'",
    "try_strptime": "written, '%Y-%m-%d %H:%M:%S'",
    "to_timestamp": "whole",
    "repeat": "words, 2",
    "json_valid": "document::text",
    "struct_concat": "record, {'extra': whole}",
    "list_bool_and": "flags",
    "list_bool_or": "flags",
    "product": "1 + (share - 0.5) / 1000",
}


@dataclass(frozen=True)
class Call:
    family: str
    name: str
    text: str


def table_of(columns: list[str], rows: int, distinct_values: int) -> str:
    """Each product with a prime visits every value in turn."""
    return f"""
        select {", ".join(columns)} from (
            select {", ".join(f"{sql} as {name}" for name, sql in COLUMNS.items())} from (
                select i, {distinct_values} as distinct_values,
                    i * 7919 % distinct_values as a, (i + i // 7) * 104729 % distinct_values as b
                from range({rows}) r(i)))"""


def calls_of(signatures: list[tuple[str, str, str]]) -> Iterator[Call]:
    for name, parameters, family in signatures:
        kinds = parameters.replace(" IN", ",").split(", ") if parameters else []
        kinds = [kind.rstrip(".") for kind in kinds if not kind.endswith("?")]
        kinds += kinds[-1:] * parameters.endswith("...") * ("field" not in kinds)
        operands = (
            OPERANDS[kind][min(kinds[:place].count(kind), len(OPERANDS[kind]) - 1)]
            for place, kind in enumerate(kinds)
        )
        if name.startswith("array_") and "vector" in kinds:
            operands = (f"{operand}::double[3]" for operand in operands)
        arguments = ARGUMENTS.get(name) or (" in " if " IN " in parameters else ", ").join(operands)
        yield Call(family, name, name if name in KEYWORDS else f"{name}({arguments})")
