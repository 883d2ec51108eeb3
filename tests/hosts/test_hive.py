"""Folders whose names are columns."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, assert_same_rows, rows_of


@pytest.fixture
def db():
    return sluice.connect("cpu")


def write(root, folders, **columns):
    for index, folder in enumerate(folders):
        (root / folder).mkdir(parents=True)
        pq.write_table(pa.table({"n": [index, 10], **columns}), root / folder / "0.parquet")


@pytest.mark.parametrize(
    "folders",
    [
        ["year=2020/city=Oslo", "year=2021/city=S%C3%A3o%20Paulo", "year=NULL/city=NULL"],
        ["day=2020-01-02", "day=2021-03-04"],
        ["at=2020-01-02 03%3A04%3A05"],
        ["at=2020-01-02 03:04:05"],
        ["k=3", "k="],
        ["month=01", "month=10"],
        ["x=1.5/b=true", "x=2/b=false"],
        ["k=1", "k=a"],
        ["k=1", "other=1"],
        ["k=1", "plain"],
        ["n=7", "n=8"],
        ["k=-3", "k=__HIVE_DEFAULT_PARTITION__"],
    ],
)
def test_columns_and_types_are_duckdbs(db, tmp_path, folders):
    write(tmp_path, folders)
    duck = reference.connect()
    for source in ("'{}'", "read_parquet('{}', hive_partitioning = false)"):
        sql = "from " + source.format(tmp_path / "**/*.parquet")
        assert_same_columns(db, duck, sql)
        for _ in ("streamed", "loaded"):
            assert_same_rows(db.sql(sql).to_arrow(), duck.execute(sql).to_arrow_table())


def test_a_folder_is_a_table_without_its_writers_markers(db, tmp_path):
    write(tmp_path, ["k=1", "k=2", "_temporary/k=3"])
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "k=1/.0.parquet.crc").touch()
    assert rows_of(db, f"select k, sum(n) from '{tmp_path}' group by k order by k") == [
        (1, 10),
        (2, 11),
    ]
    write(tmp_path, ["k=4"])
    assert rows_of(db, f"select max(k) from '{tmp_path}/'") == [(4,)]
    db.register("t", tmp_path)
    assert rows_of(db, "select count(*) from t where k < 4") == [(4,)]


def test_csv_files_too(db, tmp_path):
    (tmp_path / "k=5").mkdir()
    (tmp_path / "k=5/a.csv").write_text("n;s\n1;x\n")
    sql = f"from read_csv('{tmp_path}/*/*.csv', delim = ';', hive_partitioning = true)"
    assert rows_of(db, sql) == [(1, "x", 5)]


def test_a_filter_on_the_path_reads_no_page_of_other_files(db, tmp_path):
    write(tmp_path, ["k=1", "k=2"])
    with (tmp_path / "k=2/0.parquet").open("r+b") as spoiled:
        spoiled.seek(4)
        spoiled.write(b"\xff" * 20)
    assert rows_of(db, f"select sum(n) from '{tmp_path}' where k = 1") == [(10,)]
    with pytest.raises(sluice.Error, match="k=2"):
        sluice.connect("cpu").sql(f"select sum(n) from '{tmp_path}'")


def test_asking_for_partitions_that_differ_is_an_error(db, tmp_path):
    write(tmp_path, ["k=1", "other=1"])
    with pytest.raises(sluice.FileError, match="other columns"):
        db.sql(f"from read_parquet('{tmp_path}', hive_partitioning = true)")
