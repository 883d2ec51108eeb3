"""Queries whose rows do not fit the memory limit, against DuckDB without one."""

import os
import resource
import subprocess
import sys

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice

ROWS = 900_000
LIMIT = 32_000_000

# Each has the query, and DuckDB's form of it where that must spell out the promised order.
ORDERED = {
    "a sort": ("select id, word from t order by x desc, word", "{}, id"),
    "a sort of ties": ("select id, x, word from t order by few nulls first", "{}, id"),
    "a sort by computed text": ("select id from t order by reverse(word), k % 7", "{}, id"),
    "a long top": ("select id, word from t order by x limit 700000 offset 5", None),
    "a window": (
        "select id, word, sum(few) over (partition by k order by id) from t",
        "{} order by id",
    ),
    "windows by two keys": (
        "select id, lag(word) over (partition by k order by id), "
        "rank() over (partition by word order by x) from t",
        "{} order by id",
    ),
    "first rows": (
        "select id, word from t qualify row_number() over (partition by k order by x, id) = 1",
        "{} order by id",
    ),
    "row numbers": ("select row_number() over (), word, x from t", None),
    "exists": (
        "select id from t where exists (from t u where u.word = t.word and u.id > t.id)",
        "{} order by id",
    ),
    "in, with NULLs": ("select id, word in (select word || '1' from t) from t", "{} order by id"),
    "not in": (
        "select id from t where word not in (select word || '1' from t where word is not null)",
        "{} order by id",
    ),
    "a scalar subquery": (
        "select id, (select u.word from t u where u.id = t.k) from t",
        "{} order by id",
    ),
    "asof": (
        "select t.id, u.word from t asof left join t u on t.k = u.k and t.id > u.id",
        "{} order by t.id",
    ),
}
UNORDERED = {
    "groups": "select word, k, count(*), sum(few), min(x) from t group by all",
    "having": "select word, sum(id) from t group by all having count(*) > 1",
    "zeros of both signs": "select abs(z), n from (select z, count(*) n from t group by z, k)",
    "ordered aggregates": "select k, string_agg(word, ',' order by id), median(id) "
    "from t group by k",
    "a series": "select i % 999983 k, sum(i) from range(3000000) r(i) group by k",
    "distinct values": "select count(distinct word || id) from t",
    "distinct values of few groups": "select few, count(distinct word || id) "
    "from t group by all having few > 0",
    "distinct": "select distinct word, few from t",
    "an inner join": "select t.id, u.word, u.x from t join t u on t.k = u.id",
    "a full join": "select t.id, u.id, u.x from t full join t u "
    "on t.word = u.word and t.few < u.few",
    "a hot key": "select t.id, u.word from t join t u "
    "on u.id = case when t.few < 4 then 7 else t.k end",
    "except": "select word, k from t except select word, k + few from t",
    "groups of a join": "select u.word, sum(t.id) from t join t u on t.k = u.id group by all",
}


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    random = np.random.default_rng(5)
    words = pa.array(random.integers(ROWS, size=ROWS), mask=random.random(ROWS) < 0.0001)
    table = pa.table(
        {
            "id": np.arange(ROWS),
            "k": random.integers(ROWS // 2, size=ROWS),
            "few": pa.array(random.integers(5, size=ROWS), mask=random.random(ROWS) < 0.1),
            "x": random.normal(size=ROWS),
            "z": random.choice([0.0, -0.0, 1.5], size=ROWS),
            "word": words.cast(pa.string()),
        }
    )
    path = tmp_path_factory.mktemp("spilling") / "t.parquet"
    pq.write_table(table, path, row_group_size=10_000)
    return f"create view t as from '{path}'"


@pytest.fixture
def db(view, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with sluice.connect("cpu", threads=2, memory_limit=LIMIT) as db:
        db.sql(view)
        yield db


def spilled(db, sql, folder):
    """It gives the answer only if it has temporary files."""
    os.environ["TMPDIR"] = str(folder / "absent")
    if "over ()" not in sql:
        with pytest.raises(sluice.FileError, match="cannot create a temporary file"):
            db.execute(sql).fetch_record_batch().read_all()
    os.environ["TMPDIR"] = str(folder)
    batches = []
    for batch in db.execute(sql).fetch_record_batch():
        assert not list(folder.iterdir())
        batches.append(pa.ipc.read_record_batch(batch.serialize(), batch.schema))
    return pa.Table.from_batches(batches)


def expected(view, sql, like):
    table = duckdb.connect().execute(view).sql(sql).to_arrow_table()
    return table.rename_columns(like.column_names).cast(like.schema)


@pytest.mark.parametrize("name", ORDERED)
def test_rows_keep_their_promised_order(db, view, tmp_path, name):
    sql, form = ORDERED[name]
    found = spilled(db, sql, tmp_path)
    assert found.equals(expected(view, (form or "{}").format(sql), found))


@pytest.mark.parametrize("name", UNORDERED)
def test_joins_and_groupings_agree(db, view, tmp_path, name):
    found = spilled(db, UNORDERED[name], tmp_path)
    found = found.rename_columns([f"c{at}" for at in range(found.num_columns)])
    order = [(column, "ascending") for column in found.column_names]
    assert found.sort_by(order).equals(expected(view, UNORDERED[name], found).sort_by(order))


def test_the_plan_says_what_spilled(db):
    sql = "select max(n) from (select word, k, count(*) n from t group by all)"
    assert "spilled to disk" in db.explain(sql, analyze=True)["plan"]


def test_a_stored_table_spills_too(view):
    ranks = "select id, rank() over (partition by k order by id || 'th' || x) place from s"
    sql = f"select sum(id * place) from ({ranks})"
    with sluice.connect("cpu", threads=2, memory_limit=LIMIT) as db:
        oracle = duckdb.connect()
        for each in (db, oracle):
            each.execute(view)
            each.execute("create table s as select id, k, x from t")
        assert "spilled to disk" in db.explain(sql, analyze=True)["plan"]
        assert db.sql(sql).fetchall() == oracle.sql(sql).fetchall()


def test_a_full_disk_is_a_clear_error(view, tmp_path):
    script = f"""
import sluice
db = sluice.connect("cpu", memory_limit={LIMIT})
db.sql({view!r})
try:
    db.execute("select * from t order by x").fetchone()
except sluice.FileError as error:
    print(error, db.sql("select count(*) from t").fetchone())
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)),
        capture_output=True,
        text=True,
        check=True,
    )
    assert f'cannot write a temporary file in "{tmp_path}"' in done.stdout
    assert f"({ROWS},)" in done.stdout


@pytest.mark.parametrize("ending", ["gz", "zst"])
def test_compressed_text_need_not_fit_in_memory(db, view, tmp_path_factory, ending):
    path = tmp_path_factory.mktemp("packed") / f"t.csv.{ending}"
    oracle = duckdb.connect().execute(f"{view}; copy t to '{path}'")
    sql = "select count(*), sum(k), max(x) from {}"
    assert db.sql(sql.format(f"'{path}'")).fetchall() == oracle.sql(sql.format("t")).fetchall()
