"""Seeded queries with joins, subqueries, set operations, grouping sets and WITH.

Each has one right multiset of rows: whatever picks some rows sorts by every column that it gives.
"""

import contextlib
import random
from dataclasses import replace

import duckdb

from oracle.queries import Query
from oracle.relational_conditions import COMPARISONS
from oracle.relational_joins import Joins
from oracle.relational_scopes import Relation, Scope, aliased, stored
from oracle.relational_tables import FAMILIES, ROWS

SET_OPERATIONS = ("union", "union all", "intersect", "intersect all", "except", "except all")


def listed(values, names):
    return ", ".join(f"{value} as {name}" for value, name in zip(values, names, strict=True))


def positions(names):
    return range(1, len(names) + 1)


class Queries:
    """Each shape takes the names of the columns to give and a scope, and gives a Relation."""

    def __init__(self, rng, table_counts, subquery_share):
        self.make = Joins(rng, self.query)
        self.rng, self.pick, self.chance = rng, rng.choice, self.make.chance
        self.table_counts, self.subquery_share = table_counts, subquery_share

    def query(self, names, scope):
        shapes = {self.rows: 6, self.totals: 1.5, self.groups: 3, self.distinct: 1, self.top: 1.5}
        shapes |= {self.distinct_on: 0.5, self.qualified: 0.7, self.windows: 0.7}
        if not scope.outer:
            shapes |= {self.grouping_sets: 0.5}
        if scope.can_nest():
            shapes |= {self.set_operation: 1.2, self.by_name: 0.3, self.with_tables: 0.2}
        return self.make.choose(shapes)(names, scope)

    def nests(self, scope, rows):
        return scope.can_nest(rows) and self.chance(self.subquery_share / (1 + scope.depth / 2))

    def from_where(self, scope):
        counts = self.table_counts if scope.depth == 0 else (1, 1, 1, 2)
        source = self.make.source(scope, self.pick(counts))
        tests = [*source.filters, *[self.make.test(source.columns)] * self.chance(0.35)]
        if scope.outer and self.chance(0.92):
            tests.append(self.make.match(scope.outer[-1], source.columns).sql)
        if len(scope.outer) > 1 and self.chance(0.5):
            further = self.make.match(self.pick(scope.outer[:-1]), source.columns).sql
            tests.append(self.or_else(further, source))
        if self.nests(scope, source.rows):
            test = self.subquery_test(source.columns, scope.under(source.columns, source.rows))
            tests.append(self.or_else(test, source))
        return source, f"from {source.sql}" + (f" where {' and '.join(tests)}" if tests else "")

    def or_else(self, test, source):
        return test if self.chance(0.7) else f"({test} or {self.make.test(source.columns)})"

    def scalar(self, family, scope):
        names = (self.name_of(family),)
        if self.chance(0.7):
            return f"({self.totals(names, scope).sql})"
        if self.chance(0.7):
            return f"({self.top(names, scope, 1).sql})"
        table = aliased("small", stored("small"), next(self.make.aliases))
        key = f"{table.named['id'].sql} = {self.make.column(scope.outer[-1], 'number')}"
        return f"(select {self.make.value(table.columns, family)} from {table.sql} where {key})"

    def name_of(self, family):
        return self.pick([name for name, own in FAMILIES.items() if own == family])

    def subquery_test(self, columns, scope):
        column, sign = self.pick(columns), self.pick(COMPARISONS)
        if self.chance(0.25):
            return f"{column.sql} {sign} {self.scalar(column.family, scope)}"
        forms = {"exists": 3, "not exists": 2, f"{column.sql} in": 2, f"{column.sql} not in": 1.5}
        forms |= {f"{column.sql} {sign} any": 1.5, f"{column.sql} {sign} all": 1.5}
        own = scope if self.chance(0.85) else scope.uncorrelated()
        return f"{self.make.choose(forms)} ({self.query((self.name_of(column.family),), own).sql})"

    def subquery_value(self, columns, family, scope):
        if family == "number" and self.chance(0.4):
            return f"({self.subquery_test(columns, scope)})::int"  # Tells NULL from false.
        return self.scalar(family, scope)

    def values(self, names, source, scope):
        def value(family):
            if self.chance(0.4) and self.nests(scope, source.rows):
                inner = scope.under(source.columns, source.rows)
                return self.subquery_value(source.columns, family, inner)
            if scope.outer and self.chance(0.08):
                return self.make.column(self.pick(scope.outer), family)
            return self.make.value(source.columns, family)

        return [value(FAMILIES[name]) for name in names]

    def plain_values(self, names, source):
        return [self.make.value(source.columns, FAMILIES[name]) for name in names]

    def rows(self, names, scope, words="select"):
        source, rest = self.from_where(scope)
        values = self.values(names, source, scope)
        for index, name in enumerate(names):
            if (merged := source.named.get(name)) and merged.sql == name:
                values[index] = name  # The column that USING made of two.
        return Relation(f"{words} {listed(values, names)} {rest}", names, source.rows)

    def distinct(self, names, scope):
        return self.rows(names, scope, "select distinct")

    def limited(self, relation, limit=None):
        limit = limit or self.pick((1, 2, 5, 30, 3000))
        offset = f" offset {self.pick((1, 2))}" if self.chance(0.15) else ""
        order = self.make.order(positions(relation.names))
        sql = f"{relation.sql} order by {order} limit {limit}{offset}"
        return Relation(sql, relation.names, min(relation.rows, limit))

    def top(self, names, scope, limit=None):
        shape = self.pick((self.rows, self.rows, self.distinct, self.groups))
        return self.limited(shape(names, scope), limit)

    def having(self, source, keys, scope):
        if keys and self.nests(scope, source.rows):
            inner = scope.under(keys, source.rows)
            if self.chance(0.5):
                return f" having {self.subquery_test(keys, inner)}"
            return f" having count(*) {self.pick(COMPARISONS)} {self.scalar('number', inner)}"
        tests = ["count(*) > 1", "count(*) < 3", *([self.make.test(keys)] if keys else [])]
        return f" having {self.pick(tests)}" if self.chance(0.25) else ""

    def totals(self, names, scope):
        source, rest = self.from_where(scope)
        values = [self.make.aggregate(source.columns, FAMILIES[name]) for name in names]
        sql = f"select {listed(values, names)} {rest}{self.having(source, (), scope)}"
        return Relation(sql, names, 1)

    def keys(self, source, counts):
        return self.rng.sample(source.columns, min(self.pick(counts), len(source.columns)))

    def group_values(self, names, source, keys):
        def value(family):
            if any(key.family == family for key in keys) and self.chance(0.6):
                return self.make.column(keys, family)
            return self.make.aggregate(source.columns, family)

        return [value(FAMILIES[name]) for name in names]

    def groups(self, names, scope):
        source, rest = self.from_where(scope)
        keys = self.keys(source, (1, 1, 2, 3))
        values = self.group_values(names, source, keys)
        if self.chance(0.3) and self.nests(scope, source.rows):
            values[0] = self.subquery_value(
                keys, FAMILIES[names[0]], scope.under(keys, source.rows)
            )
        rest += f" group by {', '.join(key.sql for key in keys)}{self.having(source, keys, scope)}"
        return Relation(f"select {listed(values, names)} {rest}", names, source.rows)

    def grouping_sets(self, names, scope):
        source, rest = self.from_where(scope)
        keys = self.keys(source, (1, 2, 2, 3))
        texts = [key.sql for key in keys]

        def some(fewest):
            return ", ".join(self.rng.sample(texts, self.rng.randint(fewest, len(texts))))

        every, others = ", ".join(texts), ", ".join(texts[1:] or texts)
        forms = [f"rollup ({every})", f"cube ({every})", f"{texts[0]}, rollup ({others})"]
        forms += [f"grouping sets (({some(0)}), ({every}), ({some(0)}))"] * 2
        forms += [f"grouping sets (rollup ({others}), ({texts[0]}))"]
        values = self.group_values(names, source, keys)
        numbers = [index for index, name in enumerate(names) if FAMILIES[name] == "number"]
        if numbers and self.chance(0.6):
            values[self.pick(numbers)] = f"grouping({some(1)})"
        tests = [f"grouping({some(1)}) < 2", self.make.test(keys), "count(*) > 1"]
        having = f" having {self.pick(tests)}" if self.chance(0.3) else ""
        sql = f"select {listed(values, names)} {rest} group by {self.pick(forms)}{having}"
        return Relation(sql, names, 4 * source.rows + 4)

    def distinct_on(self, names, scope):
        source, rest = self.from_where(scope)
        values = self.plain_values(names, source)
        keys = ", ".join(key.sql for key in self.keys(source, (1, 1, 2)))
        order = f"{keys}, " * self.chance(0.6) + self.make.order(positions(names))
        sql = f"select distinct on ({keys}) {listed(values, names)} {rest} order by {order}"
        return Relation(sql, names, source.rows)

    def partition(self, source):
        keys = ", ".join(key.sql for key in self.keys(source, (0, 1, 1, 1, 2)))
        return f"partition by {keys}" if keys else ""

    def qualified(self, names, scope):
        source, rest = self.from_where(scope)
        picked = [self.make.column(source.columns, FAMILIES[name]) for name in names]
        keys = [column.sql for column in source.columns if column.sql in picked]
        order = self.make.order(keys or [source.columns[0].sql])
        function = self.make.choose({"row_number": 6, "rank": 1, "dense_rank": 1})
        rank = f"{function}() over ({self.partition(source)} order by {order})"
        if FAMILIES[names[-1]] == "number" and self.chance(0.3):
            picked[-1] = rank
        bound = self.pick(("<= 1", "<= 2", "<= 3", "<= 50", "< 3", "= 1", "= 2"))
        sql = f"select {listed(picked, names)} {rest} qualify {rank} {bound}"
        return Relation(sql, names, source.rows)

    def windows(self, names, scope):
        source, rest = self.from_where(scope)

        def window(family):
            x = self.make.column(source.columns, family)
            totals = ["count(*)", f"count({x})", f"sum({x}::double)"] * (family == "number")
            return (
                f"{self.pick([f'min({x})', f'max({x})', *totals])} over ({self.partition(source)})"
            )

        values = self.plain_values(names, source)
        for index in self.rng.sample(range(len(names)), (len(names) + 1) // 2):
            values[index] = window(FAMILIES[names[index]])
        column = self.pick(source.columns)
        if self.chance(0.3):
            rest += f" qualify {column.sql} {self.pick(COMPARISONS)} {window(column.family)}"
        return Relation(f"select {listed(values, names)} {rest}", names, source.rows)

    def set_operation(self, names, scope):
        """Three branches have no parentheses around two, so INTERSECT binds first."""
        branches = [self.query(names, scope.deeper()) for _ in range(self.pick((2, 2, 2, 3)))]
        sql = f"({branches[0].sql})"
        for branch in branches[1:]:
            words, right = self.pick(SET_OPERATIONS), branch.sql
            if words.startswith("intersect") and len(names) > 1 and self.chance(0.7):
                right = f"({right}) union all ({branches[0].sql})"  # Or few rows would be equal.
            sql += f" {words} ({right})"
        whole = Relation(sql, names, sum(branch.rows for branch in branches))
        return self.limited(whole) if self.chance(0.15) else whole

    def by_name(self, names, scope):
        """The first branch has the first columns, and the second the rest and some of those."""
        cut = self.rng.randint(1, len(names))
        second = [*self.rng.sample(names[:cut], self.rng.randint(1, cut)), *names[cut:]]
        a, b = (self.query(tuple(own), scope.deeper()) for own in (names[:cut], second))
        sql = f"({a.sql}) {self.pick(('union', 'union all'))} by name ({b.sql})"
        return Relation(sql, names, a.rows + b.rows)

    def with_tables(self, names, scope):
        definitions = []
        for _ in range(self.pick((1, 1, 2, 3))):
            table = self.query(self.make.names(3, 5), scope.uncorrelated().deeper())
            name = f"w{next(self.make.aliases)}"
            definitions.append(f"{name} as ({table.sql})")
            scope = replace(scope, with_tables=(*scope.with_tables, replace(table, sql=name)))
        return self.reader(f"with {', '.join(definitions)}", names, scope)

    def reader(self, clause, names, scope):
        shapes = [self.rows, self.groups, self.top, *[self.set_operation] * scope.can_nest()]
        body = self.pick(shapes)(names, scope)
        return replace(body, sql=f"{clause} {body.sql}")

    def recursive(self, names, scope):
        """Walks from `k` to another column. Only UNION ends on a cycle without a count of steps."""
        words = self.pick(("union", "union all"))
        counts_steps = words == "union all" or self.chance(0.4)
        edges = self.pick(("tiny", "few", "small", "grown"))
        start = self.pick(("tiny", "few", "small"))
        first = f"select k, 0, tag from {start}"
        if self.chance(0.5):
            first += f" e where {self.make.test(aliased(start, stored(start), 'e').columns)}"
        key = f"r.k = e.{self.pick(('k', 'id', 'big', 'price'))}"
        sources = [f"r join {edges} e on {key}", f"{edges} e join r on {key}"]
        sources += [f"r left join {edges} e on {key}", "r join large e on r.k = e.id"]
        tests = [f"r.n < {self.pick((1, 2, 3))}"] * counts_steps
        extras = ["e.n is distinct from 1", "exists (from few f where f.big = r.k)", "true"]
        step = (
            f"select {self.pick(('e.k', 'e.big', 'e.id', 'e.n'))}::int, "
            f"{'r.n + 1' if counts_steps else 'r.n'}, {self.pick(('e.tag', 'r.tag'))} "
            f"from {self.pick(sources)} where {' and '.join([*tests, self.pick(extras)])}"
        )
        clause = f"with recursive r(k, n, tag) as ({first} {words} {step})"
        walk = Relation("r", ("k", "n", "tag"), 40 * ROWS[start])
        return self.reader(clause, names, replace(scope, with_tables=(walk,)))


# Seeds take these in turn: a shape, the numbers of tables in its FROM, and how often it nests.
THEMES = (
    (Queries.rows, (2, 2, 3), 0.05),
    (Queries.rows, (1,), 0.9),
    (Queries.query, (3, 4, 5), 0.05),
    (Queries.set_operation, (1,), 0.1),
    (Queries.grouping_sets, (1, 1, 2), 0.1),
    (Queries.query, (1, 1, 2), 0.8),
    (Queries.with_tables, (2, 2, 3), 0.3),
    (Queries.recursive, (1, 1, 2), 0.1),
    (Queries.groups, (2, 3, 4, 5), 0.1),
    (Queries.groups, (1,), 0.7),
    (Queries.query, (2, 2, 3), 0.3),
    (Queries.qualified, (1, 2), 0.1),
    (Queries.windows, (1, 2), 0.1),
    (Queries.distinct_on, (1, 2), 0.1),
    (Queries.by_name, (1,), 0.1),
    (Queries.rows, (3, 4, 5), 0.1),
)


def make_relational_query(seed, duck):
    """Draws again where DuckDB cannot decorrelate the query, and mostly where it has no rows."""
    shape, table_counts, subquery_share = THEMES[seed % len(THEMES)]
    queries = Queries(random.Random(seed), table_counts, subquery_share)
    while True:
        query = Query(shape(queries, queries.make.names(2, 6), Scope()).sql, ordered=False)
        with contextlib.suppress(duckdb.InternalException, duckdb.NotImplementedException):
            if len(duck.execute(query.oracle_sql).to_arrow_table()) or queries.chance(0.2):
                return query
