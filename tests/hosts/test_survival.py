"""The host outlives what goes wrong around a statement, and a cancelled one changes nothing."""

import contextlib
import os
import re
import struct
import subprocess
import sys
import textwrap
import threading
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice

# Some 10^10 pairs, each of which is tested.
ENDLESS = "select count(*) from t a join t b on a.v + b.v < 0"
PRELUDE = f"""
import os, signal, threading, time, numpy, sluice
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
db = sluice.connect("cpu", threads=2)
db.register("t", {{"v": numpy.arange(100_000)}})
ENDLESS = "{ENDLESS}"
"""


def python(script, cwd=None):
    """What the script prints, in a process of its own that must end well."""
    finished = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(script)],
        capture_output=True,
        text=True,
        timeout=60,
        cwd=cwd,
        check=False,
    )
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout.strip()


def test_the_default_memory_limit_stops_what_outgrows_the_machine(backend, tmp_path):
    """The file is sparse, and its batch is asked for at once, so the test takes no memory."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    if machine >= 2**38:
        pytest.skip("a batch as large as this machine counts as damage")
    batch = pa.record_batch({"v": np.arange(1000)})
    message = batch.serialize().to_pybytes()
    assert struct.pack("<q", 8000) in message
    with open(tmp_path / "t.arrows", "wb") as file:
        file.write(batch.schema.serialize())
        file.write(message.replace(struct.pack("<q", 8000), struct.pack("<q", machine)))
        file.truncate(machine + 2**20)
    db = sluice.connect(backend, memory_limit=None if backend == "cpu" else 2**50)
    with pytest.raises(MemoryError, match=r"limit of (\d+) MB, which is 80%") as raised:
        db.sql(f"select sum(v) from '{tmp_path}/t.arrows'")
    assert int(re.findall(r"\d+", str(raised.value))[0]) * 10**6 <= 0.8 * machine


@contextlib.contextmanager
def interrupting(db):
    """Keeps interrupting from a little after the start, and checks that the end comes soon."""
    ended = threading.Event()

    def interrupt():
        while not ended.wait(0.1):
            db.interrupt()

    thread = threading.Thread(target=interrupt)
    start = time.monotonic()
    thread.start()
    try:
        with pytest.raises(sluice.CancelledError, match=r"^the statement was cancelled$"):
            yield
    finally:
        ended.set()
        thread.join()
    assert time.monotonic() - start < 3


def long_case(operand):
    return f"case {' '.join(f'when {operand} = {n} then {n}' for n in range(20_000))} end"


@pytest.mark.parametrize(
    "query",
    [
        ENDLESS,
        f"select sum({long_case('v % 60000')}) from t",
        f"select {long_case('v + w')} from t",
        f"select sum({long_case('v + w')}) from t",
    ],
    ids=["pairs", "case of one column", "case in the result", "case in a scan"],
)
def test_a_cancelled_statement_stops_and_changes_nothing(db, query):
    db.register("t", {"v": np.arange(200_000) % 60_000, "w": np.arange(200_000)})
    with interrupting(db):
        db.sql(f"create table u as {query}")
    assert db.sql("show tables").num_rows == 1


def test_a_cancelled_copy_leaves_no_file(db, tmp_path):
    db.register("t", {"v": np.random.default_rng(1).random(20_000)})
    with interrupting(db):
        db.sql(f"copy (select a.v, b.v from t a, (from t limit 500) b) to '{tmp_path}/t.json'")
    assert not list(tmp_path.iterdir())


def test_ctrl_c_during_an_insert_gives_all_rows_or_an_error_and_none():
    printed = python("""
        insert = "insert into u values " + ",".join(f"({n}, 'a')" for n in range(100_000))
        db.sql("create table u (n int, s text)")
        start = time.monotonic()
        db.sql(insert)
        whole = time.monotonic() - start
        for share in (0.1, 0.3, 0.5, 0.7, 0.8):
            db.sql("create or replace table u (n int, s text)")
            timer = threading.Timer(share * whole, os.kill, (os.getpid(), signal.SIGINT))
            result = None
            try:
                timer.start()
                result = db.sql(insert)
                timer.join()
                time.sleep(0.01)
            except KeyboardInterrupt:
                pass
            print("error" if result is None else "success", db.sql("from u").num_rows)
    """)
    assert set(printed.splitlines()) <= {"error 0", "success 100000"}
    assert "error 0" in printed


def test_ctrl_c_ends_a_loop_of_short_writes(tmp_path):
    script = """
        for _ in range(10):
            try:
                threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
                while True:
                    db.sql("copy (select 1 a) to 'c.csv'")
            except KeyboardInterrupt:
                print("ended")
    """
    assert python(script, tmp_path).split() == ["ended"] * 10


def test_a_subquery_over_many_files_can_be_cancelled(db, tmp_path):
    pq.write_table(
        pa.table({"v": np.random.default_rng(1).random(100_000)}), tmp_path / "0.parquet"
    )
    for number in range(1, 1000):
        (tmp_path / f"{number}.parquet").hardlink_to(tmp_path / "0.parquet")
    files = f"'{tmp_path}/*.parquet'"
    with interrupting(db):
        db.sql(f"select count(*) from {files} where v in (select v + 1 from {files})")


@pytest.mark.parametrize("query", ["ENDLESS", "'select sum(v) from t'"])
def test_python_exits_while_daemon_threads_query(query):
    script = f"""
        def work():
            while True:
                db.sql({query})
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
        print("leaving")
    """
    assert python(script) == "leaving"


def test_a_forked_child_hears_that_its_connection_was_busy():
    printed = python("""
        threading.Thread(target=db.sql, args=(ENDLESS,), daemon=True).start()
        time.sleep(0.3)
        if os.fork() == 0:
            signal.alarm(20)
            try:
                db.sql("select 1")
            except sluice.Error as error:
                print(error)
            print(sluice.connect("cpu").sql("select 7").to_arrow()[0][0], flush=True)
            os._exit(0)
        os.wait()
    """)
    assert printed.endswith("when the process forked; open a new one\n7")


@pytest.mark.parametrize("name", ["t.arrow", "t.arrows", "t.parquet"])
def test_a_file_that_is_cut_short_while_it_is_read(tmp_path, name):
    table = pa.table({"v": np.arange(2_000_000)})
    if name == "t.parquet":
        pq.write_table(table, tmp_path / name, row_group_size=50_000, use_dictionary=False)
    else:
        new = pa.ipc.new_file if name == "t.arrow" else pa.ipc.new_stream
        with new(tmp_path / name, table.schema) as writer:
            writer.write_table(table, 50_000)
    script = f"""
        whole = open("{name}", "rb").read()
        for step in range(12):
            path = f"{{step}}{name}"
            with open(path, "wb") as file:
                file.write(whole)
            timer = threading.Timer(step / 1000, os.truncate, (path, 100_000))
            timer.start()
            try:
                print(db.sql(f"select sum(v) from '{{path}}'").to_arrow()[0][0])
            except sluice.FileError:
                print("FileError")
            timer.join()
            os.remove(path)
    """
    assert set(python(script, tmp_path).split()) <= {"FileError", str(sum(range(2_000_000)))}


@pytest.mark.parametrize("form", ["parquet", "arrow", "csv"])
def test_a_failed_write_names_the_file_and_the_reason(db, command, form):
    db.register("t", {"v": np.arange(100_000)})
    with pytest.raises(sluice.FileError, match="/dev/full: No space left"):
        db.sql(f"copy t to '/dev/full' (format {form})")
    query = "select '" + "".join(map(str, range(20_000))) + "'"
    failed = command("query", f"--format={form}", "--output=/dev/full", query)
    assert "/dev/full: No space left" in failed.stderr


def test_what_a_killed_copy_leaves_is_never_read(db, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.csv").write_text("v\n1\n")
    script = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        db.sql("copy t to 'out/b.csv'")
    """
    killed = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)], cwd=tmp_path, check=False
    )
    assert killed.returncode < 0
    assert len(os.listdir(tmp_path / "out")) == 2
    for pattern in ("out/", "out/*", "**"):
        assert db.sql(f"from read_csv('{tmp_path}/{pattern}')").num_rows == 1
