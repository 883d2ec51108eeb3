"""Seeded FROM clauses. A join that could have too many rows for its scope is drawn again."""

import itertools
from dataclasses import replace

from oracle.queries import differently
from oracle.relational_conditions import INEQUALITIES, Conditions
from oracle.relational_scopes import MOST_PAIRS, Column, Relation, Source, aliased, stored
from oracle.relational_tables import FAMILIES, ROWS, UNIQUE

TABLES = {"nothing": 0.3, "tiny": 2, "few": 3, "small": 4, "grown": 3, "large": 2}
KINDS = {"inner": 4, "left": 3, "right": 2, "full": 2, "semi": 1, "anti": 1}
TRIES = 6


def joined(left, words, right, tail="", share=1, merged=()):
    sql = f"{left.sql}{'' if words == ',' else ' '}{words} {right.sql}{tail}"
    if "semi" in words or "anti" in words:
        return replace(left, sql=sql)
    named = left.named | right.named
    for name in left.named.keys() & right.named.keys():
        named[name] = Column(name, FAMILIES[name]) if name in merged else None
    rows = max(left.rows * right.rows * share, left.rows, right.rows)
    return Source(sql, left.columns + right.columns, rows, named, left.filters)


class Joins(Conditions):
    """`query(names, scope)` makes the queries in parentheses."""

    def __init__(self, rng, query):
        super().__init__(rng)
        self.query = query
        self.aliases = (f"t{number}" for number in itertools.count(1))

    def table(self, scope):
        fitting = [table for table in scope.with_tables if table.rows <= scope.room]
        if fitting and self.chance(0.75):
            return self.pick(fitting)
        room = max(scope.room, ROWS["tiny"])
        return stored(self.choose({name: w for name, w in TABLES.items() if ROWS[name] <= room}))

    def derived(self, relation, words=""):
        return aliased(f"{words}({relation.sql})", relation, next(self.aliases))

    def single(self, scope):
        if scope.can_nest() and self.chance(0.2 / (1 + scope.depth)):
            return self.derived(self.query(self.names(2), scope.deeper()))
        table = self.table(scope)
        return aliased(table.sql, table, next(self.aliases))

    def source(self, scope, tables):
        if tables == 1:
            return self.single(scope if self.chance(0.3) else scope.uncorrelated())
        # DuckDB cannot correlate the inputs of every kind of join.
        alone = scope.uncorrelated()
        source = self.single(alone)
        while (tables := tables - 1) > 0:
            if tables > 1 and self.chance(0.25):
                tables -= 1
                ways = {self.parenthesised: 1}
            else:
                ways = {self.on: 10, self.using: 2.5, self.natural: 1, self.cross: 2}
                ways |= {self.comma: 2 * (tables == 1), self.asof: 2 * (not scope.outer)}
                ways |= {self.lateral: 2 * scope.can_nest(source.rows)}
            tries = (self.choose(ways)(source, alone) for _ in range(TRIES))
            source = next((new for new in tries if new and new.rows <= scope.room), source)
        return source

    def on(self, left, scope, right=None):
        right = right or self.single(scope)
        match, kind = self.match(left.columns, right.columns), self.choose(KINDS)
        if left.rows * right.rows * match.share * scope.repeats > MOST_PAIRS:
            return None
        return joined(left, f"{kind} join", right, f" on {match.sql}", match.share)

    def parenthesised(self, left, scope):
        right = self.on(self.single(scope), scope)
        if not right or right.rows > scope.room:
            return None
        return self.on(left, scope, replace(right, sql=f"({right.sql})"))

    def using(self, left, scope):
        right = self.single(scope)
        if not (common := [name for name in right.named if left.named.get(name)]):
            return None
        names = self.rng.sample(common, min(len(common), self.pick((1, 1, 1, 2))))
        share = min(side.named[name].share for side in (left, right) for name in names)
        words = f"{self.choose(KINDS)} join"
        return joined(left, words, right, f" using ({', '.join(names)})", share, names)

    def natural(self, left, scope):
        """Whole tables have too many names in common for any row to match."""
        table = self.table(scope)
        new = [name for name in table.names if name not in left.named]
        if not (common := [name for name in table.names if left.named.get(name)]):
            return None
        common = self.rng.sample(common, min(len(common), self.pick((1, 1, 2))))
        names = (*new[:2], *common)
        picked = Relation(f"select {', '.join(names)} from {table.sql}", names, table.rows)
        share = min(left.named[name].share for name in common)
        words = f"natural {self.choose(KINDS)} join"
        return joined(left, words, self.derived(picked), "", share, common)

    def cross(self, left, scope, words="cross join"):
        right = self.single(scope.sharing(left.rows))
        filters = [self.match(left.columns, right.columns).sql] * self.chance(0.8)
        return replace(joined(left, words, right), filters=(*left.filters, *filters))

    def comma(self, left, scope):
        """It binds more loosely than JOIN, so it comes only last."""
        return self.cross(left, scope, ",")

    def asof(self, left, scope):
        """No two rows on the right have the same key and time, so one is the nearest."""
        table = stored(self.choose(TABLES))
        if left.rows * table.rows * scope.repeats > MOST_PAIRS:
            return None
        time = self.pick([*UNIQUE, "d", "ts", "price", "ratio"])
        keys = self.rng.sample(["hot", "tag", "k"], self.pick((0, 1, 1, 2)))
        if not {FAMILIES[name] for name in (*keys, time)} <= {c.family for c in left.columns}:
            return None
        if time not in UNIQUE:
            groups = ", ".join([*keys, time])
            sql = f"(select {groups}, max(n) as n, min(s) as s from {table.sql} group by {groups})"
            table = Relation(sql, (*keys, time, "n", "s"), table.rows)
        alias, sign = next(self.aliases), self.pick(INEQUALITIES)
        moment = self.column(left.columns, FAMILIES[time])
        tests = [f"{self.column(left.columns, FAMILIES[key])} = {alias}.{key}" for key in keys]
        on = " and ".join([*tests, f"{moment} {sign} {alias}.{time}"])
        # DuckDB's own ASOF may match a NULL time, so it joins each row whose successor is too far.
        window = f"partition by {', '.join(keys) or 0} order by {time}{' desc' * ('<' in sign)}"
        spans = f"(select *, lead({time}) over ({window}) as successor from {table.sql})"
        is_nearest = f" and ({moment} {sign} {alias}.successor) is not true"
        right = aliased(differently(table.sql, spans), table, alias)
        words = differently("asof ", "") + self.pick(("join", "left join"))
        return joined(left, words, right, f" on {on}{differently('', is_nearest)}", 0)

    def lateral(self, left, scope):
        inner = self.query(self.names(), scope.under(left.columns, left.rows))
        right = self.derived(inner, "lateral ")
        forms = {
            ("cross join", ""): 2,
            ("left join", " on true"): 2,
            ("inner join", f" on {self.match(left.columns, right.columns).sql}"): 1,
        }
        words, tail = self.choose(forms)
        return joined(left, words, right, tail)
