"""Searches, each with the spellings that a peer may choose from."""

import re
from dataclasses import dataclass

import polars as pl

TEXT = pl.col("text")


@dataclass(frozen=True, eq=False)
class Search:
    sql: str  # Sluice runs this one, and DuckDB the fastest of all.
    other_sql: tuple[str, ...] = ()
    polars: tuple[pl.Expr, ...] = ()


def exact(term: str) -> Search:
    return Search(
        f"text like '%{term}%'",
        (f"regexp_matches(text, '{term}')",),
        (TEXT.str.contains(term, literal=True), TEXT.str.contains_any([term])),
    )


def any_case(term: str, as_mosaic: bool = False) -> Search:
    spellings = [f"text ilike '%{term}%'", f"contains(lower(text), lower('{term}'))"]
    first, second = reversed(spellings) if as_mosaic else spellings
    polars = [TEXT.str.contains(f"(?i){re.escape(term)}")]
    if term.isascii():
        polars.append(TEXT.str.contains_any([term], ascii_case_insensitive=True))
    return Search(first, (second, f"regexp_matches(text, '(?i){term}')"), tuple(polars))


def like(pattern: str, regex: str) -> Search:
    other = (f"regexp_matches(text, '{regex}')",)
    return Search(f"text like '{pattern}'", other, (TEXT.str.contains(regex),))


def regexp(regex: str) -> Search:
    return Search(f"regexp_matches(text, '{regex}')", (), (TEXT.str.contains(regex),))


# Four rare terms, four common ones, and four in any case.
HEADLINE = [
    *(exact(term) for term in ("umbrella", "cathédrale", "middle of the night", "криниц")),
    *(exact(term) for term in ("the", "said", "which", "dans")),
    any_case("london"),
    any_case("Monsieur", as_mosaic=True),
    any_case("the"),
    any_case("ЛЮДИ", as_mosaic=True),
]

OTHERS = [
    exact("Æ"),
    exact("zz"),
    like("%letter%read%", "letter.*read"),
    like("%w_nd_w%", "w.nd.w"),
    regexp("(horse|carriage)s? [a-z]+ed"),
    regexp("[A-Z][a-z]+ [A-Z][a-z]+,"),
    Search("levenshtein(text, '12345678 I do not know what you mean.') <= 9"),
]
