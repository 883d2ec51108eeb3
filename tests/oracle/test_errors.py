"""What an error says, and where it points."""

import duckdb
import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import rows_of

FLIGHTS = pa.table({"origin": ["SFO", "JFK"], "delay": [5, -2], "d": pa.array([0, 1], pa.date32())})


@pytest.fixture(scope="module")
def db():
    db = sluice.connect("cpu")
    db.register("flights", FLIGHTS)
    return db


@pytest.fixture(scope="module")
def duck():
    duck = reference.connect()
    reference.load(duck, "flights", FLIGHTS)
    return duck


def message_of(db, kind, marked):
    """Runs SQL in which ‸ marks the place that the error must point at."""
    with pytest.raises(kind) as caught:
        db.sql(marked.replace("‸", ""))
    message, line, caret = str(caught.value).rsplit("\n", 2)
    assert message.startswith(f"line 1, column {marked.index('‸') + 1}: ")
    assert line[len(caret) - 1 :].startswith(marked.partition("‸")[2][:20])
    return message


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("‸selct 1", "expected SELECT"),
        ("select 1 +‸", "the text ends"),
        ("select (1 ‸from flights", 'expected ")"'),
        ("select ‸from flights", "expected an expression"),
        ("select 'é', ‸'open", "never closed"),
        ("select 1 ‸/* open", "never ends"),
        ("select 1 < 2 ‸< 3", "do not chain"),
        ("select 'a' like 'b' ‸like 'c'", "does not chain"),
        ("select case when true ‸1 end", "expected THEN"),
        ("from flights group ‸origin", "expected BY"),
        ("select 1 limit 1 ‸union all select 2", "needs parentheses"),
        ("select count(*) over (‸rows unbounded following)", "ends before it starts"),
        ("select 1; select 2 ‸3", "the end of the statement"),
    ],
)
def test_syntax(db, duck, marked, words):
    assert words in message_of(db, sluice.ParseError, marked)
    with pytest.raises(duckdb.ParserException):
        duck.execute(marked.replace("‸", ""))


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("select ‸dealy from flights", 'did you mean "delay"?'),
        ("select delay as late from flights order by ‸lat", 'did you mean "late"?'),
        ("select ‸flihgts.delay from flights", 'did you mean "flights"?'),
        ("from ‸flight", 'did you mean "flights"?'),
        ("with recent as (from flights) from ‸recnt", 'did you mean "recent"?'),
        ("drop table ‸fligths", 'did you mean "flights"?'),
        ("select ‸cuont(*) from flights", 'did you mean "count"?'),
        ("select 1::‸intger", 'did you mean "integer"?'),
        ("select ‸date_trunc('mnth', d) from flights", 'did you mean "month"?'),
        ("from ‸read_parqet('a')", 'did you mean "read_parquet"?'),
        ("select origin, ‸delay + 1 from flights group by 1", '"delay" must be in GROUP BY'),
        ("from flights where ‸sum(delay)", "WHERE cannot contain an aggregate"),
        ("select count(*) from flights group by ‸1", "GROUP BY cannot contain an aggregate"),
        ("select sum(‸max(delay)) from flights", "cannot contain another"),
        ("select origin from flights order by ‸2", "from 1 to 1"),
        ("from flights order by ‸'delay'", "no effect"),
        ("select origin ‸+ 1 from flights", "VARCHAR + INTEGER"),
        ("from flights where origin ‸< delay", "cannot compare VARCHAR and BIGINT"),
        ("select ‸coalesce(d, delay) from flights", "cannot mix DATE and BIGINT"),
        ("select d::‸integer from flights", "cannot cast DATE to INTEGER"),
        ("select ‸sum(origin) from flights", "takes a number"),
        ("from flights where delay ‸like '1%'", "LIKE takes text, not BIGINT"),
        ("from flights where origin ‸like 'S!' escape '!'", "ends with its escape character"),
        ("from flights where origin ‸ilike 'S' escape 'é'", "one ASCII character"),
        ("from flights where ‸regexp_matches(origin, 'a(')", "bad regular expression 'a('"),
        ("from flights where ‸regexp_matches(origin, 'a', 'g')", "no option 'g'"),
        ("from flights where ‸regexp_matches(origin, 'a', origin)", "must be a constant"),
        ("select ‸substring(origin, 1.5) from flights", "counts with a BIGINT"),
        ("select ‸round(1, 2, 3)", "at most 2 arguments"),
        ("select ‸abs(distinct 1)", "not an aggregate"),
        ("select 1::decimal(‸39, 2)", "from 1 to 38"),
        ("from flights limit ‸-1", "negative"),
        ("select ‸*", "FROM"),
        ("select ‸$1", "no value was given"),
        ("values (1, 2), (‸3)", "the first has 2"),
        ("create table ‸flights as select 1", "already exists"),
        ("create or replace view ‸flights as select 1", "exists as a table"),
        ("drop view if exists ‸flights", "exists as a table"),
        ("create view v as select ‸dealy from flights", 'did you mean "delay"?'),
        ("create view v(a, ‸b) as select 1", "2 names were given for 1"),
        ("select ‸(from flights)", "3 columns"),
        ("select origin ‸in (select 1) from flights", "cannot mix"),
        ("select (select ‸dealy from flights)", 'did you mean "delay"?'),
        ("select ‸delay in (select 1 where false), count(*) from flights", "GROUP BY"),
        ("from flights where ‸rank() over ()", "WHERE cannot contain a window"),
        ("select sum(‸rank() over ()) from flights", "an aggregate cannot contain a window"),
        ("select lag(‸rank() over ()) over () from flights", "cannot contain a window"),
        ("select 1 from flights having ‸rank() over ()", "HAVING cannot contain a window"),
        ("select count(*), lag(‸delay) over () from flights", "GROUP BY"),
        ("select ‸rank() from flights", "needs OVER"),
        ("select ‸abs(delay) over () from flights", "takes no OVER"),
        ("select ‸sum(delay ignore nulls) over () from flights", "IGNORE NULLS"),
        ("select rank() over ‸w from flights", 'unknown window "w"'),
        ("from flights qualify ‸true", "needs a window"),
        ("select count(*) over (range ‸1 preceding) from flights", "exactly one key"),
        ("select count(*) over (order by delay range ‸-1 preceding) from flights", "negative"),
        ("select ‸timezone('Mars/Olympus', d) from flights", "Mars/Olympus"),
        ("insert into flights values (‸'a', 1)", "2 values were given for 3"),
        ("insert into flights(‸dealy) values (1)", 'did you mean "delay"?'),
        ("insert into flights(d, ‸D) values (null, null)", "named twice"),
        ("insert into ‸flight select 1", 'did you mean "flights"?'),
        ("create table u (a int, ‸A int)", "named twice"),
        ("select 1, 2 union all ‸select 3", "the first has 2"),
        ("select d from flights union all ‸select 3", "cannot mix DATE and INTEGER"),
    ],
)
def test_binding(db, duck, marked, words):
    assert words in message_of(db, sluice.BindError, marked)
    with pytest.raises(duckdb.Error):
        duck.execute(marked.replace("‸", "")).fetchall()


