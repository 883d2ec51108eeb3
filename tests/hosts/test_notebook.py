"""Lines that were written for DuckDB give the same values and dtypes with the import changed."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import sluice

# Each cell ends in the expression that is compared.
CELLS = """
duckdb.sql("select 42").fetchall()
duckdb.sql("select 42 as answer").df()
duckdb.query("from sales").to_df()
duckdb.sql("select city, sum(amount) total, avg(price) from sales group by 1 order by 1").df()
duckdb.sql("select count(*), min(sold), max(city) from sales").fetchone()
duckdb.sql("from sales where amount > 100").df()
duckdb.sql("from sales order by price desc limit 2").pl()
duckdb.sql("select city, sum(amount) from sales group by 1 order by 1").pl()
duckdb.sql("from sales").arrow().read_all()
duckdb.sql("from sales").to_arrow_table()
duckdb.sql("select amount, price, city, stock from sales").fetchnumpy()
duckdb.sql("from sales").columns
[str(each) for each in duckdb.sql("from sales").types]
duckdb.sql("from sales").shape, len(duckdb.sql("from sales"))
duckdb.sql("from cities order by city").df()
duckdb.sql("from lazy order by city").fetchall()
duckdb.sql("from table_of_arrow").df()
duckdb.sql("select sum(n) from dataset").fetchall()
duckdb.sql("select sum(x) from arrays").fetchall()
duckdb.sql("select s.city, people, amount from sales s join cities using (city) order by 3").df()
duckdb.sql("select a.amount, b.price from sales a, sales b where a.amount < b.amount order by all").df()
duckdb.sql("from sales where city in (select city from lazy) order by amount").df()
big = duckdb.sql("from sales where amount > 2"); duckdb.sql("select sum(amount) from big").fetchall()
sums = duckdb.sql("select sum(amount) s, null n from sales"); duckdb.sql("from sums").df()
duckdb.sql("from sales").df(); sales.loc[0, "amount"] = 99; duckdb.sql("from sales").df()
duckdb.sql("from sales").df(); sales = sales.head(1); duckdb.sql("from sales").df()
indexed = sales.set_index("city"); duckdb.sql("from indexed").df()
(lambda own: duckdb.sql("select count(*) from own").fetchall())(sales.tail(3))
duckdb.sql("with sales as (select 1 a) from sales").fetchall()
duckdb.sql("create table sales as select 7 n"); duckdb.sql("from sales").fetchall()
duckdb.sql("create view v as from sales"); sales = sales.head(2); duckdb.sql("from v").df()
duckdb.sql("pivot sales on city using sum(amount) group by stock order by stock").df()
[row[:2] for row in duckdb.sql("describe sales").fetchall()]
duckdb.sql("from objects").df()
duckdb.sql("from objects").fetchall()
duckdb.execute("select ? + 1, ?", [1, "a"]).fetchall()
duckdb.execute("select $n * 2", {"n": 21}); duckdb.fetchone(), duckdb.fetchone()
duckdb.sql("from sales where amount > ?", params=[3]).df()
duckdb.execute("from sales where city in ? and amount > ?", [["Oslo", "it's"], 1]).df()
duckdb.execute("from sales where city not in $names", {"names": ["Oslo", None]}).df()
duckdb.execute("from sales where amount in ?", [[]]).df()
duckdb.execute("from sales where amount = any(?) or price > all(?)", [(3, 4), [2.0, 3.0]]).df()
duckdb.execute("select ? = any(?), '?', $$?$$, ? = any(?)", [1, [2, None], 1, []]).fetchall()
duckdb.register("named", sales); duckdb.table("named").df()
duckdb.read_csv("t.csv").df()
duckdb.read_csv("t.csv", header=True, sep=",", dtype={"n": "DOUBLE"}, na_values=["b"]).fetchall()
duckdb.read_csv("t.csv", skiprows=1, header=False, names=["x", "y", "z"]).pl()
duckdb.read_parquet("t.parquet").shape
duckdb.read_parquet(["t.parquet", "t.parquet"], filename=True).df()
duckdb.read_json("t.jsonl").fetchall()
trips = duckdb.read_parquet("*.parquet"); duckdb.sql("select sum(n) from trips").fetchall()
duckdb.execute("select count(*) from read_parquet(?)", [["t.parquet"] * 2]).fetchall()
con.execute("create table t as from sales"); con.execute("from t").fetchdf()
con.execute("create table t (a int)"); con.execute("insert into t values (1), (2)").fetchall()
con.execute("create table t (a int, b text)"); con.executemany(INSERT, ROWS); con.table("t").df()
con.execute("from range(5)"); con.fetchone(), con.fetchmany(2), con.fetchall(), con.fetchall()
r = con.sql("from range(3)"); r.fetchone(), r.fetchmany(), r.fetchall(), r.fetchall()
[(d[0], str(d[1]), *d[2:]) for d in con.execute(EVERY_TYPE).description]
con.execute("create table t as select 1 a"); con.cursor().execute("from t").fetchall()
con.execute("create table t as from sales limit 0"); con.append("t", sales); con.table("t").df()
duckdb.connect(database=":memory:", read_only=False, config={"threads": 1, "memory_limit": "1GB"}).sql("from sales").df()
pd.read_sql("select * from range(4) where range > ?", con, params=[1])
pl.read_database("select 1::bigint a, 'x' b, 2.5::double c, date '2020-01-02' d", con)
duckdb.sql(EVERY_TYPE).df()
duckdb.sql(EVERY_TYPE + " where false").df()
duckdb.sql(EVERY_TYPE + " union all by name select null b").df()
duckdb.sql(EVERY_TYPE + " union all by name select null b").fetchall()
duckdb.sql(EVERY_TYPE + " union all by name select null b").fetchnumpy()
duckdb.sql(f"select * exclude span from ({EVERY_TYPE})").pl()
duckdb.sql("select 1 a, 2 a").df()
duckdb.sql("select 'infinity'::date, '-infinity'::timestamp, date '0001-01-01'").fetchall()
duckdb.sql("select range, 'v' || range % 7, date '2000-01-01' + range::int from range(99999)").fetchall()
duckdb.sql("from sales").filter("amount > 1").project("city, amount * 2 as twice").order("twice desc").df()
duckdb.sql("from sales").select("city", "amount").limit(2, offset=1).df()
duckdb.from_df(sales).aggregate("city, sum(amount) total").order("city").df()
duckdb.from_df(sales).aggregate("count(*), max(price)").df()
duckdb.from_df(sales).aggregate("min(amount) least", "stock").order("least").df()
duckdb.from_arrow(table_of_arrow)["s"].fetchall()
duckdb.from_df(sales).select("city").distinct().order("1").df()
rel = duckdb.from_df(sales); rel.union(rel.limit(1)).df()
rel = duckdb.sql("select city from sales"); rel.except_(rel.limit(1)).order("city").df()
rel = duckdb.sql("select city from sales"); rel.intersect(rel).order("city").df()
duckdb.from_df(sales).join(duckdb.sql("from cities"), "city").order("amount").df()
duckdb.from_df(sales).join(duckdb.sql("from lazy"), "city", how="anti").order("amount").df()
a = duckdb.from_df(sales).set_alias("a"); b = duckdb.sql("from cities").set_alias("b"); a.filter("a.amount > 1").join(b, "a.amount < b.people", "outer").order("amount, people").fetchall()
duckdb.from_df(sales).query("cities", "select sum(amount) from cities;").fetchall()
duckdb.from_df(sales).query("s", "select amount from s order by amount desc").fetchall()
con.from_df(sales).create("t"); con.table("t").limit(1).insert_into("t"); con.table("t").filter("t.amount = 3").df()
con.sql("create table t as select 3 n"); con.from_df(sales).filter("amount in (from t)").df()
duckdb.read_parquet("t.parquet").filter("n > 1").aggregate("sum(x)").fetchall()
duckdb.from_df(sales).write_parquet("it's.parquet", compression="zstd"); duckdb.read_parquet("it's.parquet").df()
duckdb.read_csv("t.csv").write_csv("out.txt", sep=";", header=False); __import__("pathlib").Path("out.txt").read_text()
con.cursor().sql("select 1 n").create("t"); con.table("t").fetchall()
duckdb.connect(config={"python_enable_replacements": False}).from_df(sales).limit(1).df()
duckdb.connect().sql("select 1 n").filter("n = 1").fetchall()
""".strip().splitlines()  # noqa: E501 - a cell is one line.

EVERY_TYPE = """select true b, 1::tinyint i8, -2::smallint i16, 3 i32, 4::bigint i64,
    -12345678901234567890123::hugeint i128, 255::utinyint u8, 18446744073709551615::ubigint u64,
    0.1::float f, 0.1::double d, -1.05 narrow, 12345.678::decimal(30, 3) wide, 'é' s,
    date '1969-12-31' as day, timestamp '1969-12-31 23:59:58.000001' micros,
    timestamp_ns '2020-02-29 01:02:03.123456789' nanos, interval 36 hour span,
    null as nothing, null::text no_text"""


def notebook(module):
    table = pa.table({"n": [1, 2, None], "s": ["a", None, "c"]})
    cities = pl.DataFrame({"city": ["Oslo", "Lima"], "people": [0.7, 11.0]})
    sales = {
        "city": ["Oslo", "Lima", None, "Oslo"],
        "amount": [3, 4, 5, 1],
        "price": [1.5, np.nan, 2.25, 4.0],
        "sold": pd.to_datetime(["2020-01-01", "2020-06-01", None, "2021-01-01"]),
        "stock": pd.array([1, None, 1, 2], "Int32"),
    }
    objects = {"s": [None, "a"], "day": [dt.date(2020, 1, 2), None], "cost": [Decimal("1.5"), None]}
    return {
        "duckdb": module,
        "con": module.connect(":memory:"),
        "pd": pd,
        "pl": pl,
        "sales": pd.DataFrame(sales),
        "objects": pd.DataFrame(objects, dtype=object),
        "cities": cities,
        "lazy": cities.lazy().filter(pl.col("people") < 5),
        "table_of_arrow": table,
        "dataset": pyarrow.dataset.dataset(table),
        "arrays": {"x": np.arange(5)},
        "INSERT": "insert into t values (?, ?)",
        "ROWS": [(1, "a"), (None, "'); --")],
        "EVERY_TYPE": EVERY_TYPE,
    }


def run(cell, module):
    module.set_default_connection(module.connect())
    variables = notebook(module)
    *statements, last = cell.split("; ")
    exec("\n".join(statements), variables)
    return eval(last, variables)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("n,s,day\n1,a,2020-01-02\n2,b,2021-03-04\n")
    (tmp_path / "t.jsonl").write_text('{"n": 1, "s": "a"}\n{"n": 2}\n')
    pq.write_table(pa.table({"n": [1, 2, 3], "x": [0.5, None, 2.0]}), "t.parquet")
    yield
    for module in duckdb, sluice:
        module.set_default_connection(module.connect())


def described(array):
    return type(array), array.dtype, array.tolist()


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
@pytest.mark.parametrize("cell", CELLS)
def test_a_cell_gives_what_it_gives_in_duckdb(cell):
    expected, found = run(cell, duckdb), run(cell, sluice)
    assert type(found) is type(expected)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    elif isinstance(expected, pl.DataFrame):
        assert (found.schema, found.rows()) == (expected.schema, expected.rows())
    elif isinstance(expected, pa.Table):
        assert found.equals(expected)
    elif isinstance(expected, dict):
        assert {k: described(v) for k, v in found.items()} == {
            k: described(v) for k, v in expected.items()
        }
    else:
        assert repr(found) == repr(expected)  # It tells 1 from 1.0 and from Decimal(1).


def test_show_prints_the_first_rows(capsys):
    sluice.sql("select range * 111 n from range(9)").show(max_rows=3)
    sluice.read_csv("t.csv").show(max_rows=1)
    shown = capsys.readouterr().out
    assert ("222" in shown, "333" in shown, "first 3 of 9 rows" in shown) == (True, False, True)
    assert ("2020" in shown, "2021" in shown, "first 1 of 2 rows" in shown) == (True, False, True)
    assert "2021-03-04" in sluice.read_csv("t.csv")._repr_html_()


def test_files_are_read_at_each_use(tmp_path):
    rows = sluice.read_csv(tmp_path / "t.csv")
    assert (rows.columns, rows.types) == (["n", "s", "day"], ["BIGINT", "VARCHAR", "DATE"])
    (tmp_path / "t.csv").write_text("n\n7\n")
    assert rows.fetchall() == sluice.sql("from rows").fetchall() == [(7,)]
    with pytest.raises(sluice.FileError, match=r"it's absent\.csv"):
        sluice.read_csv("it's absent.csv")
    with pytest.raises(sluice.Error, match="option"):
        sluice.read_csv("t.csv", **{"header = true) --": 1})
