"""Small groupings that arrive together share a kernel, and give the answers that each has alone."""

import time

import numpy as np
import pyarrow as pa
import pytest

import sluice
from gpu.support import SKEWS, Pair, draw_keys
from oracle.compare import assert_same_rows

ROWS = 150_001
COMPILE_SECONDS = 90


def flights(backend, **options):
    rng = np.random.default_rng(7)
    return Pair(backend, threads=2, **options).load(
        id=np.arange(ROWS),
        delay=pa.array(rng.integers(-60, 240, ROWS), mask=rng.random(ROWS) < 0.1),
        minute=rng.integers(0, 1440, ROWS),
        origin=np.array(["SFO", "LAX", "ORD", "Añasco"])[rng.integers(0, 4, ROWS)],
        fare=rng.integers(-(2**62), 2**62, ROWS),
    )


def check_together(pair, queries):
    """Returns how many queries were in each one's scan."""
    results = pair.db.sql_all(queries)
    for sql, result in zip(queries, results, strict=True):
        assert_same_rows(result.to_arrow(), pair.duck.execute(sql).to_arrow_table(), ordered=False)
    return [result.queries_in_scan for result in results]


def check_until(pair, queries, sharing):
    """Queries run apart while their kernel compiles."""
    deadline = time.monotonic() + COMPILE_SECONDS
    while (seen := check_together(pair, queries)) != sharing:
        assert time.monotonic() < deadline, seen
        time.sleep(0.2)


def linked_charts(delay, minute):
    by_delay, by_minute = f"delay between {delay}", f"minute not between {minute}"
    return [
        f"select delay // 20, count(*) from t where {by_minute} group by 1",
        f"select minute // 60, count(*) from t where {by_delay} group by 1",
        f"select origin, count(*), sum(fare) from t where {by_delay} and {by_minute} group by 1",
        f"select count(*), sum(fare), min(delay) from t where {by_delay} and {by_minute}",
    ]


def test_a_moving_brush_keeps_its_kernel_at_every_skew(device):
    pair = flights(device)
    assert check_together(pair, linked_charts("0 and 50", "300 and 900")) == [1] * 4
    check_until(pair, linked_charts("0 and 50", "300 and 900"), [4] * 4)
    for low in (-70, -1, 100):
        assert check_together(pair, linked_charts(f"{low} and 230", "7 and 8")) == [4] * 4
    for skew in SKEWS[1:]:
        keys = draw_keys(np.random.default_rng(1), ROWS, 1440, skew)
        table = pair.duck.execute("from t").to_arrow_table()
        pair.load(**{name: table[name] for name in table.column_names} | {"minute": keys})
        check_until(pair, linked_charts("0 and 50", "0 and 2"), [4] * 4)


def test_filters_that_nearly_agree_stay_apart(device):
    filters = ["delay < 9", "delay >= 9", "delay < 10", "delay < 9 or delay is null", "minute < 69"]
    filters += ["origin like '%A%'", "origin not like '%A%'", "delay < 9"]
    queries = [f"select count(*), max(minute) from t where {each}" for each in filters]
    check_until(flights(device), queries, [8] * 8)


def test_others_run_alone_beside_a_shared_scan(device):
    queries = [
        "select origin, max(minute) from t group by 1",
        "select fare, count(*) from t where delay = 3 group by 1",
        "select id from t order by fare limit 3",
        "select count(distinct id) from t",
        "select count(*) from t where id < 100",
        "select count(*) from t where id < 0",
        "select minute // 100, sum(delay) from t where id > 20000 group by 1",
    ]
    check_until(flights(device), queries, [2, 1, 1, 1, 1, 1, 2])


def test_row_groups_that_only_one_needs_count_for_it_alone(device):
    queries = [
        f"select origin, count(*), sum(id) from t where id between {ends} group by 1"
        for ends in ("20000 and 90000", "50000 and 120000")
    ]
    check_until(flights(device), queries, [2, 2])


def test_columns_may_stream(device):
    pair = flights(device, memory_limit=600_000)
    queries = [f"select origin, sum(fare) from t where delay {op} 9 group by 1" for op in "<>"]
    check_until(pair, queries, [2, 2])


def test_a_failing_row_fails_only_its_own_query(device):
    def queries(limit):
        return [
            "select origin, count(*) from t group by 1",
            f"select sum((minute // 10)::tinyint) from t where minute < {limit}",
        ]

    pair = flights(device)
    check_until(pair, queries(1200), [2, 2])
    with pytest.raises(sluice.DataError, match="TINYINT") as together:
        pair.db.sql_all(queries(1400))
    with pytest.raises(sluice.DataError) as alone:
        pair.db.sql(queries(1400)[1])
    assert str(together.value) == str(alone.value)
    assert check_together(pair, queries(1200)) == [2, 2]
