"""Every function against DuckDB, in calls that are generated from its signature."""

import math
import re
import subprocess
import sys
import warnings
from pathlib import Path

import duckdb
import pytest

import sluice
from oracle import reference
from oracle.calls import COLUMNS, INTEGERS, MODEST, NUMBERS, SIGNATURES, TIMES, calls_of
from oracle.compare import assert_same_columns, assert_same_rows, rows_of
from oracle.edges import check_values, load_edges, passing_rows

DOCS = Path(__file__).parents[2] / "docs"
# Each of these is a listed difference.
DIFFERENT = re.compile(
    r"round\w*\(a_i\d+, -"  # DuckDB wraps around.
    r"|timezone\w*\W+[ab]_dt"  # Of a DATE, it is an error there.
    r"|time_bucket\(interval 3 months, b_dt, interval"
    r"|atanh\(a_(i\d+|few|real)\)"  # Of -1.
    r"|make_timestamp(_ns)?\(a_i64\)"  # DuckDB makes a timestamp that it cannot write.
    r"|entropy\(a_f64"
    r"|(list_(value|pack)|array_(value|agg)|row|list|histogram|json_group_\w+)\(.*_f64"  # -0.0.
    r"|json_(array|object)\(.*_d38"
    r"|array_to_string\(.*, null\)$"
    r"|split\w*\(a_word, b_piece, 'i'"  # DuckDB drops the options of a pattern in a column.
)
# They round in another way than DuckDB's C library.
INEXACT = re.compile(r"a?(sin|cos|tan|cot)h?$|atan2|ln|log|exp|pow|cbrt|list_(skewness|kurtosis)")
# DuckDB's sums would lose the small values among extreme ones.
OF_SUMS = re.compile(r"sum|avg|mean|var|stddev|sem|skewness|kurtosis")
EXACT_FORMS = {
    "approx_count_distinct": lambda x: f"count(distinct {x})",
    "approx_quantile": lambda x: f"cast_to_type(quantile_cont({x}), min({x.split(',')[0]}))",
}
# DuckDB has these as macros, or as estimates.
PLAIN_ONLY = re.compile(r"approx|geom|weighted_avg|wavg|count_star|json_group")
TAKES_ORDER = re.compile(r"first|arbitrary|last|any_value|string_agg|group_concat|listagg|mode")
GROUPED = "select id % 7 + id // 99 * 9, {} from t where id % 11 != 3 group by 1"
WINDOW = "select id, {} over (partition by id % 3 order by b_few, id rows 9 preceding) from t"


@pytest.fixture(scope="module")
def engines():
    db, duck = load_edges("cpu", COLUMNS)
    reference.restore_own_maths(duck)
    return db, duck


def signatures(is_wanted):
    rows = [(name, parameters) for name, parameters, family, _ in SIGNATURES if is_wanted(family)]
    return pytest.mark.parametrize(("name", "parameters"), rows, ids=[name for name, _ in rows])


def comparable_calls(name, parameters):
    calls = [call for call in calls_of(name, parameters) if not DIFFERENT.search(call)]
    assert calls
    return calls


def assert_close(actual, expected, call, rel, least=0):
    """Each has the text of a float, or None, for each key."""

    def floats(rows):
        return {key: text and float(text) for key, text in rows}

    assert floats(actual) == pytest.approx(floats(expected), rel, least, nan_ok=True), call


def without_signs_of_nan(rows):
    return [(key, "nan" if text == "-nan" else text) for key, text in rows]


def check_scalar(engines, expr, is_exact=True):
    """The same rows fail, and the others have the same text."""
    db, duck = engines
    actual = rows_of(
        db, f"select id, try({expr})::text from t where try(({expr}) is null) is not null"
    )
    expected = passing_rows(duck, expr)
    if is_exact:
        assert without_signs_of_nan(actual) == without_signs_of_nan(expected), expr
    else:
        # DuckDB's moments cancel, so their error is no share of a result near 0.
        limits = (1e-14, 1e-14) if expr.startswith("list") else (1e-15, 0)
        assert_close(actual, expected, expr, *limits)


