"""Functions of text against DuckDB, over columns and so for each row."""

import itertools
import random

import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, rows_of
from text.support import draw_text


def engines_with(**columns):
    db, duck = sluice.connect("cpu"), reference.connect()
    db.register("t", pa.table(columns))
    reference.load(duck, "t", pa.table(columns))
    return db, duck


@pytest.fixture(scope="module")
def pairs():
    rng = random.Random(0)
    texts = [None, "", " \u00a0a\u3000\t ", "%", "_", "a%", "abcde", "año"]
    texts += [draw_text(rng, length) for length in (1, 2, 2, 3, 4, 7, 60, 64, 65, 129, 200)]
    a, b = zip(*itertools.product(texts, repeat=2), strict=True)
    numbers = [None, *range(-9, 10)]
    return engines_with(
        a=a, b=b, m=rng.choices(numbers, k=len(a)), n=rng.choices(numbers, k=len(a))
    )


@pytest.mark.parametrize(
    "expr",
    [
        "a like substr(b, 1, 7), a not ilike substr(b, 1, 7)",
        "contains(a, b), starts_with(a, b), suffix(a, b)",
        "regexp_matches(a, b, 'il')",
        "levenshtein(a, b), editdist3('kitten', a)",
        "lower(a), upper(a), length(a), strlen(a)",
        "substring(a, m, n), substr(a, m), substring(a from 2 for n), substring(a for 3)",
        "trim(a), ltrim(a), rtrim(a), trim(a, b), trim(leading b from a), trim(trailing from a)",
        "a || b || m, a || null, m || 1.50",
    ],
)
def test_row_by_row(pairs, expr):
    db, duck = pairs
    sql = f"select {expr} from t"
    assert_same_columns(db, duck, sql)
    assert rows_of(db, sql) == duck.execute(sql).fetchall()


def test_case_over_all_of_unicode():
    """DuckDB's tables are older, so it leaves the letters of later versions as they are."""
    letters = [chr(point) for point in range(1, 0x20000) if not 0xD800 <= point <= 0xDFFF]
    db, duck = engines_with(s=letters)
    sql = "select s, lower(s), upper(s) from t"
    differing = [
        theirs
        for ours, theirs in zip(rows_of(db, sql), duck.execute(sql).fetchall(), strict=True)
        if ours != theirs
    ]
    assert all(len(set(row)) == 1 for row in differing)
    assert len(differing) < 120


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        ("regexp_matches(a, b)", "bad regular expression '(': missing )"),
        ("a like b || '!' escape '!'", "the LIKE pattern '(!' ends with its escape character"),
        ("substring(a, n)", "substring takes a position and a length from"),
    ],
)
def test_a_row_that_fails_says_why_if_it_is_live(expr, words):
    db, _ = engines_with(a=["x", "y"], b=["(", None], n=[2**40, None])
    with pytest.raises(sluice.DataError) as caught:
        db.sql(f"select count({expr}) from t")
    assert words in str(caught.value)
    assert rows_of(db, f"select count({expr}) from t where a = 'y'") == [(0,)]


def test_a_parameter_stays_text():
    db, _ = engines_with(s=["50%", "50", "it's", "a.c", "abc"])
    for term, expected in ("%", "50%"), ("'", "it's"), ("A.C", "a.c"):
        assert rows_of(db, "from t where contains(lower(s), lower(?))", [term]) == [(expected,)]
