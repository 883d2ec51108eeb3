"""Joins against the oracle: as lookups, as pairs of rows, and under every generated query."""

import functools
import json
import random

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, assert_same_rows, rows_of
from oracle.queries import make_query
from oracle.tables import make_pieces
from oracle.test_generated import check

FACT_ROWS = 40_000


def star_tables():
    """Facts, with tables whose keys are unique, repeated, missing, NULL, sparse or text."""
    rng = np.random.default_rng(11)

    def some_null(values):
        return pa.array(values, mask=rng.random(len(values)) < 0.1)

    def drawn(low, high, rows, step=1):
        return some_null(step * rng.integers(low, high, rows))

    def names(numbers):
        return some_null([f"é{n}" for n in numbers])

    def dimension(keys):
        rows = len(keys)
        return pa.table(
            {
                "k": some_null(keys),
                "wide": some_null(keys * 2**40 + keys**2),
                "code": names(keys),
                "real": some_null(keys / 4),
                "next": drawn(0, 40, rows),
                "n": drawn(-5, 5, rows),
                "big": rng.choice([-(2**63), 2**63 - 1, 7, 8], rows),
                "name": names(rng.integers(0, 9, rows)),
            }
        )

    keys = rng.integers(0, 300, FACT_ROWS)
    facts = {
        "id": np.arange(FACT_ROWS),
        "k": some_null(keys.astype(np.int16)),
        "day": np.arange(FACT_ROWS) // 400 * 3,
        "wide": some_null(keys * 2**40 + keys**2),
        "code": names(keys),
        "real": some_null(np.where(keys == 0, -0.0, keys / 4)),
        "next": rng.integers(0, 30, FACT_ROWS),
        "n": drawn(-50, 50, FACT_ROWS),
        "name": names(rng.integers(5, 14, FACT_ROWS)),
    }
    return {
        "facts": pa.table(facts),
        "once": dimension(rng.permutation(320)[:280]),
        "few": dimension(np.arange(30)),
        "repeats": dimension(rng.integers(0, 120, 150)),
        "nothing": dimension(np.arange(5)).slice(0, 0),
    }


@pytest.fixture(scope="session")
def star():
    tables = star_tables()
    duck = reference.connect()
    for name, table in tables.items():
        reference.load(duck, name, table)

    @functools.cache
    def connect(backend):
        db = sluice.connect(backend, 3)
        for name, table in tables.items():
            db.register(name, table)
        return db, duck

    return connect


def random_join(seed, crosses=True):
    """The oracle has no optimiser, and would make every pair of a cross join."""
    rng = random.Random(seed)
    pick = rng.choice

    def test_of(table):
        tests = ["{}.n > 0", "{}.n is null", "{}.name like '%7'", "{}.name <> 'é6'", "{}.k < 90"]
        tests += ["not {}.n in (1, 2)", "coalesce({}.next, 3) % 3 = 0", "{}.code is not null"]
        return pick(tests).format(table)

    def test_across(a, b):
        tests = ["{}.n < {}.n", "{}.name = {}.name", "({}.n > 2 or {}.n is null)"]
        return pick(tests).format(a, b)

    def keys(a, b):
        forms = ["{0}.k = {1}.k"] * 4 + ["{1}.k = {0}.next", "{0}.k + 1 = {1}.k"]
        forms += [f"{{0}}.{key} = {{1}}.{key}" for key in ("wide", "code", "real")]
        forms += ["{0}.k = {1}.k and {0}.n = {1}.n", "{0}.k + {0}.next = {1}.k"]
        return pick(forms + ["f.day = {1}.k"] * 2).format(a, b)

    def source():
        table = pick(["once"] * 5 + ["few", "few", "repeats", "repeats", "nothing"])
        return pick(
            [table] * 4
            + [f"(from {table} where n > 1)", f"(from {table} order by all limit 25)"]
            + [f"(select * exclude (n), coalesce(n, 9) as n from {table})"]
        )

    tables, where = ["f"], []
    text = (
        pick(["facts", "facts", "(from facts where n <> 3)", "(from facts where id < 90)"]) + " f"
    )
    for alias in "abc"[: pick([1, 1, 2, 3])]:
        other = pick(tables)
        extras = [test_of(alias), test_of(other), test_across(other, alias)]
        on = " and ".join([keys(other, alias), *rng.sample(extras, pick([0, 0, 0, 1, 2]))])
        kind = pick(["join", "left join", "cross join" if crosses else "join"])
        if kind == "cross join":
            where.append(on)
        text += f" {kind} {source()} {alias}" + ("" if kind == "cross join" else f" on {on}")
        tables.append(alias)
    where += [test_of(pick(tables)) for _ in range(pick([0, 1, 1, 2]))]
    where += [test_across(*rng.sample(tables, 2))] * (rng.random() < 0.2)
    x, y = pick(tables[1:]), pick(tables)
    shape = pick(
        [
            "select count(*), count({x}.k), sum({x}.n * {y}.n), min({x}.name), max({x}.big) {rows}",
            "select {x}.name, {y}.next // 7, sum(f.n), count(distinct {x}.n) {rows} group by all",
            "select {x}.big, {x}.real, count(*) filter ({y}.name like '%8') {rows} group by all",
            "select {x}.n is null, {x}.n > 1, sum({x}.big), median({y}.n) {rows} group by all",
            "select distinct {x}.name, {x}.n, {y}.name {rows}",
            "select f.id, {x}.*, {y}.name {rows}",
            "select {x}.n, {y}.code, f.id {rows} order by 1 desc, 2, 3 limit 9",
        ]
    )
    rows = f"from {text}" + (f" where {' and '.join(where)}" if where else "")
    return shape.format(x=x, y=y, rows=rows)


