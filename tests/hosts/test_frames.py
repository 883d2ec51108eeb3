"""pandas, Polars and NumPy, in and out, and what a notebook shows."""

import datetime as dt
import html
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sluice
from oracle.compare import rows_of

BIG = 2**53 + 1


@pytest.fixture
def db():
    with sluice.connect("cpu") as db:
        db.register("t", {"n": [BIG, None, 1], "b": [True, None, False], "s": ["a", None, "<b>$&"]})
        yield db


def test_numpy_columns(db):
    grid = np.arange(6, dtype=">i4").reshape(3, 2)
    columns = {
        "strided": grid[:, 1],
        "x": np.array([0.5, np.nan, -0.0], np.float32),
        "masked": np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        "day": np.array(["2020-01-02", "NaT", "1969-12-31"], "datetime64[D]"),
        "s": np.array(["é", "", "abc"]),
        "series": pl.Series([1, None, 3]),
    }
    db.register("u", columns)
    assert rows_of(db, "select strided, isnan(x), masked, day, s, series from u") == [
        (1, False, 1, dt.date(2020, 1, 2), "é", 1),
        (3, True, None, None, "", None),
        (5, False, 3, dt.date(1969, 12, 31), "abc", 3),
    ]
    db.register("u", np.array([(1, 2.5)], [("a", "u1"), ("b", "f8")]))
    assert db.sql("from u").types == ["UTINYINT", "DOUBLE"]


@pytest.mark.parametrize(
    ("data", "error", "words"),
    [
        ({"a": np.arange(2), "b": np.arange(3)}, sluice.DataError, '"b" has 3 rows, and "a" has 2'),
        ({"grid": np.zeros((2, 2))}, sluice.DataError, '"grid"'),
        ({"mixed": [1, "a"]}, sluice.DataError, '"mixed"'),
        ({"a": "abc"}, TypeError, '"a" must be an array'),
        ({"a": {0: 10}}, TypeError, '"a" must be an array'),
        ({}, sluice.DataError, "at least one column"),
        (np.arange(3), TypeError, "a dict of columns"),
    ],
)
def test_bad_columns_are_named(db, data, error, words):
    with pytest.raises(error, match=words):
        db.register("u", data)


def test_no_value_of_a_column_is_cut(db):
    moments = [dt.date(2020, 1, 1), pd.Timestamp("2020-01-01 12:30:00.000000001"), pd.NaT]
    tens = np.array(["2020-01-01"] * 3, "M8[10s]")
    db.register("u", {"m": moments, "tens": tens, "s": np.array(["a\0b"] * 3), "n": [1, pd.NA, 3]})
    assert rows_of(db, "select m::text, year(tens), s, n from u") == [
        ("2020-01-01 00:00:00", 2020, "a\0b", 1),
        ("2020-01-01 12:30:00.000000001", 2020, "a\0b", None),
        (None, 2020, "a\0b", 3),
    ]


def test_results_can_be_written_to(db):
    result = db.sql("select 1 a, 2.5::double b")
    frame, arrays = result.to_pandas(), result.to_numpy()
    frame.loc[0, "a"] = 5
    arrays["a"] += 1
    assert (frame["a"][0], arrays["a"][0], result.to_numpy()["a"][0]) == (5, 2, 1)


def test_results_keep_every_integer(db):
    result = db.sql("select n, b, s, n, date '2020-01-02' d from t")
    frame = result.to_pandas()
    assert list(frame.columns) == ["n", "b", "s", "n_1", "d"]
    assert frame["n"].tolist() == [BIG, pd.NA, 1]
    assert [dtype.kind for dtype in frame.dtypes] == ["i", "b", "O", "i", "M"]
    assert result.to_polars().row(0) == (BIG, True, "a", BIG, dt.date(2020, 1, 2))
    arrays = result.to_numpy()
    assert [arrays[name].tolist() for name in "nb"] == [[BIG, None, 1], [True, None, False]]
    assert db.sql("from t where false").to_pandas().shape == (0, 3)
    assert db.sql("drop table t").to_pandas().empty


