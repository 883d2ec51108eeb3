"""Each function beside DuckDB's, over repeated values and over unique ones."""

import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import duckdb

import sluice
from bench.frames import ask
from bench.function_calls import COLUMNS, REPEATED, Call, calls_of, table_of
from bench.measure import Budget, figure, print_row, print_table, require_same

ROWS = 10_000_000
# DuckDB estimates these, or may take any row or order.
UNSPECIFIED = re.compile(
    r"approx|random|now|current|local|today|transaction|first|last$|any_value|mode|arg_m|product"
    r"|string_agg|list$|json_group|(list|array)_(distinct|intersect)|typeof|skewness|kurtosis"
)


def query_of(call: Call, result_type: str) -> str:
    """One row comes back, for which each value must be computed."""
    total = "max(v)"
    if result_type.endswith("]"):
        total = "max(len(v)), max(v[-1]::text)" if call.family == "Aggregates" else "max(v[-1])"
    elif result_type.startswith("MAP"):
        total = "max(cardinality(v))"
    elif result_type == "INTERVAL":
        total = "max(epoch(v))"
    elif result_type == "TIMESTAMP WITH TIME ZONE":
        total = "epoch(max(v))"
    return f"select {total} from ({values_of(call)})"


def values_of(call: Call) -> str:
    if call.family == "Aggregates":
        return f"select {call.text} v from t group by g"
    window = " over (partition by g order by id)" * (call.family == "Window functions")
    return f"select {call.text}{window} v from t"


def columns_of(call: Call) -> list[str]:
    words = set(re.findall(r"\w+(?![\w(])", values_of(call)))
    return [name for name in COLUMNS if name in words] or ["g"]


def own_calls(ours: Any, theirs: Any, wanted: Sequence[str] | None) -> list[Call]:  # noqa: ANN401
    """Without the names that DuckDB lists as aliases, and with those of one table together."""
    listed = theirs.execute("select function_name, alias_of from duckdb_functions()").fetchall()
    aliases = {name for name, original in listed if original}
    signatures = ours.execute("select name, parameters, family from sluice_functions()").fetchall()
    calls = [
        call
        for call in calls_of(signatures)
        if ({call.name, call.family} & set(wanted) if wanted else call.name not in aliases)
    ]
    return sorted(calls, key=columns_of)


def run(rows: int, budget: Budget, wanted: Sequence[str] | None) -> None:
    speed_ups: dict[tuple[str, str], list[tuple[float, str]]] = defaultdict(list)
    with duckdb.connect() as theirs, sluice.connect("cpu") as ours:
        theirs.execute("set timezone = 'UTC'")
        header = ["Values", "Call", "DuckDB, ms", "Sluice, ms", "Speed-up"]
        print_table(f"Functions of {rows:,} rows", header, [])
        for values, distinct_values in ("repeated", REPEATED), ("unique", rows):
            loaded: list[str] = []
            for call in own_calls(ours, theirs, wanted):
                if columns_of(call) != loaded:
                    loaded = columns_of(call)
                    table = table_of(loaded, rows, distinct_values)
                    for db in theirs, ours:
                        db.execute(f"create or replace table t as {table}")
                described = theirs.execute(f"describe {values_of(call)}").fetchall()
                query = query_of(call, described[0][1])
                expected, found = (
                    budget.time([partial(ask, db, query, None)], needs_warm_up=False)
                    for db in (theirs, ours)
                )
                if not UNSPECIFIED.match(call.name):
                    require_same(query, found.answer, expected.answer)
                speed_ups[call.family, values].append((expected.ms / found.ms, call.name))
                figures = map(figure, [expected.ms, found.ms, expected.ms / found.ms])
                print_row([values, f"`{call.text}`", *figures])
    header = ["Family", "Values", "Functions", "Mean", "Over twice as slow", "Worst"]
    print_table("Times as fast as DuckDB", header, [])
    for key, own in sorted(speed_ups.items()):
        mean = statistics.geometric_mean(ratio for ratio, _ in own)
        slow = sum(ratio < 0.5 for ratio, _ in own)
        worst, name = min(own)
        print_row([*key, str(len(own)), figure(mean), str(slow), f"{figure(worst)}, `{name}`"])