@pytest.mark.parametrize(
    ("marked", "feature"),
    [
        ("select ‸string_agg(origin order by d) over () from flights", "ORDER BY inside"),
        ("select ‸sum(distinct delay) over () from flights", "DISTINCT"),
        ("select count(*) over (rows ‸delay preceding) from flights", "not a constant"),
        ("select ‸median(d::timestamp - d) from flights", "INTERVAL"),
        ("select ‸strftime(d, '%n') from flights", "%n"),
        ("select ‸strftime(d, origin) from flights", "a format"),
        ("select ‸time_bucket(to_days(delay), d) from flights", "constant"),
        ("insert ‸or replace into flights from flights", "OR REPLACE"),
        ("insert into flights from flights ‸returning *", "RETURNING"),
        ("select ‸day(interval 1 day - interval 1 hour)", "days from hours"),
        ("with q as (from flights) ‸insert into flights from q", "WITH before INSERT"),
        ("insert into flights(delay) values (1) ‸limit 1", "after the VALUES"),
        ("update flights set delay = 0 ‸returning *", "RETURNING"),
        ("alter table flights add n int ‸default 1", "default"),
        ("create table u (a integer ‸primary key)", "constraint"),
        ("select ‸hash(origin) from flights", "hash"),
        ("from flights where origin ‸like 'S%' escape origin", "ESCAPE"),
        ("from flights where (d, delay) ‸not in (select d, 1)", "a row of several values"),
        ("from flights a ‸asof full join flights b using (d)", "ASOF"),
        ("with recursive r(n) ‸using key (n) as (select 1) from r", "USING KEY"),
        ("select (from (values (1)) limit ‸delay) from flights", "LIMIT"),
        ("‸select mode(delay) from flights group by rollup (d)", "grouping sets"),
        ("select try_cast(origin as ‸interval) from flights", "TRY_CAST"),
        ("select ‸gamma(2)", "gamma"),
        ("from flights a join flights b on ‸random() < 0.5", "random()"),
        ("select ‸current_time", "current_time"),
        ("select 1::‸uhugeint", "UHUGEINT"),
        ("select ‸x'0a'", "prefix"),
        ("select ‸mad(d) from flights", "mad of dates"),
        ("select ‸arg_min(delay, d order by d) from flights", "ORDER BY"),
        ("from flights using sample ‸reservoir(1%)", "reservoir"),
        ("from flights limit ‸10%", "percentage"),
        ("create ‸macro m() as 1", "CREATE MACRO"),
        ("create view v as select ‸?", "parameter in a view"),
        ("‸show databases", "SHOW"),
        ("from (‸summarize flights)", "SUMMARIZE as a subquery"),
        ("copy flights to ‸'absent/a.parquet.gz'", "compressed"),
        ("copy flights to ‸'absent/a.tsv'", "names no format"),
        ("copy flights to ‸'scheme://a.csv'", "URL"),
        ("copy flights to 'absent/a' (‸format xlsx)", "xlsx"),
        ("copy flights to 'absent/a.csv' (‸quote '~')", "QUOTE"),
        ("copy flights to 'absent/a.csv' (header, ‸delimiter '.')", "DELIMITER"),
        ("copy flights to 'absent/a.parquet' (‸per_thread_output)", "PER_THREAD_OUTPUT"),
        ("copy flights to 'absent/a.csv' ‸csv header", "outside parentheses"),
    ],
)
def test_valid_sql_is_refused_by_name(db, duck, marked, feature):
    assert feature in message_of(db, sluice.UnsupportedError, marked)
    assert len(duck.extract_statements(marked.replace("‸", ""))) == 1


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        ("delay * 9223372036854775807", "5 * 9223372036854775807 does not fit BIGINT"),
        ("origin::integer", "cannot cast 'SFO' from VARCHAR to INTEGER"),
        ("ntile(delay) over ()", "positive number of tiles"),
        ("strptime(origin, '%Y')", "SFO"),
        ("make_timestamp(9223372036854775802 + delay)", "no timestamp is 9223372036854775807"),
        ("printf('%#f', delay::double)", "flags or a precision that are not supported"),
        ("ln(delay)", "logarithm of -2.0"),
        ("d > 'yesterday'", "cannot cast 'yesterday'"),
        ("(select delay from flights)", "more than one row"),
        ("(select null from flights)", "more than one row"),
        ("regexp_matches(origin, (select 'a('))", "bad regular expression"),
        ("origin like (select 'S!') escape '!'", "ends with its escape"),
        # DuckDB wraps these around.
        ("-(abs(delay)::utinyint)", "does not fit UTINYINT"),
        ("round(127::tinyint, -1)", "does not fit TINYINT"),
        ("127.5::double::tinyint", "cannot cast 127.5"),
    ],
)
def test_a_data_error_names_the_value(db, expr, words):
    with pytest.raises(sluice.DataError) as caught:
        db.sql(f"select {expr} from flights")
    assert words in str(caught.value)


