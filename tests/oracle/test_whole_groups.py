"""Aggregates that need all of a group's values, over enough rows for several threads."""

import duckdb
import pytest

import sluice
from oracle.compare import assert_same_rows

TABLE = """
    create table t as
    select range as id, range * range % 1009 as n, nullif(range * 7919 % 10007, 5) / 8 as x,
           case when range % 13 != 0 then 'w' || range * range % 211 end as s
    from range(40000)
"""


@pytest.fixture(scope="module")
def engines():
    # Without its optimiser, DuckDB would read each frame afresh.
    db, duck = sluice.connect("cpu", 3), duckdb.connect(config={"threads": 1})
    db.sql(TABLE)
    duck.execute(TABLE)
    return db, duck


@pytest.mark.parametrize("key", ["0", "id % 3", "id // 3", "s"])
def test_groups(engines, key):
    db, duck = engines
    sql = f"""
        select ({key})::text, string_agg(s, ' ' order by n, id), string_agg(distinct s order by s),
               mode(n), quantile_disc(s, 0.9), mad(x), bit_xor(n), first(s order by x, id), last(x)
        from t group by 1
    """
    assert_same_rows(db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table(), ordered=False)


@pytest.mark.parametrize(
    "frame",
    [
        "order by id rows between 30 preceding and 5 following",
        "partition by n % 2 order by id",
        "order by id rows 5000 preceding",
        "order by id // 100 groups between 2 preceding and 1 preceding",
        "partition by id % 2 order by n range between 1 preceding and 1 following",
    ],
)
def test_frames(engines, frame):
    db, duck = engines
    sql = f"""
        select median(x) over w, quantile_disc(s, 0.25) over w, count(distinct n) over w,
               count(distinct id // 2) filter (id % 29 != 0) over w
        from t window w as ({frame}) order by id
    """
    assert_same_rows(db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table())
