"""Adding rows to a table."""

import threading
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sluice
from oracle.compare import rows_of


@pytest.fixture
def db():
    db = sluice.connect("cpu")
    db.sql("create table t as select 1::tinyint n, 'a' s, 1.50 price, date '2020-01-02' d, 0.5e0 x")
    return db


def test_columns_match_by_name_and_take_the_tables_types(db):
    db.append("T", {"D": ["2021-03-04"], "price": [0.1], "n": [2.0], "x": [3]})
    assert rows_of(db, "from t offset 1") == [(2, None, Decimal("0.10"), date(2021, 3, 4), 3.0)]


def test_a_filtered_frame_with_an_empty_column(db):
    frame = pd.DataFrame({"n": [2, 3, 4, 5], "d": np.nan, "price": "0.5"})
    db.append("t", frame[frame.n != 3])
    assert rows_of(db, "select n, d from t offset 1") == [(2, None), (4, None), (5, None)]


@pytest.mark.parametrize(
    ("rows", "error", "words"),
    [
        ({"n": [1, 1.5]}, sluice.DataError, 'column "n": 1.5 would change to 2'),
        ({"n": ["1.5"]}, sluice.DataError, "would change"),
        ({"n": ["1.00000000000000000001"]}, sluice.DataError, "would change"),
        ({"n": [300]}, sluice.DataError, 'column "n"'),
        ({"price": [0.125]}, sluice.DataError, "would change"),
        ({"x": [2**53 + 1]}, sluice.DataError, "would change"),
        ({"d": ["2020-01-02 03:04"]}, sluice.DataError, "would change"),
        ({"d": [5]}, sluice.BindError, 'column "d"'),
        ({"prise": [1]}, sluice.BindError, 'did you mean "price"'),
        ({"n": [[1]]}, sluice.BindError, 'column "n"'),
    ],
)
def test_rows_that_do_not_fit_add_nothing(db, rows, error, words):
    with pytest.raises(error, match=words):
        db.append("t", rows)
    assert rows_of(db, "select count(*) from t") == [(1,)]


@pytest.mark.parametrize(
    ("kind", "fits", "rounded"),
    [
        ("decimal(38, 2)", ["1.0100", " 101e-2 ", "0.0101e2"], ["1.005", "1e-3", "1_0.00_1"]),
        ("hugeint", ["9007199254740993.0"], ["9007199254740993.5", "5e-1"]),
        ("bigint", ["16.000", "0x10", "1600e-2"], ["1.00000000000000000001", "-1e-40"]),
    ],
)
def test_text_keeps_every_digit(db, kind, fits, rounded):
    db.sql(f"create table u(n {kind})")
    for text in rounded:
        with pytest.raises(sluice.DataError, match="would change"):
            db.append("u", {"n": [*fits, text]})
    db.append("u", {"n": [*fits, None]})
    assert rows_of(db, "from u") == [(Decimal(fits[0]),)] * len(fits) + [(None,)]


def test_a_table_that_grows_is_looked_up_with_its_new_rows(backend):
    db, size = sluice.connect(backend), 70_000
    db.register("facts", {"k": np.arange(4 * size) % (size + 2)})
    db.register("names", {"k": np.arange(size), "v": np.ones(size, np.int64)})
    query = "select count(*), sum(v) from facts join names using (k)"
    matches = total = 4 * size - 6
    for key, value in ((size, 100), (size + 1, 1000)):
        db.append("names", {"k": [key], "v": [value]})
        matches, total = matches + 3, total + 3 * value
        assert [rows_of(db, query) for _ in range(2)] == [[(matches, total)]] * 2


def test_a_failed_insert_adds_nothing(db):
    with pytest.raises(sluice.DataError):
        db.sql("insert into t(n) select x from (values (1), (300)) v(x)")
    assert rows_of(db, "select count(*) from t") == [(1,)]


def test_only_a_table_of_supported_types_takes_rows(db):
    db.sql("create view v as from t")
    db.register("wide", pa.table({"n": [1], "l": pa.nulls(1, pa.decimal256(50, 0))}))
    db.register("untyped", pa.table({"n": pa.nulls(1)}))
    for name, words in {"v": "a view", "u": "unknown", "wide": '"l"', "untyped": "CAST"}.items():
        with pytest.raises(sluice.Error, match=words):
            db.append(name, {"n": [1]})


def test_many_appends_keep_the_order_and_every_answer(backend):
    rng, db = np.random.default_rng(5), sluice.connect(backend)
    db.sql("create table t(id bigint, k text); create table names as select '3' k, 'three' n")
    keys = []
    for size in (1, 1, 40_000, 3, 20_000, 0, 17_000, 17_000, 5):
        own = rng.integers(0, len(keys) % 7 + 4, size).astype(str).tolist()
        db.append("t", {"id": np.arange(size) + len(keys), "k": pa.array(own, pa.string())})
        keys += own
        assert rows_of(db, "select count(*) from t join names using (k)") == [(keys.count("3"),)]
    assert rows_of(db, "from t") == list(enumerate(keys))


def test_a_query_sees_whole_appends():
    db = sluice.connect("cpu")
    db.sql("create table t as select 0 n")

    def append_pairs():
        for n in range(200):
            db.append("t", {"n": [n, -n]})

    writer = threading.Thread(target=append_pairs)
    writer.start()
    while writer.is_alive():
        assert rows_of(db, "select sum(n), count(*) % 2 from t") == [(0, 1)]
    writer.join()
    assert rows_of(db, "select count(*) from t") == [(401,)]