def test_a_sum_is_an_integer_while_it_fits(db):
    sums = db.sql("select sum(n) a, sum(n::hugeint * 1000000) b from t")
    assert sums.to_pandas().dtypes["a"] == np.int64
    assert sums.to_polars().row(0) == (BIG + 1, (BIG + 1) * 10**6)


def test_numpy_and_pandas_scalars_are_parameters(db):
    moment = "2020-01-02 03:04:05.123456789"
    params = [
        np.int8(3),
        np.float32(0.1),
        np.True_,
        np.datetime64(moment),
        pd.Timestamp(moment),
        pd.NaT,
    ]
    [row] = rows_of(db, f"select {', '.join(['?::text'] * len(params))}", params)
    assert row == ("3", "0.1", "true", moment, moment, None)
    for value in np.timedelta64(3, "s"), np.datetime64("12000-01-01"):
        with pytest.raises(sluice.UnsupportedError):
            db.sql("select ?", [value])


def test_a_notebook_shows_tables_of_text(db):
    page = db.sql('select n, s as "<i>" from t')._repr_html_()
    assert all(html.escape(text) in page for text in ("<b>$&", "<i>", str(BIG), "BIGINT", "3 rows"))
    assert "<b>" not in page
    db.register("u", {"n": np.arange(1000, 1100)})
    for shown in repr(db.sql("from u")), db.sql("from u")._repr_html_():
        assert ("1019" in shown, "1020" in shown, "first 20 of 100 rows" in shown) == (
            True,
            False,
            True,
        )


def test_explain_gives_a_plan(db):
    plan = db.explain("select count(*) from t where contains(s, ?)", ["<b>"], analyze=True)
    assert (plan["backend"], plan["searches"][0]["matches"]) == ("cpu", 1)
    assert "actual_density" not in db.explain("from t")
    assert plan["reasons"][0] in repr(plan)
    assert "&lt;b&gt;" in plan._repr_html_()
    assert "<table>" in db.sql("explain from t")._repr_html_()
    with pytest.raises(sluice.UnsupportedError):
        db.explain("select 1; drop table t")
    with pytest.raises(sluice.BindError, match="column 8"):
        db.explain("select absent from t")


def test_profile_devices_and_closing(db, tmp_path):
    assert db.profile("t").to_polars()["nulls"].to_list() == [1, 1, 1]
    (tmp_path / "a.csv").write_text("a\n1\n2\n")
    assert db.profile(tmp_path / "a.csv").to_polars()["distinct"].to_list() == [2]
    assert "cpu" in repr(db.devices())
    db.register('a"b', pa.table({"a": [1]}))
    db.unregister('a"b')
    result = db.sql("select count(*) from t")
    db.close()
    assert result.num_rows == 1
    with pytest.raises(sluice.Error, match="closed"):
        db.sql("select 1")


def test_another_thread_can_interrupt(db):
    db.register("u", {"x": np.arange(2_000_000)})
    is_done = threading.Event()

    def interrupt():
        while not is_done.wait(0.001):
            db.interrupt()

    thread = threading.Thread(target=interrupt)
    thread.start()
    try:
        with pytest.raises(sluice.CancelledError):
            db.sql("select sum(ln(x + 1)) from u;" * 10_000)
    finally:
        is_done.set()
        thread.join()


def test_the_package_holds_the_command():
    done = subprocess.run(
        [sys.executable, "-m", "sluice", "query", "--format", "csv", "select 'é' a"],
        capture_output=True,
    )
    assert (done.returncode, done.stdout.decode()) == (0, "a\né\n")
    assert (
        subprocess.run([sys.executable, "-m", "sluice", "--absent"], capture_output=True).returncode
        == 2
    )