def check_sql(db, duck, sql, oracle_sql=None):
    assert_same_columns(db, duck, f"from ({sql})")
    result = db.sql(sql)
    expected = duck.execute(oracle_sql or sql).to_arrow_table()
    assert_same_rows(result.to_arrow(), expected, ordered=False, signed_zeros=False)
    return result


@pytest.mark.filterwarnings("ignore:.*leaves a join to the CPU")
def test_generated_joins_agree_with_the_oracle(join_seed, backend, star, attempt):
    for seed in range(8 * join_seed, 8 * join_seed + (8 if backend == "cpu" else 1)):
        sql = random_join(seed)
        print(sql)
        both = (*star(backend), sql, random_join(seed, crosses=False))
        attempt("random_join", seed, backend, functools.partial(check_sql, *both))


@pytest.mark.filterwarnings("ignore:.*leaves a join to the CPU")
def test_any_query_reads_joined_columns_as_its_own(join_seed, backend, attempt):
    table = pa.concat_tables(make_pieces(join_seed))
    db, duck = sluice.connect(backend, 3), reference.connect()
    reference.load(duck, "t", table)
    rng = random.Random(join_seed)
    joined = [name for name in table.column_names if name != "id" and rng.random() < 0.7]
    db.register("own", table.drop_columns(joined))
    db.register("other", table.select(["id", *joined]).take(np.arange(len(table))[::-1]))
    columns = ", ".join(f'"{name}"' for name in table.column_names)
    kind = rng.choice(["inner", "left"])
    # A join's rows have no order of their own, and the queries rely on the table's.
    db.sql(f"create view t as select {columns} from own {kind} join other using (id) order by id")
    for seed in range(8 * join_seed, 8 * join_seed + (8 if backend == "cpu" else 1)):
        query = make_query(seed, duck)
        attempt("make_query over a join", seed, backend, functools.partial(check, db, duck, query))


@pytest.mark.parametrize(
    "sql",
    [
        "from few join once using (k)",
        "select k, once.* from few left outer join once using (k, code)",
        "select * exclude (n, k) from few inner join once using (k) join repeats r using (k)",
        "select once.k from few left join once using (k) order by k desc limit 4",
        "select few.k, once.k from few left join once using (k) order by k desc limit 9",
        "select *, once.k from few left join once using (k) order by k desc limit 9",
        "select once.* from few left join once using (k) order by k desc limit 9",
        "select distinct few.* from few join once on few.k = once.k order by k limit 9",
        "select count(*) from (from facts limit 39000) a left join (from facts) b using (id) "
        "join facts c on c.id = b.id",
        "select few.k, facts.id from few, facts, where facts.k = few.k and id < 500",
        "select count(*) from few, repeats, once where repeats.k = once.k and repeats.next = few.k",
        "select a.k, b.k from (few a join few b on a.k = b.next) join few c on c.k = b.k",
        "select a.k, b.k from few a join few b on a.k < b.k and b.n = 1",
        "select a.k, b.k from few a left join few b on a.k < b.n",
        "select a.k, b.k from few a left join few b on false",
        "select a.k, b.k from few a join few b on a.n is not distinct from b.n",
        "select b.k from few a left join few b on a.k = b.k and b.n > (select min(n) from few)",
        "select a.k, c.k from few a cross join few b left join once c on a.k + b.k = c.k",
        "select k, n - top from few, (select max(n) as top from once)",
        "from (values (1), (null), (2)) a(x) left join (values (2, 'b')) b(x, y) using (x)",
        "from (values ('nan'::double), (0)) a(x), (values ('nan'::double)) b(y) where x = y",
        "select k, c from few left join (select k, count(*) c from facts group by k) using (k)",
        "select k, one from few left join (select k, 1 as one from once) using (k)",
        "select k from few join once using (k) union all select k from once join repeats using (k)",
        "select (select count(*) from few a join once using (k) left join few c on a.k = c.n, few)",
        "select count(*) from nothing a left join facts b using (k)",
    ],
)
def test_forms(star, sql):
    check_sql(*star("cpu"), sql)


def reasons_of(db, sql):
    return json.dumps(db.sql(f"explain {sql}").to_arrow().to_pylist())


