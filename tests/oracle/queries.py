"""Seeded queries over the table `t`.

A query is one text for both engines, except where `differently` marks a part: the oracle sums
floats exactly, and is told how ties break.
"""

import random
import re
from dataclasses import dataclass, replace

from oracle.expressions import COMPARISONS, Expr, Expressions
from oracle.reference import DATA_ERRORS

_MARKED = re.compile("⟦(.*?)¦(.*?)⟧")


def differently(ours, theirs):
    return f"⟦{ours}¦{theirs}⟧"


@dataclass(frozen=True)
class Query:
    marked: str
    ordered: bool  # Whether the order of its rows is defined.
    # DuckDB may give either zero for a group key, a sort key, a minimum or a maximum.
    signed_zeros: bool = False

    @property
    def sql(self):
        return _MARKED.sub(r"\1", self.marked)

    @property
    def oracle_sql(self):
        return _MARKED.sub(r"\2", self.marked)


class Select:
    """One SELECT. `table` holds the rows of `source` in the oracle."""

    def __init__(self, rng, duck, source, table, *, outermost):
        self.rng, self.source, self.outermost = rng, source, outermost
        self.make = Expressions(rng, duck, table)
        self.over_base_table = table == "t"
        # An optimiser may drop the unused column of a subquery, or stop at a limit.
        self.risky = outermost and self.over_base_table and rng.random() < 0.08

    def build(self):
        shapes = {self.totals: 5, self.groups: 10, self.rows: 2, self.top: 2, self.distinct: 1.5}
        return self.make.choose(shapes)()

    def chance(self, share):
        return self.rng.random() < share

    def several(self, make, counts):
        return [make() for _ in range(self.rng.choice(counts))]

    def from_where(self):
        where = f" where {self.make.predicate()}" if self.chance(0.7) else ""
        return f"from {self.source}{where}"

    def one_zero(self, expr):
        """Adding 0 turns -0.0 into 0.0, before an outer query can tell the two apart."""
        return replace(expr, sql=f"({expr} + 0)") if expr.is_real and not self.outermost else expr

    def select_list(self, exprs):
        """Unnamed columns check the default names, but an outer query needs plain ones."""
        named = not self.outermost or self.chance(0.7)
        items = [f"{expr} as c{n}" if named else str(expr) for n, expr in enumerate(exprs, 1)]
        return ", ".join(items), named

    def direction(self):
        pick = self.rng.choice
        return pick(("", " desc", " desc", " asc")) + pick(("", "", " nulls first", " nulls last"))

    def slice(self):
        limit = f" limit {self.rng.choice((0, 1, 3, 10, 10, 100, 1025, 5000))}"
        offset = f" offset {self.rng.choice((1, 7, 1000))}" if self.chance(0.25) else ""
        return "" if self.risky else limit + offset

    def total_order(self, first, unique):
        """Sorts by the position `first`, and then by those that tell any two rows apart."""
        positions = dict.fromkeys([first, *unique])
        order = ", ".join(f"{position}{self.direction()}" for position in positions)
        return f" order by {order}{self.slice() if self.chance(0.6) else ''}"

    def total(self, name, x, distinct, condition):
        ours = f"{name}({distinct}{x}){condition}"
        if x.is_real:
            theirs = f"exact_{name}(list({distinct}({x})::double){condition})"
        elif name == "avg":
            count = f"count({distinct}{x}){condition}"
            theirs = f"exact_ratio((sum({distinct}{x}){condition})::varchar, {count})"
        else:
            return Expr(ours, "HUGEINT", x.samples)
        return Expr(differently(ours, theirs), "DOUBLE", x.samples)

    def aggregate(self):
        name = self.make.choose({"rows": 5, "count": 3, "sum": 7, "avg": 4, "min": 2, "max": 2})
        condition = f" filter (where {self.make.predicate(1)})" if self.chance(0.15) else ""
        if name == "rows":
            return Expr(f"count(*){condition}", "BIGINT", ("1", "2", "10"))
        x = self.make.value("number" if name in ("sum", "avg") else None)
        if name in ("sum", "avg") and x.family == "number":
            return self.total(name, x, "distinct " if self.chance(0.04) else "", condition)
        if name in ("min", "max"):
            return self.one_zero(replace(x, sql=f"{name}({x}){condition}"))
        distinct = "distinct " if self.chance(0.5) else ""
        return Expr(f"count({distinct}{x}){condition}", "BIGINT", ("0", "1", "3"))

    def aggregates(self):
        made = self.several(self.aggregate, (1, 1, 2, 2, 3, 5))
        if self.risky:
            made.append(Expr(f"max(({self.make.risky_number()})::double)", "DOUBLE"))
        if made[0].family == "number" and self.chance(0.15):
            formula = self.rng.choice(("{} / count(*)", "round({} / 3, 2)", "coalesce({}, 0)"))
            made.append(Expr(formula.format(made[0]), "DOUBLE"))
        return made

    def keys(self):
        return self.several(lambda: self.one_zero(self.make.value()), (1, 1, 1, 1, 2, 2, 3))

    def totals(self):
        items, _ = self.select_list(self.aggregates())
        return Query(f"select {items} {self.from_where()}", ordered=True)

    def groups(self):
        keys, aggregates = self.keys(), self.aggregates()
        items, named = self.select_list(keys + aggregates)
        positions = range(1, len(keys) + 1)
        spellings = [keys, positions, ["all"], *([[f"c{n}" for n in positions]] if named else [])]
        sql = f"select {items} {self.from_where()} group by "
        sql += ", ".join(map(str, self.rng.choice(spellings)))
        if not self.risky and self.chance(0.2):
            tested = self.rng.choice((aggregates[0], self.aggregate()))
            sql += f" having {tested} {self.rng.choice(COMPARISONS)} {self.make.literal(tested)}"
        if self.chance(0.5):
            return Query(sql, ordered=False)
        first = self.rng.randint(1, len(keys) + len(aggregates))
        return Query(sql + self.total_order(first, positions), ordered=True)

    def distinct(self):
        keys = self.keys()
        sql = f"select distinct {self.select_list(keys)[0]} {self.from_where()}"
        if self.chance(0.5):
            return Query(sql, ordered=False)
        return Query(sql + self.total_order(1, range(1, len(keys) + 1)), ordered=True)

    def projection(self):
        exprs = self.several(self.make.value, (1, 2, 3, 4))
        if self.risky:
            exprs.append(self.make.risky_number())
        items = "*" if self.chance(0.1) else self.select_list(exprs)[0]
        return f"select {items} {self.from_where()}"

    def rows(self):
        limit = self.slice() if self.over_base_table and self.chance(0.3) else ""
        return Query(self.projection() + limit, self.over_base_table, signed_zeros=True)

    def top(self):
        if not self.over_base_table:
            return Query(f"{self.projection()} order by all{self.slice()}", ordered=True)
        keys = self.several(lambda: f"{self.make.value()}{self.direction()}", (1, 1, 2, 3))
        order = ", ".join(keys) + differently("", ", id")
        limit = self.slice() if self.chance(0.85) else ""
        return Query(f"{self.projection()} order by {order}{limit}", ordered=True)


