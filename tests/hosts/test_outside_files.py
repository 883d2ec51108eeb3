"""Files from apache/parquet-testing, csv-spectrum and DuckDB, which other programs wrote."""

import csv
import json

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice


def check_parquet_file(db, path):
    expected = pq.ParquetFile(path, arrow_extensions_enabled=False).read()
    db.register("t", path)
    assert db.sql("select count(*) from t").to_arrow()[0][0].as_py() == expected.num_rows
    for field, column in zip(expected.schema, expected.columns, strict=True):
        query = f'select "{field.name}" from t'
        found = db.sql(query).to_arrow()[0]
        wanted = column.cast(found.type)
        # Python has no value for some of these structs' timestamps.
        if pa.types.is_struct(found.type) and found.equals(wanted):
            continue
        # Comparing text makes NaN equal to itself, and -0.0 differ from 0.0.
        assert repr(found.to_pylist()) == repr(wanted.to_pylist()), query


def test_parquet_files_agree_with_pyarrow(db, outside_data, subtests):
    paths = sorted((outside_data / "parquet").glob("*.parquet"))
    assert paths
    for path in paths:
        if path.stem != "int96_from_spark":
            with subtests.test(path.name):
                check_parquet_file(db, path)


def test_int96_beyond_nanoseconds_does_not_wrap(db, outside_data):
    db.register("t", outside_data / "parquet" / "int96_from_spark.parquet")
    micros = db.sql("select * from t").to_arrow()[0].cast(pa.int64()).to_pylist()
    assert micros == [
        1704141296123456,
        1704070800000000,
        253402225200000000,
        1735599600000000,
        None,
        9089380393200000000,
    ]


def test_csv_spectrum(db, outside_data, subtests):
    paths = sorted((outside_data / "csv" / "spectrum").glob("*.csv"))
    assert paths
    for path in paths:
        with subtests.test(path.name):
            found = db.sql(f"select * from read_csv('{path}', all_varchar = true)").to_arrow()
            assert found.to_pylist() == json.loads(path.with_suffix(".json").read_bytes())
            assert db.sql(f"from '{path.with_suffix('.json')}'").to_arrow().num_rows == len(found)


# The option that Sluice must ask for, and the options with which it then reads the file.
NEEDED = {
    "17738_rn": ("skip", "skip = 7, header = false"),
    "auto_multiple_skip_row": ("skip = 2", "skip = 2"),
    "comments_simple": ("comment", "comment = '#'"),
    "encodings_latin1": ("encoding", "encoding = 'latin-1'"),
    "page_namespacepage_title_sample": ("quote = ''", "quote = ''"),
    "unescaped_quotes_stops": ("quote = ''", "quote = ''"),
}
# What DuckDB must be told, to read what Sluice finds by itself.
TOLD = {
    "17705": "timestampformat = '%Y/%m/%d %I:%M:%S %p'",
    "encodings_utf16": "encoding = 'utf-16'",
}
# DuckDB refuses these or misreads them, so Python's reader is their oracle.
SLOPPY = {"14512_og", "all_quotes"}


def test_duckdbs_csv_files(db, outside_data, subtests):
    paths = sorted((outside_data / "csv" / "duckdb").glob("*.csv"))
    assert paths
    for path in paths:
        with subtests.test(path.name):
            check_csv_file(db, path)


def check_csv_file(db, path):
    asked, options = NEEDED.get(path.stem, (None, "sample_size = -1"))
    if asked:
        with pytest.raises(sluice.FileError, match=rf"line \d+: .*{asked}"):
            db.sql(f"from '{path}'")
    if path.stem in SLOPPY:
        found = db.sql(f"from read_csv('{path}', all_varchar = true)").to_arrow().to_pylist()
        with path.open(newline="") as file:
            rows = csv.DictReader(file, skipinitialspace=True)
            assert list(map(trimmed, found)) == list(map(trimmed, rows))
        return
    found = db.sql(f"from read_csv('{path}', {options})").to_arrow()
    theirs = duckdb.sql(f"from read_csv('{path}', {TOLD.get(path.stem, options)})")
    for ours, expected in zip(found.columns, theirs.to_arrow_table().columns, strict=False):
        assert len(ours) == len(expected)
        if pa.types.is_string(ours.type) and not pa.types.is_string(expected.type):
            continue  # Times of day, Y and N, and times of which only some have a zone.
        values = expected.to_pylist()
        if pa.types.is_string(expected.type) and pa.types.is_floating(ours.type):
            values = [text and float(without_local_marks(text)) for text in values]
        assert [value or None for value in ours.to_pylist()] == [value or None for value in values]


def trimmed(row):
    return [(text or "").strip() for text in row.values()]


def without_local_marks(text):
    return text.replace(",", "" if "." in text else ".")
