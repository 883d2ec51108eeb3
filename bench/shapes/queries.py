"""Random queries of six kinds. Each has one right answer, but for the order of tied rows."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Literal

import polars as pl

from bench.relational.query import Frames, PolarsForm
from bench.shapes.terms import Term, Terms, call, column

COUNT = Term("count(*)", pl.len())
# Each table's key, a text, a float, and an integer with a value that splits it.
JOINED = {
    "products": ("product", "category", "weight", "stock", 250),
    "accounts": ("account", "country", "score", "age", 50),
    "visits": ("session", "channel", "cost", "clicks", 10),
}


@dataclass(frozen=True)
class Rows:
    """The rest of a query after FROM, or a whole one."""

    sql: str
    form: PolarsForm
    sorted_by: list[int] = field(default_factory=list)  # Columns of the result.

    def then(self, sql: str, step: Callable[[pl.LazyFrame], pl.LazyFrame]) -> "Rows":
        return Rows(sql.replace("$", self.sql), lambda frames: step(self.form(frames)))

    def where(self, test: Term) -> "Rows":
        return self.then(f"$ where {test.sql}", lambda rows: rows.filter(test.expr))

    def select(self, terms: list[Term]) -> "Rows":
        return self.then(f"select {listed(terms)} from $", lambda rows: rows.select(named(terms)))

    def group(self, keys: list[Term], totals: list[Term]) -> "Rows":
        if not keys:
            return self.select(totals)
        exprs = named(keys + totals)
        return self.then(
            f"select {listed(keys + totals)} from $ group by all",
            lambda rows: rows.group_by(exprs[: len(keys)]).agg(exprs[len(keys) :]),
        )

    def sort(self, falling: dict[int, bool], limit: int | None) -> "Rows":
        def step(rows: pl.LazyFrame) -> pl.LazyFrame:
            names = [f"c{place}" for place in falling]
            rows = rows.sort(names, descending=list(falling.values()), nulls_last=True)
            return rows.head(limit) if limit else rows

        keys = ", ".join(f"c{place}{' desc' * down}" for place, down in falling.items())
        rows = self.then(f"$ order by {keys}{f' limit {limit}' if limit else ''}", step)
        return Rows(rows.sql, rows.form, list(falling))


@dataclass(frozen=True)
class Shape:
    name: str
    kind: str
    rows: Rows


def listed(terms: list[Term]) -> str:
    return ", ".join(f"{term.sql} as c{place}" for place, term in enumerate(terms))


def named(terms: list[Term]) -> list[pl.Expr]:
    return [term.expr.alias(f"c{place}") for place, term in enumerate(terms)]


class Queries(Terms):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.events = Rows("appended" if self.chance(1 / 8) else "events", lambda f: f["events"])

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, least: int, most: int, make: Callable[[], Term]) -> list[Term]:
        terms = [make() for _ in range(self.random.randint(least, most))]
        return list({term.sql: term for term in terms}.values())

    def filtered(self, share: float) -> Rows:
        if not self.chance(share):
            return self.events
        return self.events.where(self.condition(self.random.randint(0, 2)))

    def top_groups(self, rows: Rows, keys: list[Term], totals: list[Term]) -> Rows:
        if not keys or self.chance(0.5):
            return rows.group(keys, totals)
        order = {len(keys): True} | dict.fromkeys(range(len(keys)), False)
        return rows.group(keys, [COUNT, *totals]).sort(order, self.random.choice([10, 100]))

    def expression(self) -> Rows:
        rows, depth = self.filtered(0.6), self.random.randint(1, 3)
        if self.chance(0.15):
            return rows.select([column("id"), *self.some(1, 2, lambda: self.number(depth))])
        keys = self.some(0, 1, self.few_keys)
        return rows.group(keys, self.some(1, 3, lambda: self.total(depth)))

    def aggregate(self) -> Rows:
        totals = self.some(1, 3, lambda: self.one_of(lambda: self.total(0), self.statistic))
        keys = self.some(1, 2, self.any_key) if self.chance(0.85) else []
        return self.top_groups(self.filtered(0.3), keys, totals)

    def join(self) -> Rows:
        tables = self.random.sample(list(JOINED), self.random.choice([1, 1, 2]))
        rows = self.events
        for table in tables:
            rows = joined(rows, table, "left" if self.chance(0.3) else "inner")
        key, text, real, integer, middle = JOINED[tables[0]]
        test = Term(f"{integer} < {middle}", pl.col(integer) < middle)
        if self.chance(0.2):
            anti = self.chance(0.5)
            inner = f"select 1 from {tables[0]} j where j.{key} = e.{key} and {test.sql}"

            def form(frames: Frames) -> pl.LazyFrame:
                others = frames[tables[0]].filter(test.expr)
                return frames["events"].join(others, key, "anti" if anti else "semi")

            rows = Rows(f"{self.events.sql} e where {'not ' * anti}exists ({inner})", form)
            return rows.group(self.some(0, 1, self.few_keys), [self.total(1)])
        if self.chance(0.6):
            both = call("{} and {}", operator.and_, test, self.condition(1))
            rows = rows.where(self.random.choice([test, both]))
        mixed = call("avg({} * {})", lambda a, b: (a * b).mean(), column(real), self.real(0))
        keys = [column(text), *self.some(0, 1, self.few_keys)]
        return self.top_groups(rows, keys, [mixed, *self.some(0, 1, lambda: self.total(1))])

    def windowed(self, parts: list[str]) -> Term:
        """Ranks may have ties. Other functions have an order without any."""
        by, tied = self.random.choice(["ts", "ts", "id", "x"]), self.column("fare bytes due")
        value, n = self.column("fare y qty bytes"), self.random.randint(2, 100)
        split = f"partition by {', '.join(parts)} " * bool(parts)
        frame = f" rows between {n - 1} preceding and current row"

        def over(function: str, expr: pl.Expr, extent: str = "") -> Term:
            sql = f"{function.format(value.sql)} over ({split}order by {by}{extent})"
            return Term(sql, expr.over(parts or pl.lit(0), order_by=by))

        def within(sql: str, expr: pl.Expr) -> Term:
            return Term(sql, expr.over(parts) if parts else expr)

        v, ranked = value.expr, f"over ({split}order by {tied.sql} desc)"
        return self.one_of(
            lambda: within(f"row_number() over ({split}order by {by})", pl.col(by).rank("ordinal")),
            lambda: within(f"rank() {ranked}", tied.expr.rank("min", descending=True)),
            lambda: within(f"dense_rank() {ranked}", tied.expr.rank("dense", descending=True)),
            lambda: over("{0} - lag({0})", v.diff()),
            lambda: over("lead({}, 2)", v.shift(-2)),
            lambda: over("first_value({})", v.first()),
            lambda: over("sum({})", v.cum_sum()),
            lambda: over("max({})", v.cum_max()),
            lambda: over("avg({})", v.rolling_mean(n, min_samples=1), frame),
            lambda: over("min({})", v.rolling_min(n, min_samples=1), frame),
            lambda: over("stddev({})", v.rolling_std(n, min_samples=2), frame),
            lambda: within(f"{value.sql} / sum({value.sql}) over ({split})", v / v.sum()),
        )

    def window(self) -> Rows:
        names = ["account", "product", "session", "kind", "city", "url"]
        parts = self.random.sample(names, self.random.choice([0, 1, 1, 1, 1, 2]))
        rows = self.filtered(0.4)
        if parts and self.chance(0.25):
            most, by = self.random.choice([1, 1, 3, 20]), self.random.choice(["ts", "x"])
            rank = f"row_number() over (partition by {', '.join(parts)} order by {by} desc)"
            test = pl.col(by).rank("ordinal", descending=True).over(parts) <= most
            best = rows.then(f"$ qualify {rank} <= {most}", lambda own: own.filter(test))
            return best.select([column("id"), self.column("fare kind ts")])
        rows = rows.select([column("id"), *self.some(1, 2, lambda: self.windowed(parts))])
        if self.chance(0.5):
            return rows
        totals = [Term("avg(c1)", pl.col("c1").mean()), Term("max(c1)", pl.col("c1").max())]
        return rows.then("($)", lambda own: own).select(totals)

    def sort(self) -> Rows:
        def key() -> Term:
            names = "fare tip x ts due qty bytes price account session kind city url email"
            return self.column(names) if self.chance(0.8) else self.number(1)

        keys = self.some(1, 3, key)
        limit = self.random.choice([None, None, None, 10, 100, 1000, 100_000])
        if limit:
            keys.append(column("id"))
        others = self.some(0, 2, lambda: self.column("id fare kind ts email"))
        order = {place: self.chance(0.4) for place in range(len(keys))}
        return self.filtered(0.4).select(keys + others).sort(order, limit)

    def strings(self) -> Rows:
        depth = self.random.choice([0, 1, 1, 2])
        text, test = self.text(max(depth, 1)), self.text_condition(depth)
        if self.chance(0.35):
            return self.events.where(test).group(self.some(0, 1, self.few_keys), [self.total(0)])
        rows = self.filtered(0.4)
        if self.chance(0.15):
            return rows.select([column("id"), text])
        if self.chance(0.4):
            return self.top_groups(rows, [text], [self.total(0)])
        total = self.one_of(
            lambda: call("avg(length({}))", lambda v: v.str.len_chars().mean(), text),
            lambda: call("count(distinct {})", lambda v: v.drop_nulls().n_unique(), text),
            lambda: call("max({})", lambda v: v.max(), text),
        )
        return rows.group(self.some(0, 1, self.few_keys), [total])


def joined(rows: Rows, table: str, how: Literal["left", "inner"]) -> Rows:
    key = JOINED[table][0]
    return Rows(
        f"{rows.sql} {how} join {table} using ({key})",
        lambda frames: rows.form(frames).join(frames[table], key, how),
    )


KINDS: dict[str, Callable[[Queries], Rows]] = {
    "expression": Queries.expression,
    "aggregate": Queries.aggregate,
    "join": Queries.join,
    "window": Queries.window,
    "sort": Queries.sort,
    "text": Queries.strings,
}


def generate(seed: int, count: int) -> list[Shape]:
    """The kinds take turns, and a query depends only on the seed and its number."""
    kinds = list(KINDS)
    return [
        Shape(f"s{number}", kind, KINDS[kind](Queries(Random(f"{seed} {number}"))))
        for number in range(count)
        for kind in [kinds[number % len(kinds)]]
    ]
