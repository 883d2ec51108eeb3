"""Random expressions over one table.

The oracle evaluates each node as it is made. That gives its type, gives values for literals that
select something, and finds the nodes that fail, which optimisers are free to skip or reorder.
"""

import random
import re
from dataclasses import dataclass

import duckdb

from oracle.reference import DATA_ERRORS

COMPARISONS = ("=", "<>", "<", "<=", ">", ">=", "<", ">")
_TRUNCATIONS = ("century", "year", "quarter", "month", "week", "day", "hour", "minute", "second")
_PARTS = (*_TRUNCATIONS, "dow", "isodow", "doy", "isoyear", "decade", "millisecond")
_EXACT_TYPES = ("tinyint", "smallint", "utinyint", "uinteger", "ubigint", "hugeint")
_NUMBER_TYPES = ("integer", "bigint", "float", "double", "decimal(9,2)", "decimal(18,4)")
# Sums of longer values could overflow 128 bits, or not, depending on the order of the rows.
_MOST_DIGITS = 30


@dataclass(frozen=True)
class Expr:
    sql: str
    type: str
    samples: tuple[str, ...] = ()

    def __str__(self):
        return self.sql

    @property
    def family(self):
        if self.type.startswith(("DATE", "TIMESTAMP")):
            return "moment"
        return {"VARCHAR": "text", "BOOLEAN": "truth"}.get(self.type, "number")

    @property
    def is_real(self):
        return self.type in ("FLOAT", "DOUBLE")


def _curve(x, operand, step):
    """One of the functions whose last place `reference.connect` settles."""
    logarithm = f"case when {x} > 0 then ln({x}) end"
    others = [f"{name}({x} / {step})" for name in ("exp", "sin", "cos", "atan")]
    curves = [logarithm, logarithm, f"atan2({x}, {operand})", *others]
    return random.Random(f"{x} {operand} {step}").choice(curves)


