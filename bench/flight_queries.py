"""Each query in SQL and for Polars. `run` moves its literals, so no engine sees one twice."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

delay, distance = pl.col("delay"), pl.col("distance")


@dataclass(frozen=True)
class Query:
    name: str
    sql: Callable[[int], str]
    polars: Callable[[pl.LazyFrame, int], pl.LazyFrame]
    # Engines may break a tie at a LIMIT differently, so there only the sort key is compared.
    compared: str | None = None


HEADLINE = [
    Query(
        "Filtered count",
        lambda run: f"select count(*) from flights where delay > {run % 10 - 6}",
        lambda t, run: t.select((delay > run % 10 - 6).sum()),
    ),
    Query(
        "Histogram",
        lambda run: (
            f"select distance // {121 + run} as bin, count(*) from flights "
            f"where delay between {-6 - run} and {56 + run} group by bin"
        ),
        lambda t, run: (
            t.filter(delay.is_between(-6 - run, 56 + run)).group_by(distance // (121 + run)).len()
        ),
    ),
    Query(
        "By origin",
        lambda _: "select origin, count(*), avg(delay) from flights group by origin",
        lambda t, _: t.group_by("origin").agg(pl.len(), delay.mean()),
    ),
    Query(
        "By route",
        lambda _: (
            "select origin, destination, count(*), avg(delay), max(distance) from flights "
            "group by origin, destination"
        ),
        lambda t, _: t.group_by("origin", "destination").agg(
            pl.len(), delay.mean(), distance.max()
        ),
    ),
    Query(
        "Top 10",
        lambda run: f"select * from flights order by delay desc limit {9 + run % 3}",
        lambda t, run: t.top_k(9 + run % 3, by="delay"),
        compared="delay",
    ),
]

OTHERS = [
    Query(
        "Top 10 of one origin",
        lambda run: (
            f"select * from flights where origin = 'SFO' order by delay desc limit {9 + run % 3}"
        ),
        lambda t, run: t.filter(pl.col("origin") == "SFO").top_k(9 + run % 3, by="delay"),
        compared="delay",
    ),
    Query(
        "By month",
        lambda run: (
            "select date_trunc('month', date) as month, count(*) from flights "
            f"where delay > {run} group by month"
        ),
        lambda t, run: t.filter(delay > run).group_by(pl.col("date").dt.truncate("1mo")).len(),
    ),
    Query(
        "Mean of a quotient",
        lambda run: f"select avg(delay / distance) from flights where distance > {run}",
        lambda t, run: t.filter(distance > run).select((delay / distance).mean()),
    ),
    Query(
        "Distinct destinations",
        lambda _: "select origin, count(distinct destination) from flights group by origin",
        lambda t, _: t.group_by("origin").agg(pl.col("destination").n_unique()),
    ),
    Query(
        "Rows out, 0.1%",
        lambda run: f"select delay, distance from flights where delay > {270 + run}",
        lambda t, run: t.filter(delay > 270 + run).select(delay, distance),
    ),
]
