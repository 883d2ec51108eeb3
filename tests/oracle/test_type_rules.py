"""Every operator and cast on every type, at the types' edges: result types, values and failures."""

from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, rows_of
from oracle.edges import EDGES, check_values, is_moment, load_edges, operands


@pytest.fixture(scope="module")
def engines():
    # DuckDB rounds -25e-20 to the wrong FLOAT. test_exact_numbers.py has such cases.
    small = [Decimal("-24e-20") if x == Decimal("-25e-20") else x for x in EDGES["d25"].to_pylist()]
    return load_edges("cpu", EDGES | {"d25": pa.array(small, EDGES["d25"].type)})


def check(engines, expr):
    db, duck = engines
    print(expr)
    sql = f"select {expr} from t"
    try:
        kind = duck.execute(f"describe {sql}").fetchone()[1]
    except (duckdb.BinderException, duckdb.OutOfRangeException):
        kind = None
    if kind is None:
        with pytest.raises((sluice.BindError, sluice.UnsupportedError)):
            db.sql(sql)
    else:
        assert_same_columns(db, duck, sql)
        # DuckDB sometimes writes more digits of a FLOAT than it needs.
        check_values(db, duck, f"({expr})::double" if kind == "FLOAT" else expr)


@pytest.mark.parametrize("left", operands("a"))
@pytest.mark.parametrize(
    "form",
    [
        *(f"{{}} {sign} {{}}" for sign in ("+", "-", "*", "/", "//", "%", "<", "=")),
        "coalesce({}, {})",
        "greatest({}, {})",
    ],
)
def test_two_operands(engines, form, left):
    for right in operands("b"):
        # DuckDB equates a date with a number only to fail.
        sides = {"moment" if is_moment(x) else x for x in (left, right)}
        if "moment" not in sides or sides <= {"moment", "a_s", "b_s"} or "=" not in form:
            check(engines, form.format(left, right))


def check_whole(engines, query):
    """The query has one column, `v`. If any row fails, all of it does."""
    db, duck = engines
    print(query)
    sql = f"select v::varchar from ({query})"
    try:
        if duck.execute(f"describe {query}").fetchone()[1] == "FLOAT":
            sql = f"select v::double::varchar from ({query})"
        expected = duck.execute(sql).fetchall()
    except (duckdb.BinderException, *reference.DATA_ERRORS):
        with pytest.raises((sluice.BindError, sluice.DataError)):
            db.sql(sql)
    else:
        assert_same_columns(db, duck, query)
        assert rows_of(db, sql) == expected


@pytest.mark.parametrize("left", operands("a"))
def test_a_union_of_two_types(engines, left):
    for right in operands("b"):
        for rows in ("true", "id in (44, 55, 99)"):
            sides = [f"select {side} as v from t where {rows}" for side in (left, right)]
            check_whole(engines, " union all ".join(sides))


@pytest.mark.parametrize("left", operands("a"))
def test_in_a_subquery_of_another_type(engines, left):
    for right in operands("b"):
        for rows in ("id % 10 < 9", "id in (44, 55, 66)"):
            test = f"{left} in (select {right} from t where {rows})"
            check_whole(engines, f"select {test} as v from t where {rows} order by id")


@pytest.mark.parametrize(
    "form",
    [
        *(f"{name}({{}})" for name in ("abs", "floor", "ceil", "round", "sqrt", "ln", "isnan")),
        *(f"round({{}}, {digits})" for digits in (1, 2, 30, "null")),
        "pow({}, 3)",
        "nullif({0}, {0})",
        "{} is null",
    ],
)
def test_one_operand(engines, form):
    for operand in operands("a"):
        check(engines, form.format(operand))


@pytest.mark.parametrize(
    "operand", ["a_i16::integer", "a_u32", "a_u64", "a_f32", "a_f64", "a_d4", "a_d18", "a_d38"]
)
def test_rounding_to_tens(engines, operand):
    for digits in (-1, -2):
        check(engines, f"round({operand}, {digits})")
    # DuckDB rounds even a NULL decimal to 0 once every digit is gone.
    # It also drops a carry past the first digit, which test_exact_numbers.py has.
    for digits in (-4 if operand == "a_d4" else -3, -5, -400):
        check(engines, f"round(coalesce({operand}, '0'), {digits})")


@pytest.mark.parametrize(
    "target",
    [
        *(
            f"{sign}{size}"
            for sign in ("", "u")
            for size in ("tinyint", "smallint", "integer", "bigint")
        ),
        *(f"decimal({digits})" for digits in ("3, 0", "4, 2", "9, 4", "18, 6", "19, 0", "38, 20")),
        *("hugeint", "float", "double", "boolean", "varchar", "date", "timestamp", "timestamp_ns"),
    ],
)
def test_casts(engines, target):
    to_moment = target.startswith(("date", "timestamp"))
    # DuckDB makes up the digits past a float's precision, so test_exact_numbers.py has these.
    inexact = {"decimal(18, 6)": {"a_f32"}, "decimal(38, 20)": {"a_f32", "a_f64"}}.get(target, ())
    for operand in operands("a"):
        if operand in inexact:
            continue
        if is_moment(operand) == to_moment or operand == "a_s" or target == "varchar":
            check(engines, f"cast({operand} as {target})")


@pytest.mark.parametrize("moment", ["a_dt", "a_ts", "a_ns", "a_dt - 800"])
def test_date_parts(engines, moment):
    units = ["millennium", "century", "decade", "year", "quarter", "month", "week", "day"]
    units += ["hour", "minute", "second", "ms", "us"]
    for part in units:
        check(engines, f"date_trunc('{part}', {moment})")
    for part in [*units, "dow", "isodow", "doy", "isoyear", "epoch"]:
        check(engines, f"extract({part} from {moment})")
