"""Seeded values and conditions over columns. None of them can fail."""

from dataclasses import dataclass

from oracle.relational_tables import FAMILIES

LITERALS = {
    "number": ("1", "2", "3", "2.5"),
    "sparse": ("9::bigint", "1099511627792"),
    "text": ("'key 1'", "'key 3'", "'a'"),
    "time": ("date '2024-02-29'", "timestamp '2024-02-28 12:00:00'"),
}
INEQUALITIES = ("<", "<=", ">", ">=")
COMPARISONS = ("=", "<>", *INEQUALITIES)


@dataclass(frozen=True)
class Match:
    """A condition between two sets of columns."""

    sql: str
    # Of all pairs, those that its equalities let through, for an engine to try the rest on.
    share: float = 1


class Conditions:
    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice

    def chance(self, share):
        return self.rng.random() < share

    def choose(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def names(self, fewest=1, most=4):
        """Of a query's columns. Each name implies a family, and one is a number."""
        names = self.rng.sample(list(FAMILIES), self.rng.randint(fewest, most) - 1)
        return tuple(dict.fromkeys([*names, self.pick(("k", "k", "n"))]))

    def column(self, columns, family):
        """Its text, or a literal if there is no such column."""
        own = [column.sql for column in columns if column.family == family]
        return self.pick(own or LITERALS[family])

    def value(self, columns, family):
        """One that is not NULL for NULL shows whether it was computed below an outer join."""
        x, literal = self.column(columns, family), self.pick(LITERALS[family])
        forms = {
            x: 12,
            f"coalesce({x}, {literal})": 1,
            f"case when {self.test(columns)} then {x} else {literal} end": 0.5,
            f"{x} + 1": family == "number",
            f"upper({x})": 0.3 * (family == "text"),
        }
        return self.choose(forms)

    def test(self, columns):
        """Most of these keep most rows."""
        column = self.pick(columns)
        x, literal = column.sql, self.pick(LITERALS[column.family])
        forms = {
            f"{x} is not null": 2,
            f"{x} is null": 0.3,
            f"{x} <> {literal}": 2,
            f"{x} is distinct from {literal}": 1,
            f"{x} {self.pick(INEQUALITIES)} {literal}": 2,
            f"({x} is null or {x} >= {literal})": 1.5,
            f"{x} in ({', '.join(LITERALS[column.family])})": 0.5,
            f"{x} % 3 <> 1": 2 * (column.family == "number"),
            f"{x} not like '%1'": 2 * (column.family == "text"),
        }
        return self.choose(forms)

    def pair(self, left, right):
        pairs = [(a, b) for a in left for b in right if a.family == b.family]
        alike = [(a, b) for a, b in pairs if a.sql.partition(".")[2] == b.sql.partition(".")[2]]
        return self.pick(alike if alike and self.chance(0.7) else pairs)

    def equality(self, left, right):
        a, b = self.pair(left, right)
        x, y = self.rng.sample([a.sql, b.sql], 2)
        share = min(a.share, b.share)
        forms = {
            Match(f"{x} = {y}", share): 8,
            Match(f"{x} is not distinct from {y}", share + 0.02): 1.5,
            Match(f"{x} + 1 = {y}", share): a.family == "number",
        }
        return self.choose(forms)

    def inequality(self, left, right):
        a, b = self.pair(left, right)
        x, y = self.rng.sample([a.sql, b.sql], 2)
        forms = {
            f"{x} {self.pick(INEQUALITIES)} {y}": 5,
            f"{x} <> {y}": 1,
            f"{x} is distinct from {y}": 0.3,
            f"{x} between {y} - 1 and {y} + 2": 4 * (a.family == "number"),
            f"{x} >= {y} and {x} < {y} + interval 2 day": 4 * (a.family == "time"),
        }
        return self.choose(forms)

    def match(self, left, right):
        if not {column.family for column in left} & {column.family for column in right}:
            return Match(f"({self.test(left)} or {self.test(right)})")
        key, other = self.equality(left, right), self.equality(left, right)
        ranges = [self.inequality(left, right) for _ in range(2)]
        tests = [self.test(left), self.test(right)]
        keyed = {
            key.sql: 10,
            f"{key.sql} and {other.sql}": 2,
            f"{key.sql} and {ranges[0]}": 2.5,
            f"{key.sql} and {self.pick(tests)}": 3,
            f"{key.sql} and ({tests[0]} or {tests[1]})": 1,
        }
        unkeyed = {
            ranges[0]: 2.5,
            " and ".join(ranges): 1,
            f"({key.sql} or {other.sql})": 1.5,
            f"({key.sql} and {tests[0]} or {key.sql} and {tests[1]})": 1,
            f"({key.sql} or {self.pick(tests)})": 0.5,
            self.pick(tests): 0.7,
            self.pick(("true", "false")): 0.2,
        }
        sql = self.choose(keyed | unkeyed)
        return Match(sql, key.share if sql in keyed else 1)

    def aggregate(self, columns, family):
        x = self.column(columns, family)
        only = f" filter (where {self.test(columns)})" if self.chance(0.1) else ""
        extremes = {f"min({x}){only}": 1, f"max({x}){only}": 1}
        counted = self.pick(columns).sql
        totals = {
            f"count(*){only}": 3,
            f"count({counted}){only}": 1,
            f"count(distinct {counted}){only}": 0.7,
            f"count(*){only} + 1": 0.5,
            # The casts keep a HUGEINT from meeting a decimal, which is no matter of joins.
            f"(sum({x}){only})::decimal(18, 2)": 1.5,
            f"coalesce(sum({x}){only}, 0)::double": 0.5,
        }
        return self.choose(extremes | totals if family == "number" else extremes)

    def order(self, keys):
        ways = ("", "", " desc", " nulls first", " desc nulls first")
        return ", ".join(f"{key}{self.pick(ways)}" for key in self.rng.sample(keys, len(keys)))
