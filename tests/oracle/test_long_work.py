"""Work that is cut into steps, so that it can be cancelled, gives the same answers."""

import numpy as np
import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import rows_of

CASE = f"case {' '.join(f'when @ % 500 = {n} then {n * n}' for n in range(150))} end"


@pytest.fixture(scope="module")
def engines():
    rows = np.arange(40_000)
    v = pa.array(rows * 7 % 9000, mask=rows % 11 == 0)
    table = pa.table({"id": rows, "v": v, "k": rows % 20})
    db, duck = sluice.connect("cpu", threads=3), reference.connect()
    db.register("t", table)
    reference.load(duck, "t", table)
    return db, duck


@pytest.mark.parametrize(
    "sql",
    [
        f"select {CASE.replace('@', 'v')} c, sum({CASE.replace('@', 'id')}) from t group by c",
        f"select id from t where {CASE.replace('@', 'v')} = 49",
        f"select id, {CASE.replace('@', '(v + id)')} from t",
        f"select sum({CASE.replace('@', '(v + id)')}) from t",
        # Each scanned row has 400 matches, and some have none.
        "select a.id // 1000, count(*), sum(b.id) from (from t where id < 9000) a "
        "left join (from t where id < 8000) b on a.k = b.k and a.v % 3 = 0 group by 1",
        "select a.id // 1000, count(*), sum(b.id) from (from t where id < 9000) a "
        "left join (from t where id < 8000) b on a.k = b.k and a.v > b.v + 8000 group by 1",
        "select id, v * 11 in (select a.v * 5 + b.id from t a, t b where b.id < 3) from t",
        "select id, id::varchar in (select (v * 3)::varchar from t where v > 9) from t",
    ],
    ids=["keys", "filter", "result", "scan", "pairs", "tested pairs", "list", "list of text"],
)
def test_against_duckdb(engines, sql):
    db, duck = engines
    sql += " order by all"
    assert rows_of(db, sql) == duck.execute(sql).fetchall()
