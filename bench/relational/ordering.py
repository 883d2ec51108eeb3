"""Reads a query's outermost ORDER BY and LIMIT from DuckDB's syntax tree."""

import json
from dataclasses import dataclass
from typing import Any

import duckdb

type Node = dict[str, Any]


@dataclass(frozen=True)
class Ranking:
    """The query without its LIMIT and OFFSET, and with any sort key that it lacked as a column."""

    sql: str
    keys: list[int]
    offset: int


def parse(db: duckdb.DuckDBPyConnection, sql: str) -> Node:
    tree: Node = json.loads(db.execute("select json_serialize_sql(?)", [sql]).fetchall()[0][0])
    if tree["error"] or len(tree["statements"]) != 1:
        raise duckdb.InvalidInputException("only a single query can be checked")
    return tree


def modifier(tree: Node, kind: str) -> Node:
    found = (each for each in tree["statements"][0]["node"]["modifiers"] if each["type"] == kind)
    return next(found, {})


def is_ordered_or_limited(tree: Node) -> bool:
    return bool(modifier(tree, "ORDER_MODIFIER") or modifier(tree, "LIMIT_MODIFIER"))


def columns_meant(key: Node, names: list[str]) -> list[int]:
    """The result's columns that a sort key names: by ALL, by position or by name."""
    if key["class"] == "STAR":
        return list(range(len(names)))
    if key["class"] == "CONSTANT":
        return [key["value"]["value"] - 1]
    name = [part.lower() for part in key.get("column_names", [])]
    return [index for index, own in enumerate(names) if [own.lower()] == name][:1]


def ranking(db: duckdb.DuckDBPyConnection, sql: str) -> Ranking:
    tree, names = parse(db, sql), db.sql(sql).columns
    query, limit = tree["statements"][0]["node"], modifier(tree, "LIMIT_MODIFIER")
    query["modifiers"] = [each for each in query["modifiers"] if each is not limit]
    keys, width = [], len(names)
    for order in modifier(tree, "ORDER_MODIFIER").get("orders", []):
        if meant := columns_meant(order["expression"], names):
            keys += meant
        elif "select_list" in query:
            query["select_list"].append(order["expression"])
            keys.append(width)
            width += 1
        else:
            raise duckdb.InvalidInputException("a set operation's sort key must name a column")
    text = db.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0][0]
    return Ranking(text, keys, limit["offset"]["value"]["value"] if limit.get("offset") else 0)
