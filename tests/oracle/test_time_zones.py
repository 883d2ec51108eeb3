"""SET timezone, against DuckDB, around the changes of clocks."""

import pytest

import sluice
from oracle.calls import SIGNATURES, calls_of
from oracle.compare import rows_of
from oracle.test_changes import connect_both

CHANGES = ["2024-03-10 07:00", "2024-11-03 06:00", "2024-04-06 15:00", "2023-12-31 20:00"]
STARTS = ", ".join(f"timestamptz '{change}:00+00'" for change in CHANGES)
TABLE = f"""
create table t as
select row_number() over (order by start, hours) id, start + to_minutes(hours * 60 + 20) a_tz,
  start + to_hours(hours * hours - 30) b_tz, (hours % 3)::int a_few, 2 b_few
from unnest([{STARTS}]) s(start),
  unnest([-745, -26, -25, -24, -2, -1, 0, 1, 2, 23, 24, 25]) h(hours)
union all select 0, null, null, null, null
"""
ZONES = ["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "Etc/GMT+5"]
TAKE_TIMES = [(name, kinds) for name, kinds, *_ in SIGNATURES if "time" in kinds.split(", ")]


@pytest.fixture(scope="module", params=ZONES)
def engines(request):
    return connect_both("cpu", TABLE, f"set timezone = '{request.param}'")


def assert_same(engines, expr):
    sql = f"select ({expr})::text from t order by id"
    assert rows_of(engines[0], sql) == engines[1].execute(sql).fetchall(), expr


@pytest.mark.parametrize(
    "expr",
    [
        "a_tz",
        "[a_tz::date::text, a_tz::timestamp::text, a_tz::timestamp::time::text, 'at ' || a_tz]",
        "[a_tz::date::timestamptz, (a_tz at time zone 'UTC')::timestamptz]",
        "a_tz::text::timestamptz",
        "(a_tz at time zone 'UTC')::text::timestamptz",
        "['2024-07-01', '2024-07-01T10:00:00Z', '2024-07-01 10:00:00-03']::timestamptz[]",
        "to_json({'t': a_tz})",
        "[a_tz >= '2024-03-10', a_tz < date '2024-11-03', a_tz > timestamp '2024-03-10 03:00']",
        "[a_tz + interval 1 day, a_tz + interval 24 hours, a_tz - interval 1 day]",
        "[a_tz + interval '1 month 1 day 5 hours', a_tz - interval '1 month 1 day 5 hours']",
        "[a_tz + interval (a_few) day, a_tz + a_few * interval 1 day, a_tz + to_months(a_few)]",
        "[epoch(a_tz - b_tz), epoch(a_tz - timestamp '2024-01-01')]",
        "strftime(a_tz, '%H %z %% %Z.')",
        "count(*) over (order by a_tz range interval 2 hours preceding)",
        "range(a_tz, a_tz + interval 3 hours, interval 1 hour)",
        "time_bucket(interval 1 day, a_tz, 'Europe/Oslo')",
        "current_date = now()::date and today() = localtimestamp::date",
    ],
)
def test_expression(engines, expr):
    assert_same(engines, expr)


@pytest.mark.parametrize(("name", "kinds"), TAKE_TIMES, ids=[name for name, _ in TAKE_TIMES])
def test_function(engines, name, kinds):
    calls = {
        call.replace("_dt", "_tz").replace("_ts", "_tz").replace("_end", "_tz")
        for call in calls_of(name, kinds, time=["@tz"])
    }
    for call in sorted(calls):
        if name == "age":
            with pytest.raises(sluice.UnsupportedError, match="zone"):
                assert_same(engines, call)
        else:
            assert_same(engines, call)


def test_infinity_has_no_offset():
    engines = connect_both("cpu", TABLE, "set timezone = 'Europe/Oslo'")
    assert_same(engines, "if(id > 3, 'infinity', a_tz::text)::timestamptz")


def test_a_grouping_by_local_days(backend):
    db, duck = connect_both(backend, TABLE, "set timezone = 'America/New_York'")
    sql = "select a_tz::date, hour(a_tz), count(*) from t group by all order by all"
    assert rows_of(db, sql) == duck.execute(sql).fetchall()


def test_times_without_an_offset_come_in_as_local(tmp_path):
    (tmp_path / "t.csv").write_text("at\n2024-07-01 12:00\n")
    db = sluice.connect("cpu")
    db.sql("set time zone 'Europe/Oslo'; create table t(\"at\" timestamptz)")
    db.sql(f"insert into t values ('2024-07-01 12:00'); copy t from '{tmp_path}/t.csv'")
    db.append("t", {"at": ["2024-07-01 12:00"]})
    db.sql("reset timezone")
    assert rows_of(db, 'select "at"::text from t') == [("2024-07-01 10:00:00+00",)] * 3


@pytest.mark.parametrize(
    "sql",
    [
        "select a_tz + gap from (select a_tz, a_tz - b_tz gap from t)",
        "from range(now(), now() + interval 3 days, interval 1 day)",
    ],
)
def test_days_that_may_be_hours_are_refused(engines, sql):
    with pytest.raises(sluice.UnsupportedError, match="zone"):
        engines[0].sql(sql)
