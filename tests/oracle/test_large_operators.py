"""Sorts, windows and groupings over enough rows to take their parallel paths."""

import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_rows, rows_of

ROWS = 330_000

pytestmark = pytest.mark.filterwarnings("ignore:.* leaves .* to the CPU")


def table():
    random = np.random.default_rng(5)

    def nullable(values, share=0.1):
        return pa.array(values, mask=random.random(ROWS) < share)

    whole = random.integers(-(2**63), 2**63 - 1, ROWS, endpoint=True)
    whole[:2] = -(2**63), 2**63 - 1
    pool = np.array([-0.0, 0.0, 0.25, -1.5, 1e300, np.inf, -np.inf, np.nan])
    numbers = random.integers(0, 10**9, ROWS)
    return pa.table(
        {
            "id": np.arange(ROWS),
            "few": nullable(random.integers(0, 5, ROWS)),
            "many": random.integers(0, ROWS // 3, ROWS),
            "whole": nullable(whole),
            "hot": np.where(random.random(ROWS) < 0.8, 12345, whole),
            "special": nullable(pool[random.integers(0, len(pool), ROWS)]),
            # Sums of eighths are exact in DuckDB too.
            "eighths": nullable(random.integers(-8000, 8000, ROWS) / 8),
            "spread": random.normal(0, 1, ROWS) * 10.0 ** random.integers(-9, 9, ROWS),
            "name": nullable(np.char.add(np.where(numbers % 9, "Ab", "Éb"), numbers.astype(str))),
            "word": pa.array(np.array(["Up", "down", "7", " 8 "])[numbers % 4]),
        }
    )


def comparison(backend):
    db, duck, rows = sluice.connect(backend, threads=3), reference.connect(), table()
    duck.execute("pragma enable_optimizer")  # Or each long frame would be read in full.
    reference.load(duck, "t", rows)
    db.register("t", rows)
    db.register("parts", rows.slice(0, 200_000))
    db.append("parts", rows.slice(200_000))

    def agree(sql, oracle_sql=None, ordered=True):
        expected = duck.execute((oracle_sql or sql).replace("$", "t")).to_arrow_table()
        for name in ("t", "parts"):
            found = db.sql(sql.replace("$", name)).to_arrow()
            assert_same_rows(found, expected, ordered=ordered, signed_zeros=False)

    return agree


@pytest.fixture(scope="module")
def agree():
    return comparison("cpu")


@pytest.fixture(scope="module")
def all_agree(backend, request):
    if backend != "cpu" and not request.config.getoption("backend"):
        pytest.skip("a software device takes minutes over these rows, so name it with --backend")
    return comparison(backend)


@pytest.mark.parametrize("limit", ["", "limit 20000 offset 5"])
@pytest.mark.parametrize(
    "keys",
    [
        "few",
        "whole desc nulls first",
        "hot, spread desc",
        "hot desc, hot % 2, whole nulls first",
        "special desc, name",
        "many, special nulls first, spread",
        "lower(name) desc",
        "many * eighths, upper(word)",
    ],
)
def test_a_sort_gives_ties_to_the_earlier_row(all_agree, keys, limit):
    all_agree(
        f"select id from $ order by {keys} {limit}", f"select id from t order by {keys}, id {limit}"
    )


@pytest.mark.parametrize("partition", ["", "partition by hot", "partition by few, upper(word)"])
@pytest.mark.parametrize(
    "window",
    [
        "rank() over ($p order by special), dense_rank() over ($p order by many desc)",
        "cume_dist() over ($p order by few), ntile(7) over ($p order by spread)",
        "lag(name, 9000, 'none') over w, lead(whole, 2, id ignore nulls) over w",
        "sum(whole) over w, avg(eighths) over (w rows between 9000 preceding and 3 following)",
        "sum(eighths) over ($p order by many range between 40 preceding and 7 following)",
        "count(name) over ($p order by few groups between 1 preceding and current row)",
        "min(name) over (w rows 300 preceding), max(id) over (w rows between 5 following and "
        "unbounded following)",
        "arg_min(word, whole) over (w rows between 20000 preceding and 1 preceding)",
        "round(4 * var_pop(few) over (w rows 1 preceding))",
    ],
)
def test_windows_reach_across_blocks(all_agree, partition, window):
    sql = f"select id, {window} from $ window w as ($p order by spread)".replace("$p", partition)
    all_agree(sql, f"{sql} order by id")


@pytest.mark.parametrize(
    "sql",
    [
        "select many, median(eighths), quantile_cont(id, 0.25) filter (few = 1) from $ group by 1",
        "select many % 70000, median(eighths + 1), count(*) from $ where few < id % 7 group by all",
        "select many, arg_max(name, spread), arg_min(id, whole) from $ group by all",
        "select few, round(corr(eighths, many), 9), round(stddev(eighths), 6) from $ group by all",
        "select few, round(covar_pop(id * 2, eighths), 2), sum(eighths * few) from $ group by all",
        "select lower(name), count(*) from $ group by all order by 2 desc, 1 limit 300",
        "select few, count(distinct word || name), min(upper(name)) from $ group by all",
        "select max(lower(name)), min(coalesce(substring(name, 3), '')) from $",
        "select max(upper(name)), avg(length(trim(name, 'É12'))) from $ where many < 900",
        "select floor(eighths / (few + 1)), count(*), sum(id) from $ group by all",
        "select round(-eighths * few / 900), median(id), count(distinct hot) from $ group by all",
        # Most rows have the first few of many keys.
        "select many // (1 + id % 97) as k, sum(eighths), var_pop(few) > 1.0001, max(whole) "
        "from $ group by all",
        "select count(*), max(eighths / total), min(least) from $, "
        "(select sum(eighths) as total, min(name) as least, max(null) from $)",
        "select few, count(*) from $ a where exists "
        "(select 1 from $ b where b.hot = a.whole and b.few = a.few) group by all",
        "select count(*) from $ where name like 'Éb%00' or name || word like '%12345 8 '",
    ],
)
def test_groupings_of_many_values(agree, sql):
    agree(sql, ordered="order by" in sql)


@pytest.mark.parametrize(
    "sql",
    [
        "select left(name, 3), left(name, 0), count(*) from $ group by all",
        "select lower(substring(name, 1, 4)), sum(id) from $ group by all",
        "select count(*) from $ where substr(name, 1, 3) in ('Éb1', 'Ab7') or left(name, 4) > 'É'",
        "select count(*) from $ where left(name, 9) < 'Ab5' and left(name, -8) <> 'Ab2'",
        "select substring(name, 2, 2), substring(name, 1, -1), count(*) from $ group by all",
    ],
)
def test_prefixes_of_many_texts(all_agree, sql):
    all_agree(sql, ordered=False)


@pytest.mark.parametrize(
    "rank",
    [
        "row_number() over (partition by many order by spread desc)",
        "rank() over (partition by many order by few nulls first, special desc)",
        "rank() over (partition by few, word order by hot nulls first, whole)",
    ],
)
def test_the_first_rows_of_partitions(all_agree, rank):
    sql = f"select id, {rank} as place from $ where id % 9 > 0 qualify place = 1"
    all_agree(sql, f"select * from ({sql.replace('place = 1', 'place + 0 = 1')}) order by id")


def test_a_costly_branch_takes_only_its_own_rows(agree):
    agree(
        """select case when few = 0 then upper(name) when word = '7' then (word::int + id)::text
                       when few > 2 then case when spread > 0 then round(ln(spread))::int::text end
                       else concat(word, '/', name, few) end,
                  case when many < 0 then word::int else length(word) end from $"""
    )


def test_a_quantile_by_sorting_puts_negative_zero_first():
    db = sluice.connect("cpu")
    values = np.tile([0.0, -0.0, 1.0, -1e-3], 50_000)
    db.register("t", pa.table({"k": np.arange(len(values)) // 4, "x": values}))
    sql = "select k, quantile_cont(x, 1 / 3) as q from t group by k"
    assert rows_of(db, f"select distinct q::text from ({sql})") == [("-0.0",)]


@pytest.mark.parametrize(
    "value",
    [
        "spread * many",
        "eighths + 1e6 * few",
        "case when id % 50 = 0 then special * 1e8 else spread end",
        "case when many < 9 then spread else 0 end",
        "case when id < 5 then spread * many end",
        "(spread * many)::float",
        "id * 1000 - many",
        "(id - many)::decimal(12, 2) * 0.5",
    ],
)
def test_quantiles_of_computed_values(all_agree, value):
    quantiles = ", ".join(f"quantile_cont({value}, {own})" for own in (0.01, 0.5, 0.75))
    all_agree(f"select few, {quantiles} from $ group by 1", ordered=False)
    all_agree(f"select median({value}) from $ where id % 7 = 0")


def test_a_computed_value_that_fails_is_an_error():
    db = sluice.connect("cpu")
    db.register("t", table())
    with pytest.raises(sluice.Error, match=r"(?i)overflow"):
        db.sql("select median(spread + (id + 9223372036854775807 - 250000 + many % 2)) from t")