class _Statistics(Select):
    """Groupings whose aggregates are mostly statistics, quantiles and lists."""

    def build(self):
        self.risky = False
        return self.make.choose({self.totals: 1, self.groups: 3, self.lists: 2})()

    def condition(self):
        return f" filter (where {self.make.predicate(1)})" if self.chance(0.15) else ""

    def aggregate(self):
        x, y = self.make.value("number"), self.make.value("number")
        if x.family != "number" or y.family != "number" or self.chance(0.2):
            return super().aggregate()
        kind, condition = self.rng.choice(("samp", "pop")), self.condition()
        distinct = "distinct " if self.chance(0.1) else ""
        variance = f"exact_var_{kind}(list({distinct}({x})::double){condition})"
        pairs = f"list([({x})::double, ({y})::double]){condition}"
        fraction = self.rng.choice((0, 0.1, 0.25, 0.5, 0.999, 1, -0.3))

        def quantile(sql, at):
            """DuckDB's DOUBLE may round a wide decimal past the two values that it lies between."""
            if not x.type.startswith("DECIMAL"):
                return sql
            order = "desc" if at < 0 else "asc"
            values = f"list_sort(list({distinct}{x}){condition}, '{order}', 'nulls last')"
            place = f"(count({distinct}{x}){condition} - 1) * {abs(at)}::double"
            ends = ", ".join(f"{values}[{to}({place})::bigint + 1]" for to in ("floor", "ceil"))
            return differently(sql, f"least(greatest({sql}, least({ends})), greatest({ends}))")

        forms = [
            differently(f"var_{kind}({distinct}{x}){condition}", variance),
            differently(f"stddev_{kind}({distinct}{x}){condition}", f"sqrt({variance})"),
            differently(f"covar_{kind}({x}, {y}){condition}", f"exact_covar_{kind}({pairs})"),
            quantile(f"median({distinct}{x}){condition}", 0.5),
            quantile(f"quantile_cont({distinct}{x}, {fraction}){condition}", fraction),
        ]
        return Expr(self.rng.choice(forms), "DOUBLE", x.samples)

    def one_list(self):
        name, places = self.rng.choice(("min", "max")), self.rng.choice((1, 2, 2, 3, 8, 9, 40))
        distinct = "distinct " if self.chance(0.1) else ""
        return f"unnest({name}({distinct}{self.make.value()}, {places}){self.condition()})"

    def lists(self):
        keys = self.keys() if self.chance(0.8) else []
        others = self.several(super().aggregate, (0, 0, 1))
        items, _ = self.select_list([*keys, *self.several(self.one_list, (1, 1, 2)), *others])
        sql = f"select {items} {self.from_where()} group by all"
        if self.chance(0.6):
            return Query(sql, ordered=False)
        return Query(f"{sql} order by all{self.slice()}", ordered=True)


