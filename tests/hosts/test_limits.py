"""Each limit, at it and past it, in a process whose memory and time are capped."""

import resource
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice

MOST_COLUMNS = 20_000
MOST_FIELD_BYTES = 128 << 20
MOST_SQL_BYTES = 16 << 20


@pytest.fixture
def capped(program, tmp_path):
    """Runs a script, and gives its output or else its error."""

    def run(sql, *options, megabytes=1500):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 10**6,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

        finished = subprocess.run(
            [program, "shell", "--backend=cpu", "--threads=2", "--format=csv", *options],
            input=sql,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            preexec_fn=cap,
            check=False,
        )
        assert finished.returncode == (1 if finished.stderr else 0)
        return (finished.stderr[:300] + finished.stdout).rstrip()

    return run


def test_the_length_of_sql(capped):
    def sql(size):
        return "select length('" + "x" * (size - 20) + "') n"

    assert capped(sql(MOST_SQL_BYTES)) == f"n\n{MOST_SQL_BYTES - 20}"
    assert "limit of 16 MiB" in capped(sql(MOST_SQL_BYTES + 100))


def test_a_long_in_list(capped):
    assert capped(f"select 99999 in {tuple(range(100_000))} b") == "b\ntrue"


@pytest.mark.parametrize(
    ("start", "item", "end"),
    [("select 1 in (0", ",123456", ")"), ("values (0)", ",(1234)", "")],
)
def test_the_memory_limit_covers_the_sql(capped, start, item, end):
    sql = start + item * 1_000_000 + end
    assert "memory limit of 100 MB" in capped(sql, "--memory-limit=100MB", megabytes=150)


def test_the_memory_limit_covers_what_the_sql_grows_into(capped):
    terms = ", ".join(f"v + {n}" for n in range(5000))
    sql = f"create view t as select greatest({terms}) from (values (1)) s(v); "
    sql += " union all ".join(["from t"] * 1000)
    assert "memory limit of 100 MB" in capped(sql, "--memory-limit=100MB", megabytes=150)


@pytest.mark.parametrize(
    ("before", "after"),
    [("(", ")"), ("abs(", ")"), ("(select ", ")"), ("- ", ""), ("", " * 1"), ("", "::int")],
)
def test_nesting(capped, before, after):
    assert capped(f"select {before * 50}1{after * 50} as n") == "n\n1"
    assert "not supported" in capped(f"select {before * 100_000}1{after * 100_000}")


@pytest.mark.parametrize("name", ["t.csv", "t.json", "t.parquet"])
def test_the_columns_of_a_file(capped, tmp_path, name):
    def count(columns):
        names = [f"c{column}" for column in range(columns)]
        if name == "t.parquet":
            pq.write_table(pa.table({name: [1] for name in names}), tmp_path / name)
        elif name == "t.csv":
            (tmp_path / name).write_text(",".join(names) + "\n" + ",".join("1" * columns))
        else:
            (tmp_path / name).write_text("{" + ",".join(f'"{name}":1' for name in names) + "}")
        return capped(f"select * from '{name}'")

    assert count(MOST_COLUMNS).endswith("\n" + ",".join("1" * MOST_COLUMNS))
    assert "more columns than the limit of 20000" in count(MOST_COLUMNS + 1)


def test_the_columns_of_a_result(capped):
    assert capped("select " + "1," * MOST_COLUMNS).endswith("\n" + ",".join("1" * MOST_COLUMNS))
    assert "more columns than the limit" in capped("select " + "1," * 200_000)


def test_a_row_of_endless_delimiters(capped, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n" + "," * 100_000_000)
    assert "line 3: there are more columns" in capped("from 't.csv'", megabytes=200)


@pytest.mark.parametrize(
    ("name", "layout"), [("t.csv", 'n,s\n1,"%s"\n'), ("t.json", '\n{"s": "%s"}')]
)
def test_the_size_of_a_field(capped, tmp_path, name, layout):
    def length(size):
        (tmp_path / name).write_text(layout % ("x" * size))
        return capped(f"select strlen(s) n from '{name}'")

    assert length(MOST_FIELD_BYTES) == f"n\n{MOST_FIELD_BYTES}"
    assert "line 2: a field is longer than the limit of 128 MiB" in length(MOST_FIELD_BYTES + 1)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A file of 190 MB, and the sum of its column `v`."""
    random = np.random.default_rng(1)
    rows = 12_000_000
    table = pa.table({"k": random.integers(0, 2**62, rows), "v": random.integers(0, 2**62, rows)})
    path = tmp_path_factory.mktemp("large") / "large.parquet"
    pq.write_table(table, path, use_dictionary=False, compression="none")
    return path, sum(table["v"].to_numpy().tolist())


def test_an_aggregate_streams_a_file_that_is_larger_than_the_memory_limit(capped, large):
    path, total = large
    sql = f"select sum(v) s from '{path}' where k >= 0;"
    assert capped(sql * 3, "--memory-limit=64MB", megabytes=128).split() == ["s", str(total)] * 3


def test_the_greatest_text_keeps_no_other(capped, tmp_path):
    texts = [f"{n:0100}" for n in range(1_000_000)]
    pq.write_table(
        pa.table({"s": texts}), tmp_path / "t.parquet", row_group_size=20_000, compression="none"
    )
    assert capped("select max(s) s from 't.parquet'", "--memory-limit=64MB") == f"s\n{texts[-1]}"


@pytest.mark.parametrize(
    "sql",
    [
        "select max(v) from (from @ order by v offset 1)",
        "select max(s) from (select k, sum(v) s from @ group by k)",
        "select count(distinct k::varchar) from @",
        "select count(*) from @ a join @ b using (k)",
    ],
)
def test_what_spills_stays_within_the_memory_limit(capped, large, sql):
    sql = sql.replace("@", f"'{large[0]}'")
    [expected] = sluice.connect("cpu").sql(sql).fetchone()
    assert capped(sql + ";", "--memory-limit=64MB", megabytes=160).endswith(f"\n{expected}")


@pytest.mark.parametrize(
    "sql",
    ["create table t as from @", "select max(r) from (select rank() over (order by v) r from @)"],
)
def test_what_cannot_fit_the_memory_limit_fails_and_frees_its_memory(capped, large, sql):
    path, total = large
    script = f"{sql};\nselect sum(v) s from @;".replace("@", f"'{path}'")
    printed = capped(script, "--memory-limit=64MB", megabytes=160)
    assert "more than the memory limit of 64 MB" in printed
    assert printed.endswith(f"\n{total}")


def test_the_memory_limit_is_each_connections_own(large):
    path, total = large
    limited, free = sluice.connect("cpu", memory_limit=64_000_000), sluice.connect("cpu")
    free.register("t", path)
    with pytest.raises(MemoryError, match="memory limit"):
        limited.register("t", path)
    assert limited.sql(f"select sum(v) from '{path}'").to_arrow()[0][0].as_py() == total


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="reads are not counted here")
def test_a_file_whose_codes_are_narrow_stays_in_memory_under_a_limit(tmp_path):
    """At 8 bytes a value it would take half of the limit, but it needs one."""
    values = np.random.default_rng(1).integers(0, 100, 4_000_000)
    pq.write_table(pa.table({"v": values}), tmp_path / "t.parquet", row_group_size=100_000)
    db = sluice.connect("cpu", threads=2, memory_limit=64_000_000)
    for _ in range(3):
        before = bytes_read()
        total = db.sql(f"select sum(v) from '{tmp_path}/t.parquet'").to_arrow()[0][0].as_py()
        assert total == int(values.sum())
    assert bytes_read() - before < 10_000