class Expressions:
    def __init__(self, rng, duck, table):
        self.rng, self.duck, self.table = rng, duck, table
        self.columns = [Expr(*row[:2]) for row in duck.execute(f"describe {table}").fetchall()]

    def choose(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def probe(self, sql):
        """The expression with its type and samples. Raises if it fails on any row."""
        salt = self.rng.randrange(1000)
        picks = (
            "min(e)",
            "max(e)",
            f"arg_min(e, h + {salt})",
            "arg_max(e, h)",
            "arg_min(e, h % 7)",
        )
        kind, *samples = self.duck.execute(
            f"select typeof(min(e)), {', '.join(f'{pick}::varchar' for pick in picks)} "
            f"from (select {sql} as e, hash(rowid + {salt}) >> 1 as h from {self.table})"
        ).fetchone()
        return Expr(sql, kind, tuple(sample for sample in samples if sample is not None))

    def safe(self, sql):
        """The expression, or None if it is ill-typed, fails on some row or grows too long."""
        try:
            expr = self.probe(sql)
        except (*DATA_ERRORS, duckdb.BinderException):
            return None
        too_long = expr.family == "number" and any(len(s) > _MOST_DIGITS for s in expr.samples)
        return None if too_long else expr

    def column(self, family=None):
        """A column of the family if there is one."""
        fitting = [column for column in self.columns if column.family == family]
        return self.probe(self.rng.choice(fitting or self.columns).sql)

    def literal(self, like):
        """Mostly a value that the expression takes."""
        blank = {"number": "0", "text": "a", "truth": "true", "moment": "2000-01-01"}[like.family]
        value = self.rng.choice(like.samples or (blank,))
        if like.family == "text":
            return "'" + (value + self.rng.choice(("", "", "", "0"))).replace("'", "''") + "'"
        if like.family == "moment":
            return f"{self.rng.choice(('', like.type + ' '))}'{value}'"
        # DuckDB may turn a DECIMAL literal with more digits than a float holds into its neighbour.
        is_long = sum(map(str.isdigit, value.lstrip("-0"))) > (7 if like.type == "FLOAT" else 15)
        if like.is_real and ("n" in value or self.rng.random() < 0.3 or is_long):
            return f"'{value}'::{like.type}"
        if re.fullmatch(r"-?\d{1,9}", value):
            return self.rng.choice((value, value, value, f"{value}.5", str(int(value) + 1)))
        return value

    def value(self, family=None, depth=2):
        """A column, or an expression around one, that no row can fail."""
        expr = self.column(family)
        for _ in range(depth):
            if self.rng.random() < 0.6:
                break
            grown = self.safe(self._grow(expr, depth - 1))
            if grown and family in (None, grown.family):
                expr = grown
        return expr

    def risky_number(self):
        """Only its outermost operation may fail."""
        x, y = self.value("number", 1), self.column("number")
        wide = self.rng.choice(_NUMBER_TYPES if x.is_real else _EXACT_TYPES)
        options = [f"sqrt({x})", f"ln({x})", f"{x} * {y}", f"{x} + {y}", f"{x} - {y}"]
        options += [f"cast({x} as {wide})", f"{x} * 1000", f"{self.column('text')}::integer"]
        return self.rng.choice(options) if x.family == y.family == "number" else f"{x}::integer"

    def _grow(self, x, depth):
        by_family = {"number": self._from_number, "moment": self._from_moment}
        if x.family in by_family and self.rng.random() < 0.75:
            return by_family[x.family](x, depth)
        other = self._partner(x, depth)
        return self.choose(
            {
                f"case when {self.predicate(0)} then {x} else {other} end": 3,
                f"case when {self._test(x)} then {other} when {x} is null then {other} end": 1,
                f"case {x} when {self.literal(x)} then 'yes' else 'no' end": 1,
                f"coalesce({x}, {other})": 3,
                f"nullif({x}, {self.literal(x)})": 1,
                f"{self.rng.choice(('least', 'greatest'))}({x}, {other})": 3,
                f"({self._test(x)})": 2,
                # The sign of a computed NaN depends on the processor, and shows in text.
                f"{x}::{'double' if x.is_real else 'varchar'}": 0.5,
            }
        )

    def _partner(self, x, depth):
        other = self.value(x.family, depth) if self.rng.random() < 0.4 else None
        return other if other and other.family == x.family else self.literal(x)

    def _from_number(self, x, depth):
        pick = self.rng.choice
        operand = self._partner(x, depth) if self.rng.random() < 0.5 else pick((2, 3, 10, -7, 0.25))
        step, origin = pick((2, 10, 100, 2.5, 0.1, 1000)), pick((0, -60, 1.5, self.literal(x)))
        # DuckDB wraps around, where Sluice fails, at the very edges of a narrow or unsigned type.
        target = pick(_NUMBER_TYPES + (() if x.is_real else _EXACT_TYPES))
        digits = pick((0, 1, 2, -1) if x.is_real or x.type.startswith("DECIMAL") else (0, 1))
        return self.choose(
            {
                f"({x} {pick('+-*')} {operand})": 8,
                f"({x} / {operand})": 2,
                f"({x} {pick(('//', '%'))} {pick((2, 7, 10, 100, -3, operand))})": 4,
                f"floor(({x} - {origin}) / {step})": 4,
                f"({origin} + {step} * floor(({x} - {origin}) / {step}::double))": 2,
                f"{pick(('floor', 'ceil', 'round', 'abs'))}({x})": 4,
                f"round({x}, {digits})": 2,
                f"(0 - {x})" if x.type.startswith("U") else f"(- {x})": 1,
                pick((f"cast({x} as {target})", f"{x}::{target}")): 4,
                pick((f"sqrt(abs({x}))", f"case when {x} >= 0 then sqrt({x}) end")): 1,
                pick((_curve(x, operand, step), f"pow({x}, {pick((2, 0.5))})")): 1,
            }
        )

    def _from_moment(self, x, _depth):
        pick = self.rng.choice
        return self.choose(
            {
                f"date_trunc('{pick(_TRUNCATIONS)}', {x})": 5,
                f"extract({pick(_PARTS)} from {x})": 4,
                f"{pick(('year', 'month', 'hour', 'epoch'))}({x})": 2,
                f"{x}::{pick(('date', 'timestamp'))}": 2,
                f"({x}::date {pick(('+ 30', '- 1', "- date '2000-01-01'"))})": 1,
            }
        )

    def _test(self, x):
        pick = self.rng.choice
        negation = pick(("", "", "not "))
        items = [self.literal(x) for _ in range(self.rng.randint(1, 6))]
        bounds = (
            Expr(x.sql, x.type, x.samples[:1] + x.samples[2:]),
            Expr(x.sql, x.type, x.samples[1:]),
        )
        return self.choose(
            {
                f"{x} {pick(COMPARISONS)} {self.literal(x)}": 10,
                f"{self.literal(x)} {pick(COMPARISONS)} {x}": 1,
                f"{x} {negation}between {self.literal(bounds[0])} and {self.literal(bounds[1])}": 4,
                f"{x} {negation}in ({', '.join(items)}{pick(('', '', '', ', null'))})": 3,
                f"{x} is {pick(('', 'not ', 'not '))}null": 2,
                f"{x} is {negation}distinct from {self.literal(x)}": 1,
            }
        )

    def predicate(self, depth=2):
        shape = self.choose({"test": 6, "columns": 1, "and": depth, "or": depth, "not": depth / 4})
        if shape == "not":
            return f"not ({self.predicate(depth - 1)})"
        if shape in ("and", "or"):
            links = [self.predicate(depth - 1) for _ in range(self.rng.choice((2, 2, 3)))]
            return "(" + f" {shape} ".join(links) + ")"
        x = self.value(depth=min(depth, 1))
        if shape == "columns":
            sign = self.rng.choice((*COMPARISONS, "is distinct from"))
            if compared := self.safe(f"{x} {sign} {self.column(x.family)}"):
                return compared.sql
        return self._test(x)