def make_statistics_query(seed, duck):
    return _Statistics(random.Random(seed), duck, "t", "t", outermost=True).build()


def _query_over(rng, duck, inner):
    # Other names, so that the outer query's aliases hide none of its columns.
    described = duck.execute(f"describe {inner.oracle_sql}").fetchall()
    alias = f"q({', '.join(f'x{n}' for n in range(len(described)))})"
    duck.execute(f"create or replace table inner_rows as from ({inner.oracle_sql}) {alias}")
    if rng.random() < 0.6:
        return Select(rng, duck, f"({inner.marked}) {alias}", "inner_rows", outermost=True).build()
    outer = Select(rng, duck, "q", "inner_rows", outermost=True).build()
    return replace(outer, marked=f"with {alias} as ({inner.marked}) {outer.marked}")


def make_query(seed, duck):
    rng = random.Random(seed)
    if rng.random() < 0.85:
        return Select(rng, duck, "t", "t", outermost=True).build()
    return _query_over(rng, duck, Select(rng, duck, "t", "t", outermost=False).build())


class _Union(Select):
    """Branches whose columns are of one family each, but seldom of one type."""

    def build(self):
        families = self.several(lambda: self.make.column().family, (1, 2, 2, 3))
        branches = self.several(lambda: self.branch(families), (2, 2, 3))
        if self.rounds_long_numbers(branches):
            return self.build()
        sql = " union all ".join(branch.marked for branch in branches)
        if self.chance(0.4):
            return Query(sql + self.total_order(1, range(1, len(families) + 1)), ordered=True)
        ordered = all(branch.ordered for branch in branches)
        return Query(sql + (self.slice() if ordered and self.chance(0.4) else ""), ordered)

    def rounds_long_numbers(self, branches):
        """DuckDB may give a neighbour of the nearest float, so fractions test that cast."""
        described = (
            self.make.duck.execute(f"describe {each.oracle_sql}").fetchall() for each in branches
        )
        columns = [{row[1] for row in rows} for rows in zip(*described, strict=True)]
        return any(
            types & {"FLOAT", "DOUBLE"}
            and any(name.startswith(("DECIMAL(38", "HUGEINT")) for name in types)
            for types in columns
        )

    def branch(self, families):
        if self.chance(0.2):
            columns = ", ".join(self.make.column(family).sql for family in families)
            return Query(f"select {columns} from t", ordered=True)
        items, _ = self.select_list([self.one_zero(self.make.value(f)) for f in families])
        sql = f"{items} {self.from_where()}"
        shapes = {
            Query(f"select {sql}", ordered=True): 4,
            Query(f"(select {sql}{self.slice()})", ordered=True): 1,
            Query(f"(select {sql} order by all{self.slice()})", ordered=True): 1,
            Query(f"select distinct {sql}", ordered=False): 2,
        }
        return self.make.choose(shapes)


def make_union_query(seed, duck):
    rng = random.Random(seed)
    while True:
        union = _Union(rng, duck, "t", "t", outermost=False).build()
        try:
            duck.execute(union.oracle_sql).to_arrow_table()
        except DATA_ERRORS:
            continue  # A value does not fit the common type, and a limit may or may not reach it.
        return union if rng.random() < 0.5 else _query_over(rng, duck, union)


class _WithSubqueries(Select):
    """The filter, and some keys, hold subqueries over the same table."""

    def build(self):
        self.risky = False
        return super().build()

    def subquery_test(self):
        x, rest = self.make.value(depth=1), f"from t where {self.make.predicate(1)}"
        y, negation = (
            self.rng.choice((x, self.make.value(x.family, 1))),
            self.rng.choice(("", "not ")),
        )
        sign, extreme = self.rng.choice(COMPARISONS), self.rng.choice(("min", "max"))
        forms = {
            f"{x} {negation}in (select {y} {rest})": 4,
            f"{x} {negation}in (select {y} {rest} group by 1 having count(*) > 1)": 1,
            f"{x} {sign} (select {extreme}({y}) {rest})": 3,
            f"{x} {sign} (select {y} {rest} order by 1{self.direction()} limit 1)": 1,
            f"{negation}exists (select {y} {rest})": 1,
        }
        return self.make.safe(f"({self.make.choose(forms)})") or self.subquery_test()

    def from_where(self):
        other = f" {self.rng.choice(('and', 'or'))} {self.make.predicate(0)}"
        return f"from t where {self.subquery_test()}{other if self.chance(0.4) else ''}"

    def keys(self):
        return [self.subquery_test()] if self.chance(0.3) else super().keys()


def make_subquery_query(seed, duck):
    return _WithSubqueries(random.Random(seed), duck, "t", "t", outermost=True).build()