@signatures(lambda family: family not in ("Aggregates", "Window functions", "The clock and chance"))
def test_scalar(engines, name, parameters):
    db, duck = engines
    for call in comparable_calls(name, parameters):
        # As text, an interval without months carries whole days, unlike DuckDB's.
        expr = f"b_end + {call}" if parameters == "count" and name.startswith("to_") else call
        if re.fullmatch(r"(list|array)_(distinct|intersect)", name):
            expr = f"list_sort({call})"
        if name == "array_value":  # DuckDB's has a type of its own.
            expr = f"list_concat({call})"
        if name == "make_timestamptz":  # DuckDB carries a part that is too large.
            clock = ", ".join(call[len(name) + 1 : -1].split(", ")[:6])
            expr = f"case when try(make_timestamp({clock})) is not null then {call} end"
        assert_same_columns(db, duck, f"select {expr} from t")
        check_scalar(engines, expr, is_exact=not INEXACT.match(name))


def check_aggregate(engines, shape, call, their_call=None):
    db, duck = engines
    ours, theirs = (
        f"select k, v::varchar, typeof(v) from ({shape.format(own)}) s(k, v) order by k"
        for own in (call, their_call or call)
    )
    try:
        expected = duck.execute(theirs).fetchall()
    except (*reference.DATA_ERRORS, duckdb.BinderException):
        with pytest.raises((sluice.DataError, sluice.BindError)):
            db.sql(ours)
        return
    actual = rows_of(db, ours)
    assert actual[0][2] == expected[0][2], call
    texts, their_texts = (
        without_signs_of_nan(row[:2] for row in rows) for rows in (actual, expected)
    )
    if actual[0][2] == "DOUBLE":
        assert_close(texts, their_texts, call, rel=1e-9, least=1e-9)
    else:
        assert texts == their_texts, call


@signatures(lambda family: family == "Aggregates")
def test_aggregate(engines, name, parameters):
    numbers = MODEST if OF_SUMS.search(name) or name == "approx_quantile" else NUMBERS
    for call in calls_of(name, parameters, number=numbers):
        if DIFFERENT.search(call):
            continue
        arguments = call[len(name) + 1 : -1]
        exact = EXACT_FORMS[name](arguments) if name in EXACT_FORMS else None
        check_aggregate(engines, GROUPED, call, exact)
        check_aggregate(engines, "select 1, {} from t where id < 0", call, exact)
        if PLAIN_ONLY.match(name):
            continue
        check_aggregate(engines, GROUPED, f"{call} filter (b_few > 2)")
        # DuckDB breaks a tie of modes in a window at will, and its mad leaves a decimal's range.
        if name != "mode" and not re.match(r"mad\(a_d(18|25|38)\)", call):
            check_aggregate(engines, WINDOW, call)
        if TAKES_ORDER.match(name):
            check_aggregate(engines, GROUPED, f"{name}({arguments} order by b_few desc, id)")
        elif parameters in ("value", "number", "integer", "value, fraction"):
            check_aggregate(engines, GROUPED, f"{name}(distinct {arguments})")


@signatures(lambda family: family == "Window functions")
def test_window_function(engines, name, parameters):
    for call in comparable_calls(name, parameters):
        check_aggregate(engines, WINDOW, call)


@pytest.mark.parametrize("sign", ["&", "|", "<<", ">>"])
def test_operators_on_bits(engines, sign):
    for index, left in enumerate(INTEGERS):
        for right in (left, INTEGERS[index - 3], "3"):
            expr = f"{left.replace('@', 'a_')} {sign} {right.replace('@', 'b_')}"
            assert_same_columns(*engines, f"select {expr} from t")
            check_values(*engines, expr)


@pytest.mark.parametrize("target", ["smallint", "ubigint", "decimal(5, 2)", "boolean", "date"])
def test_try_cast(engines, target):
    sources = TIMES if target == "date" else [*INTEGERS, "@f64", "@d9", "@flag"]
    for source in [*sources, "@s", "@s || b_piece"]:
        check_values(*engines, f"try_cast({source.replace('@', 'a_')} as {target})")


