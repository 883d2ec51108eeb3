"""COPY TO, against the files that DuckDB writes and reads."""

import json
import os
import resource
import signal
import subprocess
import time

import duckdb
import pyarrow.ipc
import pytest

import sluice
from oracle.compare import rows_of

TABLE = """create table t as from (values
    (1, 'a,"b"', 1.5e0, date '2020-02-29'), (2, '', null, null), (null, null, -2, '1999-12-31')
) v(n, s, x, d)"""


@pytest.fixture
def duck(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    db.sql(TABLE)
    return duckdb.connect().execute(TABLE)


def copy_with_both(db, duck, tmp_path, rows, name, options=""):
    result = db.sql(f"copy {rows} to 'ours{name}' {options}")
    expected = duck.execute(f"copy {rows} to 'theirs{name}' {options}").to_arrow_table()
    assert result.to_arrow().to_pylist() == expected.to_pylist()
    assert {path.name for path in tmp_path.iterdir()} == {f"ours{name}", f"theirs{name}"}
    return tmp_path / f"ours{name}", tmp_path / f"theirs{name}"


@pytest.mark.parametrize(
    ("rows", "name", "options"),
    [
        ("t", ".csv", ""),
        ("t(s, n)", ".CSV", "with (header, delimiter ',')"),
        ("(select n, n from t where n in (select 2) union all select 5, 6)", "", "(format 'csv')"),
        ("(from t where false)", ".csv", ""),
        ("t", ".json", ""),
        ("t", ".ndjson", "(array false)"),
        ("(from t where false)", ".csv", "(format json)"),
    ],
)
def test_text_is_as_duckdb_writes_it(db, duck, tmp_path, rows, name, options):
    ours, theirs = copy_with_both(db, duck, tmp_path, rows, name, options)
    assert ours.read_text() == theirs.read_text()


def test_a_json_array(db, duck, tmp_path):
    ours, theirs = copy_with_both(db, duck, tmp_path, "t", ".json", "(array)")
    assert json.loads(ours.read_text()) == json.loads(theirs.read_text())


def test_parquet_and_arrow(db, duck, tmp_path):
    ours, theirs = copy_with_both(db, duck, tmp_path, "t", ".parquet", "(compression snappy)")
    expected = duck.execute(f"from '{theirs}'").to_arrow_table()
    assert duck.execute(f"from '{ours}'").to_arrow_table() == expected
    db.sql("copy t to ?", ["t.arrow"])
    assert pyarrow.ipc.open_file("t.arrow").read_all().to_pylist() == expected.to_pylist()


def test_a_view_follows_a_file_that_is_copied_over_itself(db, duck):
    db.sql("copy t(n) to 'a.csv'; create view v as from 'a.csv'")
    for total in (3, 5, 7):
        assert rows_of(db, "select sum(n) from v") == [(total,)]
        db.sql("copy (select n + 1 as n from v) to 'a.csv'")


def test_a_failure_leaves_the_old_file(db, duck, tmp_path):
    (tmp_path / "a.parquet").write_text("old")
    # The first fails as it runs, and the second only as it is written.
    for value in "s::int", f"{2**127 - 1}":
        with pytest.raises(sluice.Error):
            db.sql(f"copy (select {value} from t) to 'a.parquet'")
    with pytest.raises(sluice.FileError, match=r"absent/a\.csv"):
        db.sql("copy t to 'absent/a.csv'")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.parquet", "old")]


def test_a_write_that_runs_out_of_room_leaves_nothing(program, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    arguments = [program, "query", f"copy (select '{'x' * 200}' as s) to 'a.csv'"]
    finished = subprocess.run(
        arguments, cwd=tmp_path, preexec_fn=limit_files, capture_output=True, check=False
    )
    assert (finished.returncode, os.listdir(tmp_path)) == (1, [])
    assert b"cannot write a.csv" in finished.stderr


def test_a_signal_during_the_write_leaves_nothing(program, tmp_path):
    (tmp_path / "in.csv").write_text("n\n" + "1\n" * 200_000)
    sql = f"copy (select n, '{'x' * 1000}' as s from 'in.csv') to 'out.json'"
    with subprocess.Popen([program, "query", "--output=count.csv", sql], cwd=tmp_path) as child:
        while not any(path.stat().st_size for path in tmp_path.glob(".sluice-partial-*")):
            assert child.poll() is None
            time.sleep(0.001)
        child.terminate()
    assert (child.returncode, os.listdir(tmp_path)) == (-signal.SIGTERM, ["in.csv"])


@pytest.mark.parametrize("header", ["true", "false"])
@pytest.mark.parametrize("delimiter", [",", ";", "|", "\t", r"\t"])
def test_a_layout_gives_duckdbs_bytes(tmp_path, delimiter, header):
    rows = "from (values (1, 'x', [1]), (null, 'y\"', null), (3, '', [])) v(n, s, l)"
    for engine in sluice, duckdb:
        path = tmp_path / f"{engine.__name__}.csv"
        engine.connect().sql(f"copy ({rows}) to '{path}' (sep '{delimiter}', header {header})")
    assert (tmp_path / "sluice.csv").read_bytes() == (tmp_path / "duckdb.csv").read_bytes()
