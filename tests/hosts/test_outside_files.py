"""Files from apache/parquet-testing and csv-spectrum, which other programs wrote."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice


def is_supported(arrow_type):
    if pa.types.is_timestamp(arrow_type):
        return arrow_type.tz is None
    if pa.types.is_decimal(arrow_type):
        return arrow_type.precision <= 38
    kinds = ("boolean", "integer", "floating", "date", "string", "large_string", "null")
    return any(getattr(pa.types, f"is_{kind}")(arrow_type) for kind in kinds)


def check_parquet_file(db, path):
    expected = pq.ParquetFile(path, arrow_extensions_enabled=False).read()
    db.register("t", path)
    assert db.sql("select count(*) from t").to_arrow()[0][0].as_py() == expected.num_rows
    for field, column in zip(expected.schema, expected.columns, strict=True):
        query = f'select "{field.name}" from t'
        if is_supported(field.type):
            found = db.sql(query).to_arrow()[0]
            # Comparing text makes NaN equal to itself, and -0.0 differ from 0.0.
            assert repr(found.to_pylist()) == repr(column.cast(found.type).to_pylist()), query
        else:
            with pytest.raises(sluice.UnsupportedError, match=field.name):
                db.sql(query)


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