@pytest.mark.parametrize(
    "call",
    [
        "printf('%d|%5d|%-5d|%05d', a_i64, a_few, a_u8, a_few)",
        "printf('%+d|% d|%,d|%.3d', a_i8, a_u8, a_u64, a_few)",
        "printf('%x|%#X|%08b|%o|%x|%i', a_i64, a_u16, a_few, a_u32, a_d38::hugeint, a_flag)",
        "printf('%f|%.2f|%12.3e|%E', a_f64, a_f32, a_d9, a_real)",
        "printf('%,.1f|%+08.1f|%.0f', a_d9, a_d4, a_d4)",
        "printf('%g|%.3g|%G', a_d4, a_d4, a_real)",
        "printf('%s|%9s|%-9s|%.2s|%s|%s', a_word, a_s, a_piece, a_word, a_flag, a_ts)",
        "printf('%2$s %1$c', a_few + 70, b_s)",
        "printf('%d', a_s)",
        "printf('%s %s', a_s)",
        "format('{:d}|{:>6}|{:06d}|{:+d}', a_i8, a_few, a_few, a_i16)",
        "format('{:,}|{:x}|{:#b}', a_i64, a_i32, a_few)",
        "format('{:.2f}|{:>12.3e}|{:,.2f}|{:_}|{:.3s}', a_f64, a_d9, a_d9, a_i32, a_word)",
        "format('{1}{0}{1}', a_dt, b_real)",
        "format(a_word || '{}', b_few)",
    ],
)
def test_fields_of_a_format(engines, call):
    check_scalar(engines, call)


@pytest.mark.parametrize("spread", [7, 5000, 2**30, 2**45])
def test_values_of_large_groups_are_put_in_order(engines, spread):
    values = f"select i % 3 g, i * i * 7919 * 7919 % {spread} - 3 x from range(6000) r(i)"
    sql = f"""select quantile_disc(x, 0.3), mad(x), entropy(x)::decimal(12, 9),
        quantile_disc(-x / 4, 0.9) from ({values}) group by g order by g"""
    assert rows_of(engines[0], sql) == engines[1].execute(sql).fetchall()


def test_digests_of_each_length_of_the_last_block(engines):
    texts = "select repeat('é', range // 2) || repeat('x', range % 2) as s from range(200)"
    sql = f"select md5(s), sha1(s), sha256(s) from ({texts})"
    assert rows_of(engines[0], sql) == engines[1].execute(sql).fetchall()


def test_hyperbolic_functions_at_every_size(engines):
    sizes = "select (1 - range % 2 * 2) * pow(1.07, range - 700) as x from range(1100)"
    db = engines[0]
    for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"):
        limits = {"acosh": "x >= 1", "atanh": "abs(x) < 1"}.get(name, "abs(x) < 710")
        xs, ys = zip(
            *rows_of(db, f"select x, {name}(x) from ({sizes}) where {limits}"), strict=True
        )
        assert list(ys) == pytest.approx(list(map(getattr(math, name), xs)), rel=1e-15, abs=0)


@pytest.mark.parametrize(
    "sql",
    [
        "select a_i8 & b_i8, a_u8 | b_few, xor(a_few, b_i8), count(*) from t group by all",
        "select sum(a_i64 & b_i64), sum(xor(a_i64, b_i32)), sum(a_i32 | b_i64) from t",
        "select sum(try(a_i64 + b_i64)), count(try_cast(a_i32 * 2::bigint + b_i8 as int)) from t",
        "select sign(a_i64 // 2 - b_i64 // 2), count_if(a_flag), bool_or(b_flag) from t group by 1",
        "select left(a_word, 2), regr_count(a_few, b_few), max(md5(b_word)) from t group by all",
        "select a_few, first(b_word), last(b_i8), string_agg(b_s), mode(b_flag) from t group by 1",
        "select id, median(a_i8) over (order by id), count(distinct b_s) over (order by id) from t",
        "select a_flag, first(b_s order by -id), count(distinct (a_s, b_s)) from t group by 1",
        "select b_flag, any_value(a_word), first(a_i8), last(a_d9) from t group by 1",
        "pivot (select a_few, b_flag, b_i16 from t) on b_flag using sum(b_i16)",
        "unpivot (select id, a_i8, b_few from t) on a_i8, b_few",
        "select id, range from t positional join range(120) where range % 7 = 0",
        "select count(*), sum(range) from range(100000) where range & 5 = 4",
    ],
)
def test_on_a_device(device, sql):
    db, duck = load_edges(device, COLUMNS)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*window function", RuntimeWarning)
        actual = db.sql(sql).to_arrow()
    assert_same_rows(actual, duck.execute(sql).to_arrow_table(), ordered=False)


def test_the_reference_is_up_to_date():
    page = subprocess.check_output([sys.executable, DOCS / "write_functions.py"], encoding="utf-8")
    assert page == (DOCS / "functions.md").read_text(encoding="utf-8")
