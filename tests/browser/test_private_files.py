"""COPY, EXPORT and IMPORT through the origin's private file system."""

import pytest

import sluice
from browser.bridge import THREADS

VALUES = """
    select n, 'a,"' || n word, n / 7 x, (n / 8)::decimal(12, 3) cost,
        date '2020-01-01' + n::int as day,
        time '01:02:03' clock, make_timestamp(n) stamp, n::hugeint wide, to_months(n::int) span,
        encode(n::text) bytes, [n, null] items, {'a': n, 'b': [n::text]} fields,
        map(['k'], [n]) entries
    from (select if(range % 11 = 5, null, range) n from range(40000))"""


def texts(db, source):
    return db.sql(f"select columns(*)::varchar from {source}").to_arrow().to_pylist()


@pytest.fixture
def db(connect):
    db = connect(THREADS)
    db.sql(f"drop view if exists v; create or replace table t as {VALUES}")
    return db


@pytest.mark.parametrize("name", ["a.parquet", "in/side.csv", "a.csv.gz", "opfs://a.jsonl"])
def test_what_is_copied_reads_back(db, name):
    rows = "(select n, word, x, day from t)"
    assert db.sql(f"copy {rows} to '{name}'").to_arrow()["Count"].to_pylist() == [40000]
    assert texts(db, f"'opfs://{name.removeprefix('opfs://')}'") == texts(db, rows)


def test_every_type_and_view_survives_an_export(db, connect):
    db.sql("create view v as select max(n) from t; export database 'kept'")
    expected = (
        texts(db, "t"),
        texts(db, "(select typeof(columns(*)) from t limit 1)"),
        texts(db, "v"),
    )
    later = connect(THREADS, threads=2)
    later.sql("drop view if exists v; drop table if exists t; import database 'kept'")
    assert (
        texts(later, "t"),
        texts(later, "(select typeof(columns(*)) from t limit 1)"),
        texts(later, "v"),
    ) == expected


def test_an_export_that_fails_leaves_the_earlier_one(db):
    db.sql("export database 'opfs://twice'; delete from t where n > 9; export database 'twice'")
    expected = texts(db, "t")
    db.sql("delete from t")
    with pytest.raises(sluice.UnsupportedError, match="Snappy"):
        db.sql("export database 'twice' (format parquet, compression brotli)")
    db.sql("drop table t; import database 'twice'")
    assert texts(db, "t") == expected


def test_what_is_absent_is_named(db):
    with pytest.raises(sluice.FileError, match=r"opfs://absent/(schema|load)\.sql"):
        db.sql("import database 'absent'")
