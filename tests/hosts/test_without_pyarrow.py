"""What works where PyArrow is not installed."""

import subprocess
import sys
import textwrap

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

VALUES = """n % 3 = 0 b, (n % 200 - 100)::tinyint i8, (-n % 999)::smallint i16, -n::int i32, -n i64,
    (n % 256)::utinyint u8, (65535 - n % 9)::usmallint u16, (4294967295 - n)::uinteger u32,
    (18446744073709551615 - n)::ubigint u64, -n::hugeint * 1000000000000000000 i128,
    (n / 3)::float f, n / 7 d, (-n / 8)::decimal(12, 3) cost, repeat('é', (n % 5)::int) s,
    date '1969-12-25' + n::int as day, make_timestamp(n * 999) micros,
    make_timestamp(-n)::timestamp_ns nanos, make_timestamp(n)::timestamptz instant,
    to_seconds(n) span, null as nothing, time '01:02:03' + to_seconds(n) clock,
    encode(n::text) bytes, if(n % 4 = 0, [], range(n % 3) || [null]) items,
    if(n % 5 = 0, null, {'a': n, 'b': [[n::text], null]}) fields,
    map(['k', 'l'], [[n], null]) entries"""


def python(script, folder):
    prelude = "import sys; sys.modules['pyarrow'] = None; import sluice\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(script)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    ("columns", "rows"), [(VALUES, 0), (VALUES, 1), (VALUES, 70_001), ("n, n::text", 2_200_000)]
)
def test_parquet_is_written_as_pyarrow_writes_it(db, tmp_path, columns, rows):
    query = f"select {columns} from (select if(range % 11 = 5, null, range) n from range({rows}))"
    python(f"sluice.sql({f'''copy ({query}) to 'plain.parquet' '''!r})", tmp_path)
    db.sql(f"copy ({query}) to '{tmp_path}/usual.parquet'")
    assert pq.read_metadata(tmp_path / "plain.parquet").created_by.startswith("Sluice")
    for read in (
        pq.read_table,
        lambda path: duckdb.read_parquet(str(path)).to_arrow_table(),
        lambda path: db.read_parquet(path).to_arrow_table(),
    ):
        assert read(tmp_path / "plain.parquet").equals(read(tmp_path / "usual.parquet"))


def test_parquet_is_read_in_every_codec(tmp_path):
    for codec in "snappy", "zstd", "gzip", "brotli", "lz4":
        pq.write_table(pa.table({"n": range(1000)}), tmp_path / f"{codec}.pq", compression=codec)
    script = """print(sluice.sql("select sum(n), max(n) / 2 from '*.pq'").fetchall())"""
    assert python(script, tmp_path) == ["[(2497500, 499.5)]"]


def test_polars_goes_in_and_out(tmp_path):
    script = """
        import polars
        frame = polars.DataFrame({"s": ["a", "b", "a"]})
        print(sluice.sql("select s, count(*) from frame group by s order by s").pl().rows())
    """
    assert python(script, tmp_path) == ["[('a', 2), ('b', 1)]"]


def test_arrow_files_say_what_they_need(db, tmp_path):
    db.sql(f"copy (select 1) to '{tmp_path}/t.arrow'")
    script = """
        for query in "from 't.arrow'", "copy (select 1) to 'u.arrow'":
            try:
                sluice.sql(query)
            except sluice.UnsupportedError as error:
                print("pip install pyarrow" in str(error))
    """
    assert python(script, tmp_path) == ["True", "True"]
    assert [path.name for path in tmp_path.iterdir()] == ["t.arrow"]
