"""Seeded queries with window functions, arg_min and arg_max."""

import random
from dataclasses import replace

from oracle.expressions import Expr
from oracle.queries import Query, Select, differently

# The oracle's exact sums list each frame's values.
_MOST_ROWS_TO_LIST = 300


class _Windows(Select):
    def build(self):
        self.risky = False
        self.most_rows = self.rng.choice((40, _MOST_ROWS_TO_LIST, _MOST_ROWS_TO_LIST, 5000, 70_000))
        return self.make.choose({self.over_rows: 3, self.over_groups: 1})()

    def from_where(self):
        other = f" and {self.make.predicate(1)}" if self.chance(0.3) else ""
        return f"from t where id < {self.most_rows}{other}"

    def frame(self, unit, distances):
        before, after = (
            f"{self.rng.choice(distances)} {side}" for side in ("preceding", "following")
        )
        other = self.rng.choice(distances)
        starts = ("unbounded preceding", before, before, "current row")
        ends = ("current row", after, "unbounded following")
        forms = {
            f"between {self.rng.choice(starts)} and {self.rng.choice(ends)}": 6,
            f"between {before} and {other} preceding": 1,
            f"between {other} following and {after}": 1,
            before: 1,
        }
        return f" {unit} {self.make.choose(forms)}"

    def by_value(self):
        x = self.make.value(self.rng.choice(("number", "moment")), 1)
        if x.family == "number":
            return f"order by ({x})::double{self.direction()}" + self.frame(
                "range", (0.5, 1, 2.5, 1000)
            )
        spans = ("interval 1 day", "interval 1 month", "interval '3 hours'", "interval 40 years")
        return f"order by ({x})::timestamp{self.direction()}" + self.frame("range", spans)

    def over(self, *, tells_ties_apart):
        keys = ", ".join(map(str, self.several(self.make.value, (0, 1, 1, 2))))
        partition = f"partition by {keys} " if keys else ""
        order = ", ".join(self.several(lambda: f"{self.make.value()}{self.direction()}", (1, 1, 2)))
        steps = (0, 1, 2, 7, 5000)
        if tells_ties_apart:
            frame = self.frame("rows", steps) if self.chance(0.7) else ""
            # The default frame ends with the current row's peers, so it needs the same ones.
            tie = differently("", ", id") if frame else ", id"
            return f"over ({partition}order by {order}{tie}{frame})"
        forms = {
            "": 1,
            f"order by {order}": 3,
            f"order by {order}{self.frame('groups', steps)}": 1,
            self.by_value(): 2,
        }
        return f"over ({partition}{self.make.choose(forms)})"

    def positional(self):
        pick, x = self.rng.choice, self.make.value()
        nulls = pick(("", "", " ignore nulls"))
        shift = pick(("", ", 2", ", -1", ", id % 3 + 1", f", 3, {x}"))
        forms = (
            "row_number()",
            f"ntile({pick((1, 3, 50))})",
            f"{pick(('lag', 'lead'))}({x}{shift}{nulls})",
            f"{pick(('lag', 'lead'))}({x})",
            f"{pick(('first_value', 'last_value'))}({x}{nulls})",
            f"nth_value({x}, {pick((1, 2, 9))}{nulls})",
        )
        return f"{pick(forms)} {self.over(tells_ties_apart=True)}"

    def ranking(self):
        name = self.rng.choice(("rank", "dense_rank", "percent_rank", "cume_dist"))
        return f"{name}() {self.over(tells_ties_apart=False)}"

    def moving(self):
        pick, x, y = self.rng.choice, self.make.value(), self.make.value("number")
        condition = f"filter (where {self.make.predicate(1)}) " if self.chance(0.15) else ""
        over = condition + self.over(tells_ties_apart=self.chance(0.5))
        forms = [f"{call} {over}" for call in ("count(*)", f"count({x})", f"min({x})", f"max({x})")]
        forms.append(f"{pick(('arg_min', 'arg_max'))}({self.chosen()}, id * 7 % 70001) {over}")
        if not y.is_real:
            forms += [f"sum({y}) {over}"] * 3
        if self.most_rows <= _MOST_ROWS_TO_LIST and "⟦" not in over:
            name, real = pick(("sum", "avg")), f"({y})::double"
            pairs = f"list([{real}, id::double]) {over}"
            forms += [
                differently(f"{name}({real}) {over}", f"exact_{name}(list({real}) {over})"),
                differently(f"covar_pop({real}, id) {over}", f"exact_covar_pop({pairs})"),
                differently(f"var_samp(id) {over}", f"exact_var_samp(list(id::double) {over})"),
            ] * 2
        return pick(forms)

    def chosen(self):
        """DuckDB widens some types that arg_min is given."""
        return self.rng.choice(("id", "i64", "f64", "s", "ts", "dt", "d18"))

    def over_rows(self):
        kinds = {self.positional: 3, self.ranking: 2, self.moving: 5}
        calls = self.several(lambda: self.make.choose(kinds)(), (1, 2, 3))
        sql = f"select {self.select_list(['id', *calls])[0]} {self.from_where()}"
        if self.chance(0.2):
            sql += f" qualify {self.ranking()} <= 2"
        return Query(sql + differently("", " order by id"), ordered=True)

    def over_groups(self):
        key, other = self.keys()[0], self.make.value()
        calls = (
            f"sum(count(*)) over (order by {key}{self.direction()}{self.frame('rows', (1, 6))})",
            f"rank() over (order by count({other}) desc)",
            f"lag(max({other})) over (order by {key})",
            "count(*) / sum(count(*)) over ()",
        )
        items, _ = self.select_list([key, *self.rng.sample(calls, 2)])
        return Query(f"select {items} {self.from_where()} group by 1", ordered=False)


class _ArgExtremes(Select):
    def build(self):
        self.risky = False
        return self.make.choose({self.totals: 1, self.groups: 3})()

    def aggregate(self):
        if self.chance(0.25):
            return super().aggregate()
        x, by = self.make.value(), self.make.value()
        name, direction = self.rng.choice((("arg_min", ""), ("arg_max", " desc"), ("min_by", "")))
        x = self.make.probe(f"({x})::{'double' if x.family == 'number' else x.type}")
        if x.family == "truth" or x.type == "TIMESTAMP_NS":
            x = Expr("s", "VARCHAR")
        test = self.make.predicate(1) if self.chance(0.2) else "true"
        present = f"({test}) and ({x}) is not null and ({by}) is not null"
        theirs = f"first({x} order by {by}{direction}, {x}) filter (where {present})"
        return replace(x, sql=differently(f"{name}({x}, {by}) filter (where {test})", theirs))


def make_window_query(seed, duck):
    return _Windows(random.Random(seed), duck, "t", "t", outermost=True).build()


def make_arg_extreme_query(seed, duck):
    return _ArgExtremes(random.Random(seed), duck, "t", "t", outermost=True).build()