@pytest.mark.filterwarnings("error")
def test_a_star_and_a_snowflake_fuse_into_one_scan(backend, star):
    sql = (
        "select b.name, c.n, sum(f.n) from few b join once a on a.next = b.k "
        "join facts f on f.k = a.k left join once c on f.code = c.code "
        "where a.name like '%7' and a.n > 0 and b.n < 4 group by all"
    )
    db, duck = star(backend)
    assert check_sql(db, duck, sql).backend == backend
    assert "The scan makes 3 joins by looking up a key" in reasons_of(db, sql)


def test_a_filter_on_a_joined_table_skips_row_groups(star):
    db, _ = star("cpu")
    plan = db.sql("explain select count(*) from facts join few on day = few.k where few.k = 9")
    assert plan.to_arrow().to_pylist()[0]["rows_read"] == 16384


def test_a_forced_device_says_when_the_cpu_pairs_rows(device, star):
    sql = "select count(*) from facts a join facts b on a.id + 39000 < b.id"
    with pytest.warns(RuntimeWarning, match="leaves a join to the CPU"):
        check_sql(*star(device), sql)


@pytest.mark.parametrize("keys", [31, 32, 33, 2047, 2049, 300_001])
def test_filters_on_a_joined_table_of_any_size(backend, keys):
    rng = np.random.default_rng(keys)
    ids = np.arange(keys)
    tables = {
        "f": pa.table({"k": pa.array([*rng.permutation(keys), None])}),
        "d": pa.table(
            {
                "k": ids,
                "byte": pa.array(rng.integers(0, 255, keys), mask=ids % 7 == 0),
                "full": ids * 255 % 256,
                "wide": ids**2,
            }
        ),
    }
    db, duck = sluice.connect(backend), duckdb.connect()
    for name, table in tables.items():
        db.register(name, table)
        duck.register(name, table)
    for test in [
        "byte between 3 and 200",
        "byte is null",
        "byte in (1, 50, 99, 254) or byte is null",
        '"full" not between 1 and 254',
        "wide > 899",
        f"wide >= {(keys - 1) ** 2} or wide is null",
        "wide in (0, 4, 900)",
    ]:
        sql = f"select count(*), sum(f.k), max(wide) from f left join d using (k) where {test}"
        assert_same_rows(db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table())


def test_a_replaced_table_is_joined_afresh():
    db = sluice.connect("cpu")
    db.register("facts", pa.table({"k": [1, 2, 2]}))
    for keys, names in (([1, 2], "ab"), ([2, 1], "ab"), ([2, 1], "cd"), ([2, 2], "ef")):
        db.register("names", pa.table({"k": keys, "name": list(names)}))
        expected = [(n,) for k in (1, 2, 2) for key, n in zip(keys, names, strict=True) if key == k]
        assert rows_of(db, "select name from facts join names using (k)") == expected


def test_files_of_several_segments_join_and_store(star, tmp_path):
    tables, duck = star_tables(), star("cpu")[1]
    for name in ("facts", "once"):
        half = len(tables[name]) // 2
        pq.write_table(tables[name].slice(0, half), tmp_path / f"{name}0.parquet")
        pq.write_table(tables[name].slice(half), tmp_path / f"{name}1.parquet")
    db = sluice.connect("cpu", 2)
    for key in ("k", "wide"):
        sql = (
            f"select id, b.name, b.big from '{tmp_path}/facts*.parquet' "
            f"left join '{tmp_path}/once*.parquet' b using ({key})"
        )
        db.sql(f"create or replace table kept as {sql}")
        expected = duck.execute(f"{sql} order by id").to_arrow_table()
        assert_same_rows(db.sql("from kept order by id").to_arrow(), expected)


@pytest.mark.parametrize("kind", ["join", "left join"])
def test_a_value_fails_only_where_a_live_row_reaches_it(kind):
    db = sluice.connect("cpu")
    db.register("facts", pa.table({"text": ["1", "x", "2", "2"], "k": [1, 3, 2, 2]}))
    db.register("names", pa.table({"k": [1, 2, 4], "number": ["10", "20", "y"]}))
    by_text = f"select count(*) from facts {kind} names on text::int = names.k"
    assert rows_of(db, f"{by_text} where text <> 'x'") == [(3,)]
    assert rows_of(db, f"select sum(number::int) from facts {kind} names using (k)") == [(50,)]
    with pytest.raises(sluice.DataError, match="'x'"):
        db.sql(by_text)
    with pytest.raises(sluice.DataError, match="'y'"):
        db.sql(f"select sum(number::int) from facts {kind} names on facts.k + 1 = names.k")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select k from few, once", 'column "k" is in both "few" and "once"'),
        ("select few.k, once.k from few, once order by k", 'column "k" is in both'),
        ("select few.k from few, few", "give one of them an alias"),
        ("from few join facts using (id)", "not on both sides"),
        ("from few a join few b on count(*) > 1", "ON cannot contain an aggregate"),
        ("from few a join few b on a.k = c.k join few c on true", 'unknown table "c"'),
        ("from few a join few b", "expected ON or USING"),
        ("from few" + ", few" * 64, "more than 64 sources"),
    ],
)
def test_errors_name_their_cause(star, sql, message):
    with pytest.raises(sluice.Error, match=message):
        star("cpu")[0].sql(sql)
