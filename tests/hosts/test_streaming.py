"""Large results, made as they are read: through `execute`, the command and COPY."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow as pa
import pytest

import sluice

ROWS = 600_000
TABLE = f"select i, 'n' || i % 1000 s, nullif(i % 7, 0) k from range({ROWS}) r(i)"
# A call that succeeds has not come to this row.
LATE_ERROR = "select i, (case when i < 1500000 then '1' else 'x' end)::int n from {} r(i)"
FAILING = LATE_ERROR.format("range(1600000)")
LIMIT = 40_000_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("streamed")
    for name in ("t.parquet", "t.csv"):
        duckdb.sql(f"copy ({TABLE}) to '{path / name}'")
    return path


@pytest.fixture(scope="module")
def duck():
    return duckdb.connect().execute(f"create table t as {TABLE}")


@pytest.fixture
def db(db):
    db.sql(f"create table t as {TABLE}")
    return db


def in_steps(cursor, size=70_001):
    return [row for rows in iter(lambda: cursor.fetchmany(size), []) for row in rows]


@pytest.mark.parametrize(
    "query",
    [
        "from t",
        "select upper(s), i + k from '{}/t.parquet' where k > 2",
        "select i, k from '{}/t.csv' where s like 'n1%' or k = 1",
        "select i from t limit 300000 offset 77",
        "select i from t where k = 1 union all select -i from t where k is null",
        "select i, unnest([k, 1]) from t where i < 100000",
        "select i, s from t where i > (select avg(i) from t) order by k desc, i",
        "select i, count(*) from t group by i order by i",
        "select a.i, b.k from t a join t b on a.i = b.i + 1 order by a.i",
        "select i from range(9000000, -3, -7) r(i) where i % 5 = 0",
        "select 5 from range(1100000) limit 1050000",
        "select i from t where i < 65536",
        "select i from t where i < 0",
    ],
)
def test_rows_are_duckdbs(db, duck, folder, query):
    query = query.format(folder)
    wanted = duck.execute(query).to_arrow_table()
    assert db.execute(query).arrow().read_all().columns == wanted.columns
    assert db.execute(query).to_arrow_table().columns == wanted.columns


def test_tuples_on_every_back_end(backend, duck):
    db = sluice.connect(backend)
    db.sql(f"create table t as {TABLE}")
    query = "from t where k < 3"
    assert in_steps(db.execute(query)) == duck.execute(query).fetchall()
    assert db.fetchone() is None


@pytest.mark.parametrize("step", [3, 64, 100_000])
def test_a_filter_of_a_long_table_gives_each_row_once(db, step):
    db.sql("create table long as from range(4194304 + 64) r(i)")
    for query in (f"from long where i % {step} = 1", f"from long where i % {step} = 0 and i > 0"):
        found = db.execute(query).arrow().read_all()
        assert found == db.sql(query).to_arrow()


@pytest.mark.parametrize("source", ["range(1600000)", "stored", "'{}/long.parquet'"])
def test_rows_are_made_only_as_they_are_fetched(db, tmp_path, source):
    db.sql(f"create table stored as from range(1600000); copy stored to '{tmp_path}/long.parquet'")
    query = LATE_ERROR.format(source.format(tmp_path))
    assert db.execute(query).fetchmany(2) == [(0, 1), (1, 1)]
    for _ in range(2):
        with pytest.raises(sluice.DataError, match="'x'"):
            db.fetchall()
    with pytest.raises(sluice.DataError, match="'x'"):
        db.execute(query).arrow().read_all()
    with pytest.raises(sluice.DataError, match="'x'"):
        db.sql(query)


def test_an_error_in_late_rows_stops_the_next_statement(db):
    with pytest.raises(sluice.DataError):
        db.execute(f"{FAILING}; drop table t")
    assert db.sql("select count(*) from t").fetchall() == [(ROWS,)]


def test_a_result_may_be_larger_than_the_memory_limit(tmp_path):
    db = sluice.connect("cpu", threads=2, memory_limit=LIMIT)
    query, count = "select i, i * 2 j from range(6000000) r(i)", 6_000_000
    with pytest.raises(MemoryError):
        db.sql(query)
    assert db.sql(f"copy ({query}) to '{tmp_path}/t.parquet'").fetchall() == [(count,)]
    for text in (query, *[f"from '{tmp_path}/t.parquet'"] * 2):
        sums = [batch["j"].to_numpy().sum() for batch in db.execute(text).arrow()]
        assert sum(sums) == count * (count - 1)
    assert db.sql(f"copy ({query}) to '{tmp_path}/t.csv'").fetchall() == [(count,)]


def test_other_statements_leave_a_stream_as_it_started(db, duck):
    query = "select a.i, b.s from t a join t b on a.k = b.i"
    rows = db.execute(query).fetchmany(10)
    other = db.cursor().execute("select i from t").arrow()
    db.sql("update t set s = 'new'; delete from t where i > 5; drop table t")
    assert sorted(rows + in_steps(db)) == sorted(duck.execute(query).fetchall())
    db.close()
    assert other.read_all()["i"].to_pylist() == list(range(ROWS))


def test_a_connection_can_read_its_own_stream(db):
    db.register("u", db.execute("from t").arrow())
    db.append("u", db.execute("from t").arrow(1000))
    reader = db.execute("from u").arrow()  # noqa: F841 - the query names it.
    assert db.sql("select count(*), sum(i) from reader").fetchall() == [
        (2 * ROWS, ROWS * (ROWS - 1))
    ]


def test_threads_stream_side_by_side(db):
    def count(k):
        return sum(len(batch) for batch in db.cursor().execute(f"from t where k <> {k}").arrow())

    with ThreadPoolExecutor(3) as pool:
        counts = list(pool.map(count, range(1, 7)))
    assert counts == [len(db.sql(f"from t where k <> {k}")) for k in range(1, 7)]


def test_a_frame_is_read_before_execute_returns(db):
    frame = db.sql("select i from t").to_pandas().copy()
    db.execute("from frame")
    frame.iloc[-1, 0] = -1
    assert db.fetchall()[-1] == (ROWS - 1,)


def test_every_row_is_given_or_refused(db):
    assert db.execute("select i from t").fetchone() == (0,)
    assert len(db.df()) == len(db.pl()) == ROWS
    assert db.fetchall() == [(i,) for i in range(1, ROWS)]
    db.execute("select i from t").fetchmany(100_000)
    for call in (db.df, db.arrow):
        with pytest.raises(sluice.InterfaceError, match="not kept"):
            call()
    assert db.fetchone() == (100_000,)
    assert max(len(batch) for batch in db.execute("from t").arrow(5000)) == 5000
    with pytest.raises(sluice.InterfaceError, match="not kept"):
        db.fetchone()


def test_a_file_that_is_replaced_meanwhile_is_an_error(db, tmp_path):
    path = tmp_path / "t.parquet"
    db.sql(f"copy (from range(3000000)) to '{path}'")
    reader = db.execute(f"from '{path}'").arrow()
    db.sql(f"copy (from range(1, 3000001)) to '{path}'")
    with pytest.raises(sluice.FileError, match="changed"):
        reader.read_all()


@pytest.mark.parametrize("name", ["o.csv", "o.csv.gz", "o.jsonl", "o.parquet", "o.arrow"])
def test_copy(db, duck, tmp_path, name):
    path = tmp_path / name
    assert db.sql(f"copy (from t where k > 4) to '{path}'").fetchall() == [(171_428,)]
    before = path.read_bytes()
    written = (
        pa.ipc.open_file(before).read_all() if name == "o.arrow" else duck.sql(f"from '{path}'")
    )
    assert duck.sql("from written").fetchall() == duck.sql("from t where k > 4").fetchall()
    del written
    with pytest.raises(sluice.DataError, match="'x'"):
        db.sql(f"copy ({FAILING}) to '{path}'")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("o.csv", "nullif(i, 150000) a, nullif(i, 150000) b, nullif(i, 150000) c"),
        ("o.csv.zst", "i, case when i = 150000 then chr(0) else 'a' end s"),
        ("o.csv", "case when i = 199999 then 'Total' else 'a' end s, i"),
        ("o.csv", "i, i::varchar s"),
        ("o.json", "i, case when i > 150000 then '2024-01-31' end s"),
    ],
)
def test_copy_reads_back_whatever_late_rows_hold(db, tmp_path, name, columns):
    query = f"select {columns} from range(200000) r(i)"
    assert db.sql(f"copy ({query}) to '{tmp_path / name}'").fetchall() == [(200_000,)]
    assert db.sql(f"from '{tmp_path / name}'").to_arrow() == db.sql(query).to_arrow()
    assert len(list(tmp_path.iterdir())) == 1


def test_the_commands_formats(command, tmp_path):
    def output(kind):
        query = "select i from range(200000) r(i); select 7 i"
        ran = command("query", "--format", kind, "--timer", query)
        assert ran.stderr.count(" ms on ") == 2
        return ran.stdout

    assert output("csv").split() == ["i", *map(str, range(200_000)), "i", "7"]
    assert json.loads(output("json").splitlines()[0]) == [{"i": i} for i in range(200_000)]
    shown = [*map(str, range(20)), "…", *map(str, range(199_980, 200_000)), "(200000"]
    assert output("table").split()[3:45] == shown
    assert command("query", "--output", "o.parquet", "from range(200000)").returncode == 0
    assert len(duckdb.sql(f"from '{tmp_path}/o.parquet'")) == 200_000


def test_the_command_writes_rows_before_it_has_them_all(command, program, tmp_path):
    ran = command("query", "--format", "csv", FAILING)
    assert (ran.returncode, ran.stdout[:8]) == (1, "i,n\n0,1\n")
    assert command("query", "--output", "o.csv", FAILING).returncode == 1
    assert list(tmp_path.iterdir()) == []
    arguments = ["query", "--format", "csv", "--memory-limit", "40MB", "from range(1000000000)"]
    with subprocess.Popen([program, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout.read(10) == b"range\n0\n1\n"
