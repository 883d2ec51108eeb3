"""Random expressions, each written both in SQL and for Polars."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from random import Random

import polars as pl

from bench.shapes.tables import DOMAINS, KINDS, WORDS


@dataclass(frozen=True)
class Term:
    sql: str
    expr: pl.Expr


type Maker = Callable[[], Term]

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def column(name: str) -> Term:
    return Term(name, pl.col(name))


def call(form: str, expr: Callable[..., pl.Expr], *args: Term) -> Term:
    return Term(form.format(*(arg.sql for arg in args)), expr(*(arg.expr for arg in args)))


def chosen(when: Term, then: Term, otherwise: Term) -> Term:
    form = "case when {} then {} else {} end"
    return call(form, lambda c, a, b: pl.when(c).then(a).otherwise(b), when, then, otherwise)


class Terms:
    """No expression overflows, divides by zero or leaves a function's domain."""

    def __init__(self, random: Random) -> None:
        self.random = random

    def one_of(self, *makers: Maker) -> Term:
        return self.random.choice(makers)()

    def column(self, names: str) -> Term:
        return column(self.random.choice(names.split()))

    def integer(self, depth: int) -> Term:
        if depth <= 0:
            return self.column("qty delay bytes account product")
        a, b, n = self.integer(depth - 1), self.integer(0), self.random.randint(2, 97)
        return self.one_of(
            lambda: call("({} + {})", operator.add, a, b),
            lambda: call("({} - {})", operator.sub, a, b),
            lambda: call("({} * qty)", lambda v: v * pl.col("qty"), a),
            lambda: call(f"(abs({{}}) % {n})", lambda v: v.abs() % n, a),
            lambda: call(f"(abs({{}}) // {n})", lambda v: v.abs() // n, a),
            lambda: call("greatest({}, {})", pl.max_horizontal, a, b),
            lambda: call(f"coalesce({{}}, {n})", lambda v: v.fill_null(n), a),
            lambda: chosen(self.condition(depth - 1), a, b),
            lambda: call("floor({})::bigint", lambda v: v.floor().cast(pl.Int64), self.real(0)),
            self.time_part,
            lambda: Term(
                "date_diff('day', ts, ended)",
                (pl.col("ended").dt.date() - pl.col("ts").dt.date()).dt.total_days(),
            ),
        )

    def positive(self) -> Term:
        return self.column("fare fare qty bytes")

    def real(self, depth: int) -> Term:
        if depth <= 0:
            return self.column("fare tip x y")
        a, b, n = self.real(depth - 1), self.real(0), self.random.randint(2, 400) / 8
        return self.one_of(
            lambda: call("({} + {})", operator.add, a, b),
            lambda: call("({} - {})", operator.sub, a, b),
            lambda: call("({} * {})", operator.mul, a, self.one_of(lambda: b, self.positive)),
            lambda: call("({} / {})", operator.truediv, a, self.positive()),
            lambda: call(f"({{}} * {n})", lambda v: v * n, a),
            lambda: call("sqrt(abs({}))", lambda v: v.abs().sqrt(), a),
            lambda: call("ln({})", lambda v: v.log(), self.positive()),
            lambda: call("pow({}, 2)", lambda v: v.pow(2), b),
            lambda: call("round({}, 1)", lambda v: v.round(1, "half_away_from_zero"), a),
            lambda: call("least({}, {})", pl.min_horizontal, a, b),
            lambda: call("coalesce({}, 0)", lambda v: v.fill_null(0), a),
            lambda: chosen(self.condition(depth - 1), a, b),
        )

    def decimal(self, depth: int) -> Term:
        price, rate = pl.col("price"), pl.col("rate")
        if depth <= 0:
            return column("price")
        return self.one_of(
            lambda: Term("(price * qty)", price * pl.col("qty")),
            lambda: Term("(price * (1 - rate))", price * (1 - rate)),
            lambda: Term("(price * qty * (1 + rate))", price * pl.col("qty") * (1 + rate)),
            lambda: chosen(self.condition(depth - 1), column("price"), Term("0", pl.lit(0))),
        )

    def number(self, depth: int) -> Term:
        return self.random.choices([self.integer, self.real, self.decimal], [3, 4, 1])[0](depth)

    def time_part(self) -> Term:
        parts = {"year": "year", "month": "month", "day": "day", "hour": "hour"}
        parts |= {"minute": "minute", "isodow": "weekday", "quarter": "quarter", "week": "week"}
        name, method = self.random.choice(list(parts.items()))
        time = self.column("ts ended")
        return call(f"{name}({{}})", lambda v: getattr(v.dt, method)().cast(pl.Int64), time)

    def period(self) -> Term:
        units = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo", "year": "1y"}
        unit, every = self.random.choice(list(units.items()))
        return self.one_of(
            lambda: Term(f"date_trunc('{unit}', ts)", pl.col("ts").dt.truncate(every)),
            lambda: Term(f"date_trunc('{unit}', ts)", pl.col("ts").dt.truncate(every)),
            lambda: Term("ended::date", pl.col("ended").dt.date()),
            lambda: Term("strftime(ts, '%Y-%m')", pl.col("ts").dt.strftime("%Y-%m")),
        )

    def bin(self) -> Term:
        n = self.random.randint(2, 20)
        return self.one_of(
            lambda: call(f"floor({{}} / {n})", lambda v: (v / n).floor(), self.real(0)),
            lambda: call(
                f"floor(ln({{}}) * {n})", lambda v: (v.log() * n).floor(), self.positive()
            ),
            lambda: call(f"abs({{}}) % {n}", lambda v: v.abs() % n, self.integer(1)),
        )

    def condition(self, depth: int) -> Term:
        sign, compare = self.random.choice(list(COMPARISONS.items()))
        n, kinds = self.random.randint(5, 45), self.random.sample(KINDS, 3)
        since = datetime(2023 + n % 3, 1 + n % 12, 1)
        if depth <= 0:
            return self.one_of(
                lambda: call(f"{{}} {sign} {n}", lambda v: compare(v, n), self.column("qty delay")),
                lambda: call(f"{{}} {sign} {n}", lambda v: compare(v, n), self.column("fare y")),
                lambda: Term(f"kind in {tuple(kinds)}", pl.col("kind").is_in(kinds)),
                lambda: Term(f"ts {sign} '{since}'", compare(pl.col("ts"), since)),
                lambda: Term("tip is not null", pl.col("tip").is_not_null()),
                lambda: column("paid"),
            )
        a, b = self.condition(depth - 1), self.condition(0)
        return self.one_of(
            lambda: call("({} and {})", operator.and_, a, b),
            lambda: call("({} or {})", operator.or_, a, b),
            lambda: call(f"{{}} {sign} {{}}", compare, self.real(depth), self.real(0)),
            lambda: call(f"{{}} {sign} {{}}", compare, self.integer(depth), self.integer(0)),
            lambda: call("{} between 2 and 9", lambda v: v.is_between(2, 9), self.time_part()),
        )

    def text(self, depth: int) -> Term:
        if depth <= 0:
            return self.column("city url email")
        a, n = self.text(depth - 1), self.random.randint(1, 9)
        return self.one_of(
            lambda: call("lower({})", lambda v: v.str.to_lowercase(), a),
            lambda: call("upper({})", lambda v: v.str.to_uppercase(), a),
            lambda: call(f"substring({{}}, 1, {n})", lambda v: v.str.slice(0, n), a),
            lambda: call(f"substring({{}}, {n}, 24)", lambda v: v.str.slice(n - 1, 24), a),
            lambda: call("trim({}, 'am2')", lambda v: v.str.strip_chars("am2"), a),
            lambda: call("(kind || '/' || {})", lambda v: pl.col("kind") + "/" + v, a),
        )

    def text_condition(self, depth: int) -> Term:
        a, n = self.text(depth), self.random.randint(10, 99)
        word, end = self.random.choice(WORDS), self.random.choice(DOMAINS)
        pattern = f"{word[1:]}.*{n}[0-4]"
        return self.one_of(
            lambda: call(f"{{}} like '%{n}%'", lambda v: v.str.contains(str(n), literal=True), a),
            lambda: call(f"{{}} like '{word}%'", lambda v: v.str.starts_with(word), a),
            lambda: call(f"ends_with({{}}, '{end}')", lambda v: v.str.ends_with(end), a),
            lambda: call(f"{{}} ilike '%{word}%'", lambda v: v.str.contains(f"(?i){word}"), a),
            lambda: call(
                f"regexp_matches({{}}, '{pattern}')", lambda v: v.str.contains(pattern), a
            ),
            lambda: call(f"length({{}}) > {n // 3}", lambda v: v.str.len_chars() > n // 3, a),
        )

    def few_keys(self) -> Term:
        return self.one_of(lambda: self.column("kind city qty paid due"), self.time_part, self.bin)

    def any_key(self) -> Term:
        return self.one_of(
            lambda: self.column("account product session url"),
            lambda: self.column("account product session url email bytes"),
            self.few_keys,
            self.period,
        )

    def total(self, depth: int) -> Term:
        a = self.number(depth)
        return self.one_of(
            lambda: call("sum({})", lambda v: v.cast(pl.Int64).sum(), self.integer(depth)),
            lambda: call("sum({})", lambda v: v.sum(), self.real(depth)),
            lambda: call("sum({})", lambda v: v.sum(), self.decimal(depth)),
            lambda: call("avg({})", lambda v: v.mean(), a),
            lambda: call("avg({})", lambda v: v.mean(), a),
            lambda: call("min({})", lambda v: v.min(), a),
            lambda: call("max({})", lambda v: v.max(), a),
            lambda: call("count(*) filter ({})", lambda v: v.sum(), self.condition(depth)),
        )

    def statistic(self) -> Term:
        a, pair = self.real(self.random.randint(0, 1)), (column("x"), self.column("fare y"))
        anything = self.column("city account product session qty email bytes")
        return self.one_of(
            lambda: call("stddev({})", lambda v: v.std(), a),
            lambda: call("var_pop({})", lambda v: v.var(0), self.column("qty delay x y")),
            lambda: call("corr({}, {})", pl.corr, *pair),
            lambda: call("median({})", lambda v: v.median(), self.column("fare x delay bytes")),
            lambda: call("quantile_cont({}, 0.9)", lambda v: v.quantile(0.9, "linear"), a),
            lambda: call("count(distinct {})", lambda v: v.drop_nulls().n_unique(), anything),
            lambda: call(
                "arg_max({}, {})",
                lambda v, by: v.get(by.arg_max()),
                self.column("kind fare id url"),
                self.column("ts x"),
            ),
        )
