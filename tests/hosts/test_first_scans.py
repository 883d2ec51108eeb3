"""The first scan of a file streams it, and skips row groups by Parquet's statistics."""

import json
import random
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import sluice

GROUP_ROWS = 50


def rows_of(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def first_scan(query, threads=2):
    return sluice.connect("cpu", threads=threads).sql(query).to_arrow()


def oracle_of(table):
    """DuckDB is no oracle for NaN in a file, so it gets a table."""
    oracle = duckdb.connect()
    oracle.from_arrow(table).create("t")
    return oracle


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough rows for several segments."""
    folder = tmp_path_factory.mktemp("large")
    rng = np.random.default_rng(3)
    rows = np.arange(1_300_000)
    words = pa.array([f"w{n}" for n in range(3000)])
    table = pa.table(
        {
            "id": rows,
            "word": words.take(
                pa.array(rng.integers(0, 1000, len(rows)) + rows // 700, mask=rows % 13 == 0)
            ),
            "n": pa.array(
                rng.integers(-50, 50, len(rows)) * (1 + rows // 500_000), mask=rows < 450_000
            ),
        }
    )
    pq.write_table(table, folder / "t.parquet", row_group_size=90_000)
    pyarrow.csv.write_csv(table, folder / "t.csv", pyarrow.csv.WriteOptions(quoting_style="none"))
    for part in range(13):
        piece = table.slice(part * 100_000, 100_000)
        if part % 2 == 0:
            piece = piece.set_column(2, "n", piece["n"].cast(pa.int16()))
        pq.write_table(piece, folder / f"part{part:02}.parquet")
    return folder, oracle_of(table)


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "part*.parquet"])
@pytest.mark.parametrize(
    "query",
    [
        "select count(*) from t",
        "select word, count(*), sum(n), count(distinct n) from t group by 1 order by 1",
        "select min(word), max(n), count(n) from t where word like '%77%' and id > 200000",
        "select id % 400000 k, sum(n) s from t group by 1 order by s desc, k limit 5",
        "select id, count(*) c from t group by 1 order by c, id desc limit 3",
        "select count(distinct id), count(distinct word) from t",
        "select * from t where n = 147 and id % 7 = 0",
        "select 1 from t where id % 500000 = 7",
        "select * from t limit 3 offset 700000",
        "select * from t where id % 100000 = 99999 limit 9",
        "select * from t where id < 0",
        "select * from t order by word desc nulls first, n, id limit 7 offset 2",
        "select sum(id) from (select id from t where n > 0 limit 300000)",
    ],
)
def test_a_streamed_scan_agrees_with_duckdb(large, name, query):
    folder, oracle = large
    found = first_scan(query.replace("from t", f"from '{folder / name}'"))
    assert rows_of(found) == oracle.sql(query).fetchall()


def test_neighbours_of_a_streamed_scan(large):
    folder, oracle = large
    queries = [f"select sum(id) from t where n > 5 and id >= {first}" for first in (0, 9, 900_000)]
    db = sluice.connect("cpu", threads=2)
    found = db.sql_all([q.replace("from t", f"from '{folder / 't.parquet'}'") for q in queries])
    assert [rows_of(r.to_arrow()) for r in found] == [oracle.sql(q).fetchall() for q in queries]


counts_reads = pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of bytes")


def bytes_read_by(db, query):
    def so_far():
        return int(Path("/proc/self/io").read_text().split()[1])

    before = so_far()
    db.sql(query)
    return so_far() - before


@counts_reads
def test_the_second_scan_keeps_its_columns(large):
    db, query = sluice.connect("cpu", threads=2), f"select sum(id) from '{large[0]}/t.parquet'"
    assert [bytes_read_by(db, query) > 10_000 for _ in range(3)] == [True, True, False]


@pytest.fixture(scope="module")
def sorted_ids(tmp_path_factory):
    path = tmp_path_factory.mktemp("sorted") / "t.parquet"
    ids = np.arange(1_000_000)
    table = pa.table({"id": ids, "v": ids * 7919 % 1009})
    pq.write_table(table, path, row_group_size=10_000)
    return path


@counts_reads
@pytest.mark.parametrize(
    "query",
    [
        "from $ where id = 5",
        "from $ limit 3",
        "from $ a join $ b using (id) where a.id < 100 and b.id < 100",
    ],
)
def test_small_reads_load_a_file_only_once_they_add_up(sorted_ids, query):
    db = sluice.connect("cpu", threads=2)
    reads = [bytes_read_by(db, query.replace("$", f"'{sorted_ids}'")) for _ in range(60)]
    assert max(reads[:10]) < sorted_ids.stat().st_size / 10
    assert reads[-1] < 10_000


@counts_reads
def test_a_plan_decodes_a_file_once(sorted_ids):
    once = f"select max(v * id) from '{sorted_ids}'"
    twice = f"select count(*) from '{sorted_ids}' where v * id = ({once})"
    read = [bytes_read_by(sluice.connect("cpu", threads=2), query) for query in (once, twice)]
    assert read[1] < 1.2 * read[0]


@pytest.mark.parametrize(
    ("where", "rows"), [("v < 100", 99_108), ("id >= 900000 and v % 2 = 0", 50_050)]
)
def test_a_filter_of_a_file_is_estimated_from_a_sample(sorted_ids, where, rows):
    plan = sluice.connect("cpu").explain(f"select count(*) from '{sorted_ids}' where {where}")
    estimate = int(re.search(r"Filter .*about (\d+) rows", plan["plan"])[1])
    assert estimate == pytest.approx(rows, rel=0.3)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak in Linux's units")
@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
def test_memory_does_not_grow_with_the_files(large, program, name):
    # A child's peak starts at its parent's size, so a small parent comes between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak_kib(copies):
        source = f"read_{name[2:]}({[str(large[0] / name)] * copies})"
        query = f"select word, sum(id), sum(n) from {source} group by 1"
        command = [sys.executable, "-S", "-c", measure, program, "query", "--threads", "2", query]
        return int(subprocess.check_output(command).split()[-1])

    # The eight more copies are 70 MB as codes.
    assert peak_kib(10) < peak_kib(2) + 20_000


@pytest.fixture(scope="module")
def ordered():
    """Columns that rise, so that each row group has a range of its own."""
    rows = np.arange(12 * GROUP_ROWS)
    steps = rows - len(rows) // 2
    holes = (rows // GROUP_ROWS == 3) | ((rows // GROUP_ROWS % 2 == 0) & (rows % 9 == 0))
    reals = np.where(rows % 130 == 0, np.nan, steps / 4)
    reals[steps == 0] = -0.0
    arrays = {
        "i": pa.array(steps.astype("int16")),
        "u": pa.array((steps + 2**31).astype("uint32")),
        "big": pa.array([2**63 + int(step) for step in steps], pa.uint64()),
        "x": pa.array(reals),
        "f": pa.array(reals.astype("float32")),
        "d": pa.array([Decimal(int(step)) / 4 for step in steps], pa.decimal128(7, 2)),
        "day": pa.array(steps.astype("int32")).cast(pa.date32()),
        "ms": pa.array(steps * 43_200_000).cast(pa.timestamp("ms")),
        "ns": pa.array(steps * 43_200 * 10**9).cast(pa.timestamp("ns")),
        "s": pa.array([f"{chr(100 + row // 3)}{'z' * (row % 3) * 200}" for row in rows.tolist()]),
        "b": pa.array(steps > 70),
    }
    picks = pa.array(rows, mask=holes)
    return pa.table({"id": rows} | {name: array.take(picks) for name, array in arrays.items()})


def literal(rng, column):
    # At or beside the edge of a row group.
    step = rng.randrange(-7, 8) * GROUP_ROWS + rng.choice([-2, -1, 0, 1])
    day = np.datetime64(0, "D")
    moment = f"timestamp '{day + np.timedelta64(12 * step, 'h')}:00:00'"
    text = chr(100 + max(step + 300, 0) // 3) + "z" * rng.choice([0, 200, 300, 400])
    return rng.choice(
        {
            "i": [step, step + 0.5, f"{step}::double", step * 1000],
            "u": [2**31 + step],
            "big": [2**63 + step],
            "x": [step / 4, "'nan'::double", 0],
            "f": [f"{step / 4}::double", f"{step / 4}::float", "'inf'::float"],
            "d": [step / 4, step // 4, f"{step / 4}1"],
            "day": [f"date '{day + np.timedelta64(step, 'D')}'", moment],
            "ms": [moment, f"date '{day + np.timedelta64(step // 2, 'D')}'"],
            "ns": [moment],
            "s": [f"'{text}'"],
            "b": ["true", "false"],
        }[column]
    )


def condition(rng, columns, depth=0):
    column = rng.choice(columns)
    one, other = literal(rng, column), literal(rng, column)
    operator = rng.choice(["=", "<>", "<", "<=", ">", ">="])
    forms = [f"{column} {operator} {one}"] * 4 + [
        f"{one} {operator} {column}",
        f"{column} {rng.choice(['', 'not'])} between {one} and {other}",
        f"{column} {rng.choice(['', 'not'])} in ({one}, {other}{rng.choice(['', ', null'])})",
        rng.choice([f"{column} is null", f"{column} is not null", "b"]),
    ]
    if depth == 2 or rng.random() < 0.5:
        return rng.choice(forms)
    left, right = (condition(rng, columns, depth + 1) for _ in range(2))
    return f"{rng.choice(['', 'not'])} (({left}) {rng.choice(['and', 'or'])} ({right}))"


def write_ordered(table, path, writer):
    if writer == "polars":
        pytest.importorskip("polars").from_arrow(table).write_parquet(
            path, row_group_size=GROUP_ROWS
        )
    elif writer == "duckdb":
        # Its row groups cannot be this small, so each is a file.
        for first in range(0, len(table), GROUP_ROWS):
            part = path.with_name(f"t{first:04}.parquet")
            duckdb.from_arrow(table.slice(first, GROUP_ROWS)).write_parquet(str(part))
    else:
        pq.write_table(table, path, row_group_size=GROUP_ROWS, write_statistics=writer == "pyarrow")
    return path.with_name("t*.parquet")


@pytest.mark.parametrize("writer", ["pyarrow", "polars", "duckdb", "no statistics"])
def test_skipping_loses_no_row(ordered, tmp_path, writer):
    path = write_ordered(ordered, tmp_path / "t.parquet", writer)
    oracle = oracle_of(ordered)
    rng = random.Random(4)
    for _ in range(300):
        where = condition(rng, ordered.column_names[1:])
        found = first_scan(f"select id from '{path}' where {where}", threads=1)
        assert rows_of(found) == oracle.sql(f"select id from t where {where}").fetchall(), where


@pytest.mark.parametrize(
    ("where", "groups"),
    [
        ("i between 0 and 49", 1),
        ("i > 1000", 0),
        ("u >= 2147483648", 6),
        ("big < 9223372036854775808", 5),
        ("x < -70", 1),
        ("x > 1000", 11),  # Any of them may hold NaN.
        ("d in (-74, 70.25)", 2),
        ("day >= timestamp '1970-01-01 00:00:01'", 6),
        ("ms < date '1970-01-01' and id >= 250", 1),
        ("s < 'e' or s is null", 7),
        ("not b", 7),
    ],
)
def test_explain_counts_skipped_rows(ordered, tmp_path, command, where, groups):
    write_ordered(ordered, tmp_path / "t.parquet", "pyarrow")
    query = f"explain analyze select count(*) from 't.parquet' where {where}"
    report = json.loads(command("query", "--format", "json", query).stdout)
    assert report["rows"] == len(ordered)
    assert report["rows_read"] <= groups * GROUP_ROWS
    assert f"rule out {len(ordered) - groups * GROUP_ROWS} rows" in " ".join(report["reasons"])
    [(live,)] = oracle_of(ordered).sql(f"select count(*) from t where {where}").fetchall()
    assert report["actual_density"] == live / len(ordered)


@pytest.mark.parametrize(
    "where", ["i::tinyint = 5", "i > 1000 or ln(i) > 99", "not (i < 1000 and ln(i) < 99)"]
)
def test_skipping_hides_no_failure(ordered, tmp_path, where):
    path = write_ordered(ordered, tmp_path / "t.parquet", "pyarrow")
    with pytest.raises(sluice.DataError):
        first_scan(f"select count(*) from '{path}' where {where}")
