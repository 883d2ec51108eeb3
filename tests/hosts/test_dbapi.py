"""PEP 249, cursors in threads, and the progress bar."""

import contextlib
import datetime as dt
import io
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sluice
from sluice import _progress

ENDLESS = "select count(*) from range(200000) a(v) join range(200000) b(v) on a.v + b.v < 0"


def test_the_module_follows_pep_249(db):
    assert (sluice.apilevel, sluice.paramstyle) == ("2.0", "qmark")
    cursor = db.cursor()
    assert (cursor.description, cursor.rowcount, cursor.arraysize) == (None, -1, 1)
    cursor.execute("select 1.5, 'a', ?, true", [sluice.Timestamp(2020, 1, 2)])
    groups = [sluice.NUMBER, sluice.STRING, sluice.DATETIME, sluice.BINARY]
    matches = [[column[1] == group for group in groups] for column in cursor.description]
    assert matches == [[row == column < 3 for column in range(4)] for row in range(4)]
    for query, error in [
        ("selct", sluice.ProgrammingError),
        ("from absent", sluice.ProgrammingError),
        ("from 'absent.csv'", sluice.OperationalError),
        ("begin", sluice.NotSupportedError),
        ("select 'a'::int", sluice.DataError),
    ]:
        assert issubclass(error, sluice.DatabaseError)
        with pytest.raises(error):
            cursor.execute(query)
    with pytest.raises(sluice.InterfaceError, match="no result"):
        cursor.fetchall()


def test_rows_are_counted_and_fetched_in_steps(db):
    assert db.execute("create table t (n int)").description is None
    assert db.executemany("insert into t values (?), (?)", [(1, 2), (3, 4), (5, 6)]).rowcount == 6
    assert db.execute("update t set n = -n where n > 4").rowcount == 2
    assert db.execute("delete from t where false").rowcount == 0
    assert db.execute('select count(*) "Count" from t').rowcount == -1
    db.arraysize = 4
    assert (len(db.execute("from t").fetchmany()), list(db)) == (4, [(-5,), (-6,)])
    with pytest.raises(ValueError, match="negative"):
        db.fetchmany(-1)


def test_rollback_does_not_pretend(db):
    db.execute("select 1").rollback()
    db.cursor().execute("create table t as select 1")
    with pytest.raises(sluice.NotSupportedError, match="no transactions"):
        db.rollback()
    db.execute("insert into t values (2)").commit()
    db.rollback()
    assert db.table("t").num_rows == 2


def test_closing_a_connection_closes_its_cursors(db):
    first, second = db.cursor(), db.cursor()
    first.execute("create table t as select 1").close()
    assert second.execute("from t").fetchall() == [(1,)]
    db.close()
    for call in second.fetchall, second.cursor, db.commit:
        with pytest.raises(sluice.InterfaceError, match="closed"):
            call()


def test_connect_refuses_what_it_would_ignore():
    with pytest.raises(sluice.UnsupportedError, match=r"sales\.duckdb"):
        sluice.connect("sales.duckdb")
    with pytest.raises(sluice.UnsupportedError, match="sales"):
        sluice.connect(database="sales")
    with pytest.raises(sluice.UnsupportedError, match="default_order"):
        sluice.connect(config={"default_order": "desc"})
    with pytest.raises(sluice.UnsupportedError, match="read-only"):
        sluice.connect(read_only=True)
    with pytest.raises(ValueError, match="2GB"):
        sluice.connect(config={"memory_limit": "plenty"})
    with pytest.raises(MemoryError, match="40 MB"):
        sluice.connect(config={"memory_limit": "40MB"}).sql("from range(20000000)")


def test_the_default_connection_opens_again():
    sluice.execute("create table kept_by_default as select 1")
    assert sluice.default_connection().table("kept_by_default").num_rows == 1
    sluice.close()
    assert sluice.sql("show tables").num_rows == 0


@pytest.mark.filterwarnings("ignore:pandas only supports SQLAlchemy")
def test_pandas_and_polars_read_through_a_connection(db):
    query = "select range n, 1.25 cost, timestamp '2020-01-02' t, null::text s from range(5)"
    assert [len(chunk) for chunk in pd.read_sql(query, db, chunksize=2)] == [2, 2, 1]
    assert pl.read_database(query, db).row(4) == (4, Decimal("1.25"), dt.datetime(2020, 1, 2), None)
    assert pl.read_database("select sum(range) from range(5)", db).item() == 10
    with pytest.raises(sluice.BindError, match='unknown table "absent"'):
        pd.read_sql("from absent", db)