def test_an_error_in_a_view_points_at_its_use():
    db = sluice.connect("cpu")
    db.sql("create table a as select 1 n; create view v as select n from a; drop table a")
    assert 'in the view "v": unknown table "a"' in message_of(db, sluice.BindError, "from ‸v")
    db.sql("create view a as select 1 n; create or replace view a as from v")
    assert '"v" reads itself' in message_of(db, sluice.BindError, "from ‸v")
    assert "DROP VIEW" in message_of(db, sluice.BindError, "drop table ‸v")


def test_a_union_computes_only_the_rows_that_its_reader_wants(db):
    failing = "select delay, origin::int from flights"
    assert rows_of(db, f"select 9, 1 union all {failing} limit 1") == [(9, 1)]
    assert rows_of(db, f"from ({failing} union all select 9, 1) where delay > 5") == [(9, 1)]
    stored = "select origin, delay from flights"
    assert len(db.sql(f"{stored} union all {failing} limit 2").to_arrow()) == 2
    with pytest.raises(sluice.DataError, match="SFO"):
        db.sql(f"select 9, 1 union all {failing} limit 2")


def test_exists_computes_no_column(db):
    assert rows_of(db, "select exists (select origin::int from flights)") == [(True,)]


def test_levels_add_up_through_subqueries(db):
    tall = " + 1" * 400
    links = "".join(f", u{n + 1} as (select (from u{n}){tall})" for n in range(90))
    for sql in (
        f"select {'(select ' * 90}1{f'){tall}' * 90}",
        f"with u0 as (select 1){links} from u90",
    ):
        with pytest.raises(sluice.UnsupportedError, match="levels deep"):
            db.sql(sql)


