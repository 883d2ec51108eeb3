"""The Star Schema Benchmark, on the columns that its queries read."""

import math
import statistics
from datetime import date, timedelta
from functools import partial

import duckdb
import numpy as np
import pyarrow

import sluice
from bench.generate import random_table
from bench.measure import Budget, figure, print_row, print_table, require_same, rows_of, run_once
from bench.star_queries import QUERIES
from bench.tables import TITLES

ROWS = 60_000_000
ROWS_AT_SCALE_ONE = 6_000_000
MOST_LINES_OF_AN_ORDER = 7
FIRST_DAY, LAST_ORDER, LAST_DAY = date(1992, 1, 1), date(1998, 8, 2), date(1998, 12, 31)
NATIONS = {
    "AFRICA": ["ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE"],
    "AMERICA": ["ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES"],
    "ASIA": ["CHINA", "INDIA", "INDONESIA", "JAPAN", "VIETNAM"],
    "EUROPE": ["FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM"],
    "MIDDLE EAST": ["EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA"],
}


def drawn_from(kinds: list[dict[str, str]], key: str, rows: int) -> pyarrow.Table:
    chosen = np.random.default_rng(rows).integers(len(kinds), size=rows)
    keys = pyarrow.array(np.arange(1, rows + 1, dtype=np.int32))
    return pyarrow.Table.from_pylist(kinds).take(chosen).append_column(key, keys)


def companies(side: str, key: str, rows: int) -> pyarrow.Table:
    places = [
        {f"{side}_region": region, f"{side}_nation": nation, f"{side}_city": f"{nation:9.9}{city}"}
        for region, nations in NATIONS.items()
        for nation in nations
        for city in range(10)
    ]
    return drawn_from(places, key, rows)


def parts(rows: int) -> pyarrow.Table:
    brands = [
        {"p_mfgr": f"MFGR#{m}", "p_category": f"MFGR#{m}{c}", "p_brand": f"MFGR#{m}{c}{b}"}
        for m in range(1, 6)
        for c in range(1, 6)
        for b in range(1, 41)
    ]
    return drawn_from(brands, "p_partkey", rows)


def dates() -> pyarrow.Table:
    days = [FIRST_DAY + timedelta(n) for n in range((LAST_DAY - FIRST_DAY).days + 1)]
    numbers = {
        "d_datekey": [int(f"{day:%Y%m%d}") for day in days],
        "d_year": [day.year for day in days],
        "d_yearmonthnum": [int(f"{day:%Y%m}") for day in days],
        "d_weeknuminyear": [int(f"{day:%j}") // 7 + 1 for day in days],
    }
    columns = {name: np.array(values, np.int32) for name, values in numbers.items()}
    return pyarrow.table({**columns, "d_yearmonth": [f"{day:%b%Y}" for day in days]})


def generate(rows: int) -> dict[str, pyarrow.Table]:
    scale = rows / ROWS_AT_SCALE_ONE
    tables = {
        "dates": dates(),
        "customer": companies("c", "c_custkey", math.ceil(30_000 * scale)),
        "supplier": companies("s", "s_suppkey", math.ceil(2_000 * scale)),
        "part": parts(math.ceil(200_000 * min(scale, 1 + int(math.log2(max(scale, 1)))))),
    }
    order_days = tables["dates"]["d_datekey"].to_numpy()[: (LAST_ORDER - FIRST_DAY).days + 1]

    def columns(random: np.random.Generator, _first: int, count: int) -> dict[str, object]:
        lines = random.integers(1, MOST_LINES_OF_AN_ORDER + 1, count)
        customer, supplier, part = (
            random.integers(1, len(tables[name]) + 1, count)
            for name in ("customer", "supplier", "part")
        )
        retail_cents = 90_000 + part // 10 % 20_001 + 100 * (part % 1000)
        units, discount = random.integers(1, 51, count), random.integers(11, size=count)
        values = {
            "lo_orderdate": random.choice(order_days, count).repeat(lines)[:count],
            "lo_custkey": customer.repeat(lines)[:count],
            "lo_suppkey": supplier,
            "lo_partkey": part,
            "lo_quantity": units,
            "lo_discount": discount,
            "lo_extendedprice": units * retail_cents,
            "lo_revenue": units * retail_cents * (100 - discount) // 100,
            "lo_supplycost": 6 * retail_cents // 10,
        }
        return {name: column.astype(np.int32) for name, column in values.items()}

    return {**tables, "lineorder": random_table(rows, columns)}


def ask_duckdb(db: duckdb.DuckDBPyConnection, sql: str) -> pyarrow.Table:
    return db.execute(sql).to_arrow_table()


def run(rows: int, backends: list[str], budget: Budget) -> None:
    oracle = duckdb.connect()
    engines = {backend: sluice.connect(backend) for backend in backends}
    for name, table in generate(rows).items():
        oracle.from_arrow(table).create(name)
        for db in engines.values():
            db.register(name, table)
    header = ["Query", "DuckDB"]
    header += [f"{TITLES[backend]}{run}" for backend in backends for run in ("", ", first run")]
    print_table(f"Star schema, {rows:,} rows, median ms", header, [])
    speed_ups: dict[str, list[float]] = {backend: [] for backend in backends}
    for name, sql in QUERIES.items():
        theirs = budget.time([partial(ask_duckdb, oracle, sql)])
        cells = [name, figure(theirs.ms)]
        for backend, db in engines.items():
            first = run_once(partial(db.sql, sql))
            ours = budget.time([partial(db.sql, sql)])
            for found in (first.answer, ours.answer):
                require_same(
                    f"{name} on {backend}", rows_of(found.to_arrow()), rows_of(theirs.answer)
                )
            speed_ups[backend].append(theirs.ms / ours.ms)
            cells += [figure(ours.ms), figure(first.ms)]
        print_row(cells)
    means = [f"**{figure(statistics.geometric_mean(each))}x**" for each in speed_ups.values()]
    print_row(["Geometric mean", "", *(cell for mean in means for cell in (mean, ""))])