def test_list_parameters(db):
    query = "select count(*) from range(10) where range in $2 and range > $1 and range + 1 in $2"
    assert db.sql(query, [2, np.array([1, 2, 3, 4, 5])]).fetchall() == [(2,)]
    query = "select 'é' in $É /* ? */, $item_1"
    assert db.sql(query, {"É": ["é", "') or ('a"], "item_1": 5}).fetchall() == [(True, 5)]
    for parameters in [[1]], [[1], 2, 3]:
        with pytest.raises(sluice.BindError, match="parameter"):
            db.sql("select 1 in ?, ?", parameters)


@contextlib.contextmanager
def kept_busy(cursor, then="select 1"):
    """The cursor is in the middle of a statement until the block ends."""
    started, released = threading.Event(), threading.Event()

    def batches():
        started.set()
        released.wait()
        yield pa.record_batch({"n": [1]})

    def work():
        held = pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches())  # noqa: F841
        return cursor.sql(f"from held; {then}").fetchall()

    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(work)
        assert started.wait(60)
        try:
            yield answer
        finally:
            released.set()


def test_cursors_query_side_by_side(db):
    db.sql("create table t as from range(100000); create view v as from t where range < 10")
    frame = pd.DataFrame({"n": [1, 2]})  # noqa: F841
    with kept_busy(db.cursor()) as first, kept_busy(db.cursor()) as second:
        assert db.sql("select sum(range * n) from v, frame").fetchall() == [(135,)]
        with pytest.raises(sluice.BindError):
            db.sql("from absent")
        db.interrupt()
    assert first.result() == second.result() == [(1,)]


def test_a_change_waits_its_turn_and_is_then_seen_by_all(db):
    db.sql("create table t as select 1 n")
    with ThreadPoolExecutor(1) as pool:
        with kept_busy(db.cursor(), then="from t") as before:
            inserted = pool.submit(db.cursor().sql, "insert into t values (2)")
            assert db.table("t").num_rows == 1
        inserted.result()
    assert before.result() == [(1,)]
    with kept_busy(db.cursor()):
        assert db.table("t").num_rows == 2


def test_a_cursor_beside_another_can_be_interrupted(db):
    cursor = db.cursor()
    with kept_busy(db) as other, ThreadPoolExecutor(1) as pool:
        endless = pool.submit(cursor.sql, ENDLESS)
        while not endless.done():
            cursor.interrupt()
            threading.Event().wait(0.01)
    assert isinstance(endless.exception(), sluice.CancelledError)
    assert other.result() == [(1,)]


def test_readers_never_see_half_a_change(db):
    db.sql("create table t as select 0 n, 'a' s from range(50000)")

    def work(number):
        cursor = db.cursor()
        for step in range(60):
            if number == 0:
                cursor.execute("insert into t values (?, 'b'), (?, 'c')", [step, -step])
                assert cursor.execute("select count(*) from t").fetchone() == (50002 + 2 * step,)
            query = "select sum(n), count(*) % 2, count(*) filter (s like '%a%') from t"
            assert cursor.execute(query).fetchall() == [(0, 0, 50000)]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


class Screen(io.StringIO):
    """A terminal that calls `on_draw` whenever a bar appears."""

    def __init__(self, on_draw):
        super().__init__()
        self.on_draw = on_draw

    def isatty(self):
        return True

    def write(self, text):
        super().write(text)
        if "[" in text:
            self.on_draw()


@pytest.mark.parametrize("ending", [sluice.CancelledError, KeyboardInterrupt])
def test_a_long_query_draws_a_bar_and_erases_it(db, monkeypatch, ending):
    is_ctrl_c = ending is KeyboardInterrupt
    screen = Screen((lambda: signal.raise_signal(signal.SIGINT)) if is_ctrl_c else db.interrupt)
    monkeypatch.setattr(sys, "stderr", screen)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(ending):
            db.sql(ENDLESS)
    finally:
        signal.signal(signal.SIGINT, previous)
    _, bar, blank, end = screen.getvalue().split("\r")
    assert ("####" in bar, blank, end) == (True, " " * len(bar), "")


def test_the_bar_shows_how_much_of_a_source_is_read(db, monkeypatch):
    screen = Screen(db.interrupt)
    monkeypatch.setattr(sys, "stderr", screen)
    frame = {"v": np.arange(4_000_000)}  # noqa: F841
    with pytest.raises(sluice.CancelledError):
        db.sql("select count(*) from frame a join range(200000) b(v) on a.v + b.v < 0")
    assert re.search(r"\[#+ +\] +[1-9]\d?%", screen.getvalue())


def test_no_bar_goes_to_a_log(capsys):
    assert _progress.draw(60, 0.5) == float("inf")
    _progress.erase()
    assert capsys.readouterr() == ("", "")
