"""Sources, statements and errors on a cluster."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from oracle.compare import assert_same_rows, rows_of
from oracle.tables import make_pieces
from sluice import _native
from sluice.dask._tasks import Request

FRAME = pd.DataFrame({"n": range(100), "s": [f"s{n % 7}" for n in range(100)]})


def test_a_dask_dataframe_keeps_its_order_and_a_named_index(db):
    frame = dd.from_pandas(FRAME, npartitions=9)
    db.register("t", frame[frame.n >= 30].assign(c=lambda f: f.s.astype("category")))
    assert rows_of(db, "select n, c from t") == [(n, f"s{n % 7}") for n in range(30, 100)]
    db.register("T", dd.from_pandas(FRAME.set_index("n"), npartitions=2))
    assert rows_of(db, "select sum(n) from t where s = $s", {"s": "s0"}) == [(735,)]


@pytest.mark.parametrize(
    "sql",
    [
        "select s, first(n), last(n), string_agg(n), bit_xor(n), mode(n // 9) from t group by s",
        "select count_if(n > 3), regr_slope(n, n // 2), count(distinct (s, n % 2)) from t",
        "pivot t on s in ('s1', 's2') using sum(n)",
        "select sum(range) from range(10)",
        "select column_name from information_schema.columns",
    ],
)
def test_partitions_do_not_change_an_answer(db, sql):
    alone = sluice.connect("cpu")
    alone.register("t", FRAME)
    db.register("t", dd.from_pandas(FRAME, npartitions=5))
    assert_same_rows(db.sql(sql).to_arrow(), alone.sql(sql).to_arrow(), ordered=False)


@pytest.mark.parametrize(
    "sql",
    [
        "delete from t",
        "select now()",
        "select random() from t",
        "from t using sample 1",
        "pivot t on s",
    ],
)
def test_what_workers_could_not_agree_on_is_refused(db, sql):
    db.register("t", dd.from_pandas(FRAME, npartitions=2))
    with pytest.raises(sluice.UnsupportedError, match="on a cluster"):
        db.sql(sql)


def test_an_unnamed_index_of_dates_is_kept(db):
    days = pd.date_range("2024-01-01", periods=100)
    db.register("t", dd.from_pandas(FRAME.set_index(days), npartitions=2))
    assert rows_of(db, "select max(__index_level_0__) from t") == [(days[-1],)]


def test_workers_tell_their_threads_through_the_public_interface(db):
    db.register("t", dd.from_pandas(FRAME, npartitions=2))
    assert list(db._threads.values()) == [2, 2, 2]


def test_row_groups_keep_their_order(db, tmp_path):
    pq.write_table(pa.table({"n": range(500)}), tmp_path / "t.parquet", row_group_size=10)
    db.register("t", tmp_path, 2)
    assert db.sql("from t").to_numpy()["n"].tolist() == list(range(500))


def test_a_folder_gives_the_keys_in_its_names(db, tmp_path):
    pq.write_to_dataset(pa.table(FRAME), tmp_path, partition_cols=["s"])
    db.register("t", tmp_path)
    assert rows_of(db, "select count(*), max(n) from t where s = 's3'") == [(14, 94)]


def test_a_folders_keys_change_no_value(db, tmp_path):
    for index, folder in enumerate(["_p=007/k=1", "_p=7/k=1", "_p=a%2Fb/k=2", "_temporary"]):
        (tmp_path / folder).mkdir(parents=True)
        pq.write_table(pa.table({"k": [index]}), tmp_path / folder / "a.parquet")
    (tmp_path / "_SUCCESS").touch()
    db.register("t", tmp_path)
    assert rows_of(db, "from t") == [(0, "007"), (1, "7"), (2, "a/b")]
    db.register("t", tmp_path / "**/**/*.parquet")
    assert rows_of(db, "select count(*) from t") == [(4,)]


def test_a_partition_without_values_takes_the_others_type(db):
    frame = dd.from_pandas(pd.DataFrame({"k": [1, 1, 2, 2], "x": float("nan")}), 2)
    frame = frame[frame.k == 1]
    db.register("t", frame.assign(s=frame.k.apply(lambda k: f"x{k}", meta=("s", "object"))))
    result = db.sql("select max(s), max(x) from t")
    assert (result.types, result.to_polars().row(0)) == (["VARCHAR", "DOUBLE"], ("x1", None))


def test_an_ordered_categorical_keeps_its_order(db):
    levels = ["low", "mid", "high"]
    sizes = pd.Categorical([None, None, "high", "low", "mid", "high"], levels, ordered=True)
    db.register("t", dd.from_pandas(pd.DataFrame({"size": sizes}), 3))
    assert rows_of(db, "select min(size), max(size) from t") == [("low", "high")]
    grouped = rows_of(db, "select size, count(*) from t group by 1 order by 1")
    assert grouped == [("low", 1), ("mid", 1), ("high", 2), (None, 2)]
    assert rows_of(db, "from t order by size desc limit 3") == [("high",), ("high",), ("mid",)]
    assert rows_of(db, "select count(distinct size) from t where size <> 'low'") == [(2,)]
    cast = "select max(size::enum('mid', 'high', 'low')) from t"
    assert rows_of(db, cast) == [("low",)]


def test_files_match_as_they_do_in_one_process(db, tmp_path):
    pq.write_table(pa.table({"a": pa.array([1], pa.int8()), "list": [[1]]}), tmp_path / "0.parquet")
    pq.write_table(pa.table({"list": [[2]], "A": [2**40]}), tmp_path / "1.parquet")
    db.register("t", tmp_path / "*.parquet")
    assert rows_of(db, "select a from t") == [(1,), (2**40,)]
    assert rows_of(db, "from t") == [(1, [1]), (2**40, [2])]
    pq.write_table(pa.table({"a": ["x"], "list": [[2]]}), tmp_path / "2.parquet")
    with pytest.raises(sluice.FileError, match=r'2\.parquet.*"a" is VARCHAR'):
        db.register("t", tmp_path / "*.parquet")
    assert rows_of(db, "select count(*) from t") == [(2,)]


def test_bad_sources_are_named(db, tmp_path):
    (tmp_path / "bad.parquet").write_text("not Parquet")
    for source, words in (tmp_path / "absent*", "absent"), (tmp_path, "bad.parquet"):
        with pytest.raises(sluice.FileError, match=words):
            db.register("t", source)
    with pytest.raises(TypeError, match="Dask DataFrame"):
        db.register("t", FRAME)


def test_statements(db):
    db.register("t", dd.from_pandas(FRAME, npartitions=4), npartitions=2)
    assert rows_of(db, "select 1 + ?", [1]) == [(2,)]
    assert [row[:2] for row in rows_of(db, "describe t")] == [("n", "BIGINT"), ("s", "VARCHAR")]
    plans = db.sql("explain analyze select count(*) from t where n < 25").to_pandas()
    assert plans[["partition", "rows", "actual_density"]].to_numpy().tolist() == [
        [0, 50, 0.5],
        [1, 50, 0],
    ]
    for sql in "create table u as from t", "from 'a.csv'", "select 1; select 2":
        with pytest.raises(sluice.UnsupportedError, match="cluster"):
            db.sql(sql)
    assert rows_of(db, "show tables") == [("t",)]
    for sql in (
        "create view v as from t",
        "summarize t",
        "copy t to 'absent/t.csv'",
    ):
        with pytest.raises(sluice.UnsupportedError, match="cluster"):
            db.sql(sql)
    with pytest.raises(sluice.BindError, match='did you mean "t"'):
        db.sql("from tt")
    db.unregister("T")
    with pytest.raises(sluice.BindError):
        db.sql("from t")


def test_partitions_stay_on_their_workers_for_threads_of_queries(db, client, tmp_path):
    pq.write_table(pa.table(FRAME), tmp_path / "t.parquet", row_group_size=5)
    db.register("t", tmp_path / "t.parquet")
    (tmp_path / "t.parquet").unlink()
    partitions = db._tables[b"t"][1].partitions
    # An idle worker may steal a task on so small a partition, and Dask would then drop either copy.
    client.amm.stop()
    homes = client.who_has(partitions)
    with ThreadPoolExecutor(4) as threads:
        counts = threads.map(
            lambda n: rows_of(db, "select count(*) from t where n < ?", [n]), range(12)
        )
    assert list(counts) == [[(n,)] for n in range(12)]
    assert len(partitions) == 3
    assert all(set(before) <= set(client.who_has(partitions)[key]) for key, before in homes.items())


@pytest.mark.parametrize("seed", range(4))
def test_a_partition_survives_being_moved(seed):
    table = pa.concat_tables(make_pieces(seed))
    partition = _native.Partition.from_stream(table.__arrow_c_stream__())
    moved = pickle.loads(pickle.dumps(partition))
    connection = _native.Connection("cpu", 1, None, "calibrated")
    before, after = (
        sluice.Result(
            _native.SplitQuery("from t", [], [("t", own)]).run_whole(connection)
        ).to_arrow()
        for own in (partition, moved)
    )
    assert_same_rows(after, before)


@pytest.mark.parametrize(("gpus", "expected"), [(2, ["", "1", "", ""]), (0, ["", "", "", ""])])
def test_the_workers_of_a_machine_take_its_gpus_in_turn(monkeypatch, gpus, expected):
    monkeypatch.setattr(_native, "count_gpus", lambda backend: gpus)
    workers = ["tcp://one:1", "tcp://one:2", "tcp://one:3", "tcp://two:1"]
    request = Request("", [], [], "auto", "calibrated", None, dict.fromkeys(workers, 1))
    assert [request._device(address) for address in workers] == expected
