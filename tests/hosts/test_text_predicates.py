"""A first scan keeps only the texts that it needs, and still gives every answer."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import sluice

ROWS = 60_000
FILES = ["plain.parquet", "dictionary.parquet", "t.csv", "*.parquet"]
FILTERS = [
    "s like '%77%'",
    "s not like '%77%'",
    "s ilike 'É1%' and length(s) > 5 and id % 2 = 0",
    "regexp_matches(s, '123[0-4]$')",
    "s is null or s like '%777'",
    "s is not null",
    "s like '%none%'",
    "nullif(s, 'é5') < 'é6'",
    "s like '%7%' and s > other",
    "s like '%77%' or id < 9",
    "s like '%77%' and other like '%3'",
    "substring(s, 2)::smallint > 5 and length(s) < 6",
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predicates")
    rng = np.random.default_rng(5)
    texts = pa.array([f"é{n}" for n in range(50_000)])

    def drawn():
        return texts.take(pa.array(rng.integers(0, len(texts), ROWS), mask=rng.random(ROWS) < 0.1))

    table = pa.table({"id": np.arange(ROWS), "s": drawn(), "other": drawn()})
    pq.write_table(table, folder / FILES[0], row_group_size=25_000, use_dictionary=False)
    pq.write_table(table, folder / FILES[1], row_group_size=25_000)
    pyarrow.csv.write_csv(table, folder / FILES[2], pyarrow.csv.WriteOptions(quoting_style="none"))
    return folder


def first_scan(query):
    table = sluice.connect("cpu", threads=2).sql(query).to_arrow()
    return [tuple(row.values()) for row in table.to_pylist()]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("where", FILTERS)
def test_a_filter_of_text_agrees_with_duckdb(files, name, where):
    # DuckDB might cast before it has tested the length.
    safe_where = where.replace("substring(s, 2)::smallint", "substring(s, 2)::int")
    for query in (
        "select count(*), sum(id) from '{}' where {}",
        "select count(distinct s), min(s), count(*) filter (s like '%1') from '{}' where {}",
        "select id from '{}' where {} order by s desc, id limit 7",
        "select id, s from '{}' where {} limit 7",
    ):
        expected = duckdb.sql(query.format(files / name, safe_where)).fetchall()
        assert first_scan(query.format(files / name, where)) == expected, query


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "query",
    [
        "select max(length(s)), sum(length(s)), count(*) from t",
        "select length(s), count(*), sum(id) from t group by 1",
        "select sum(length(s)), min(s) from t",
        "select sum(length(s)), count(s) from t",
        "select sum(length(s) * id), avg(length(other)) from t where s like '%7%'",
        "select sum(length(s)) from t where s like '%7%' or id < 99",
        "select sum(length(s)) from t where length(s) > length(other)",
        "select sum(length(s)), count(*) filter (s like '%1') from t",
        "select sum(id) filter (s like '%1') from t where other like '%2%'",
        "select sum(nullif(length(s), 5)), count(nullif(length(s), 5)) from t",
        "select sum(coalesce(length(s), 7)) from t",
        "select sum(length(s) - 5), sum(length(other) * 300) from t",
        "select sum(substring(s, 2)::int) from t",
        "select sum(substring(s, 2)::tinyint) from t where length(s) < 4",
        "select sum(case when id % 2 = 0 then length(s) else length(s || other) end) from t",
        "select median(length(s)), count(distinct length(s)), stddev(length(s)) > 0 from t",
        "select arg_max(s, length(s) * 100000 + id) from t",
        "select length(s), count(*) from t group by rollup (1)",
        "select n, count(*) from (select length(s) n from t) group by n having n > 3",
    ],
)
def test_a_measure_of_text_agrees_with_duckdb(files, name, query):
    query = query.replace("from t", f"from '{files / name}'") + " order by all"
    assert first_scan(query) == duckdb.sql(query).fetchall()


@pytest.mark.parametrize("bad", [b"\xff", b"\xc3"])
def test_measured_text_of_a_frame_must_be_utf8(bad):
    values = [b"text %d" % n for n in range(ROWS)]
    frame = pa.table({"s": pa.array(values).view(pa.string())})
    query = "select sum(length(s)) from frame"
    assert sluice.connect().sql(query).fetchall() == duckdb.sql(query).fetchall()
    # Together the two would be one character.
    values[-5:-3] = bad, b"\xa9"
    frame = pa.table({"s": pa.array(values).view(pa.string())})  # noqa: F841
    with pytest.raises(sluice.DataError, match="not valid UTF-8"):
        sluice.connect().sql(query)


@pytest.mark.parametrize("name", FILES)
def test_a_failure_names_the_text_of_its_own_row(files, name):
    query = "select count(*) from {} where substring(s, 2)::smallint > 5 and id > 40000"
    stored = sluice.connect("cpu")
    stored.register("t", files / name)
    with pytest.raises(sluice.DataError) as expected:
        stored.sql(query.format("t"))
    with pytest.raises(sluice.DataError) as found:
        first_scan(query.format(f"'{files / name}'"))
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize("use_dictionary", [False, True])
def test_text_that_the_filter_drops_must_still_be_utf8(tmp_path, use_dictionary):
    values = [b"text %d" % n for n in range(ROWS)]
    values[-5] = b"\xff\xfe"
    path = tmp_path / "bad.parquet"
    column = pa.array(values).view(pa.string())
    pq.write_table(pa.table({"s": column}), path, use_dictionary=use_dictionary)
    with pytest.raises(sluice.DataError, match="not valid UTF-8"):
        first_scan(f"select count(*) from '{path}' where s like '%77%'")


def test_later_scans_see_every_text(files):
    db = sluice.connect("cpu", threads=2)
    for where in FILTERS[:3]:
        query = f"select count(*) as n from '{files / FILES[0]}' where {where}"
        assert db.sql(query).to_arrow()["n"][0].as_py() == duckdb.sql(query).fetchone()[0]
