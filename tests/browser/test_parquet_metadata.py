"""Parquet's checksums, and what Arrow's schema adds to a file, in the package's own reader."""

import base64

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from browser.files import assert_loads_as_natively
from browser.test_odd_files import NUMBER_BYTES, NUMBERS, assert_damage_shows
from oracle.compare import rows_of

SCHEMA = base64.b64encode(NUMBERS.schema.serialize())


@pytest.mark.parametrize("dictionary", [False, True])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_a_page_that_fails_its_checksum(db, tmp_path, version, dictionary):
    path = tmp_path / "t.parquet"
    options = {"data_page_version": version, "use_dictionary": dictionary}
    pq.write_table(NUMBERS, path, compression="none", write_page_checksum=True, **options)
    intact = path.read_bytes()
    assert_damage_shows(db, path, intact, intact.index(NUMBER_BYTES[800:816]))


@pytest.mark.parametrize("schema", [b"not base 64!", b"AAAA", SCHEMA[:40]])
def test_a_malformed_arrow_schema_is_ignored(db, tmp_path, schema):
    path = tmp_path / "t.parquet"
    with pq.ParquetWriter(path, NUMBERS.schema, store_schema=False) as writer:
        writer.write_table(NUMBERS)
        writer.add_key_value_metadata({"ARROW:schema": schema})
    db.register("t", path)
    assert rows_of(db, "select sum(n) from t") == [(sum(NUMBERS["n"].to_pylist()),)]


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_byte_booleans_and_infinite_dates_load_as_natively(db, tmp_path, suffix):
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, 2, 0], pa.int8()))
    days = pa.array([2**31 - 1, 0, 1 - 2**31], pa.int32()).cast(pa.date32())
    path, table = tmp_path / f"t.{suffix}", pa.table({"flag": flags, "day": days})
    if suffix == "parquet":
        pq.write_table(table, path)
    else:
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table)
    assert assert_loads_as_natively(db, path) == 2
