"""now(), random() and samples, which no oracle can repeat."""

from datetime import UTC, datetime, timedelta

import pytest

import sluice
from oracle import reference
from oracle.calls import SIGNATURES
from oracle.compare import assert_same_columns, rows_of

ROWS = 100_000


@pytest.fixture(scope="module")
def db():
    db = sluice.connect("cpu")
    db.sql(f"create table t as select range as id, range % 4 as k from range({ROWS})")
    return db


def test_names_and_types(db):
    names = [name for name, _, family, _ in SIGNATURES if family == "The clock and chance"]
    calls = [
        name if name in ("current_timestamp", "localtimestamp") else f"{name}()" for name in names
    ]
    assert_same_columns(db, reference.connect(), f"select current_date, {', '.join(calls)}")


def test_a_statement_has_one_time(db):
    db.sql("set timezone = 'UTC'; create view clock as select now() as seen")
    before = datetime.now(UTC) - timedelta(microseconds=1)
    sql = "select distinct now(), (from clock), localtimestamp, today() from t"
    [(now, seen, local, today)] = rows_of(db, sql)
    assert before <= now <= datetime.now(UTC)
    assert (seen, local, today) == (now, now.replace(tzinfo=None), now.date())


def test_random_numbers_are_even_and_independent(db):
    drawn = "select id, random() as a, random() as b from t"
    [(least, most, distinct, mean, *correlations)] = rows_of(
        db,
        f"select min(a), max(a), count(distinct a), avg(a), corr(a, b), corr(a, id) from ({drawn})",
    )
    assert 0 <= least < most < 1
    assert distinct > ROWS - 3
    # Each bound is over seven standard errors.
    assert [mean - 0.5, *correlations] == pytest.approx([0, 0, 0], abs=0.025)
    assert rows_of(db, "select random()") != rows_of(db, "select random()")


@pytest.mark.parametrize(
    ("sql", "count"),
    [
        ("from (select random() as r from t) where r != r", 0),
        (
            "with d as (select id, random() r from t) from d a anti join d b using (id, r)",
            0,
        ),
        ("select distinct r from (select k, random() as r from t group by k)", 4),
        ("select floor(random() * 5) from t group by 1", 5),
        ("from t order by random() limit 3", 3),
        ("select distinct id from t using sample 1000", 1000),
        (f"from t using sample reservoir({2 * ROWS} rows)", ROWS),
        ("from t tablesample 7 rows, range(2)", 14),
        ("from t using sample 0%", 0),
        ("from t using sample 100 percent (bernoulli)", ROWS),
    ],
)
def test_counts(db, sql, count):
    assert rows_of(db, f"select count(*) from ({sql})") == [(count,)]


@pytest.mark.parametrize("size", ["10%", "10000 rows"])
def test_a_sample_is_fair_and_comes_before_where(db, size):
    sql = f"select count(*), avg(id) from t where k = 1 using sample {size}"
    assert rows_of(db, sql)[0] == pytest.approx((ROWS / 40, ROWS / 2), rel=0.15)


def test_a_seed_repeats_a_sample(db):
    def sample(seed):
        return rows_of(db, f"from t using sample 50 rows (reservoir, {seed})")

    assert sample(1) == sample(1) != sample(2)