def test_views_that_double_at_each_link_are_refused():
    db = sluice.connect("cpu")
    db.sql("create view u0 as select 1 as n")
    views = "".join(f"create view u{n + 1} as from u{n} union all from u{n};" for n in range(60))
    with pytest.raises(sluice.UnsupportedError, match="more than 10000 queries"):
        db.sql(views)


def test_with_tables_that_double_at_each_link_stop_at_the_memory_limit():
    links = "".join(f", u{n + 1} as (from u{n} union all from u{n})" for n in range(60))
    with pytest.raises(MemoryError, match="memory limit"):
        sluice.connect("cpu", memory_limit=64 << 20).sql(f"with u0 as (select 1){links} from u60")


def test_a_long_line_is_shown_around_the_place(db):
    numbers = ", ".join(map(str, range(10_000)))
    message_of(db, sluice.BindError, f"select 1 in ({numbers}, ‸nothing, {numbers})")


@pytest.mark.parametrize(
    "query",
    [
        "select ln(x) from t",
        "select ln(count(*)) from t",
        "select count(*) from t group by (ln(x) + id)::varchar",
        "select count(*) from t having ln(count(*)) > 0",
    ],
)
def test_explain_evaluates_no_row(query):
    db = sluice.connect("cpu")
    db.sql("create table t as from (values (1, 0), (2, -1)) v(id, x)")
    assert db.sql(f"explain {query}").to_arrow()["backend"].to_pylist() == ["cpu"]


@pytest.mark.parametrize("keys", ["all", "1, all", "1, *"])
def test_a_window_is_not_ordered_by_all(db, keys):
    marked = f"select rank() over (order ‸by {keys})"
    assert "ORDER BY ALL in a window" in message_of(db, sluice.UnsupportedError, marked)
