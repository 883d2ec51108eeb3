"""What a generated relational query knows of the columns and tables around it."""

from dataclasses import dataclass, replace

from oracle.relational_tables import FAMILIES, ROWS, commonest_share

MOST_ROWS = 120_000
# Of rows that an engine with no optimiser tries: in a join without an equality, or a subquery.
MOST_PAIRS = 1_000_000
MOST_DEPTH = 3


@dataclass(frozen=True)
class Column:
    sql: str
    family: str
    share: float = 1  # Of the rows, that have its commonest value.


@dataclass(frozen=True)
class Relation:
    """A query or a table's name. `rows` is a high estimate."""

    sql: str
    names: tuple
    rows: float


@dataclass(frozen=True)
class Source:
    """All or part of a FROM clause."""

    sql: str
    columns: tuple
    rows: float
    # By name. None where it is ambiguous, and so of no use to USING.
    named: dict
    filters: tuple = ()  # Join conditions that are left to WHERE.


@dataclass(frozen=True)
class Scope:
    outer: tuple = ()  # The columns of each query around this one, outermost first.
    repeats: float = 1  # How many rows those have together.
    depth: int = 0
    with_tables: tuple = ()

    @property
    def room(self):
        """The most rows that a FROM clause may have here."""
        return min(MOST_ROWS, MOST_PAIRS / self.repeats)

    def can_nest(self, rows=1):
        return self.depth < MOST_DEPTH and self.repeats * rows * ROWS["tiny"] <= MOST_PAIRS

    def deeper(self):
        return replace(self, depth=self.depth + 1)

    def uncorrelated(self):
        return replace(self, outer=())

    def sharing(self, rows):
        return replace(self, repeats=self.repeats * max(rows, 1))

    def under(self, columns, rows):
        """For a subquery that runs for each of these rows."""
        return replace(self.deeper().sharing(rows), outer=(*self.outer, tuple(columns)))


def stored(table):
    return Relation(table, tuple(FAMILIES), ROWS[table])


def aliased(sql, relation, alias):
    def column(name):
        share = commonest_share(relation.sql, name) if relation.sql in ROWS else 1
        return Column(f"{alias}.{name}", FAMILIES[name], share)

    named = {name: column(name) for name in relation.names}
    return Source(f"{sql} {alias}", tuple(named.values()), relation.rows, named)
