"""Files that are old, stale or damaged, loaded by the package and by the native readers."""

import base64
import random
import struct
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from browser.files import assert_loads_as_natively
from hosts import raw_parquet as raw
from hosts.test_parquet_writers import ODD_FILES

RNG = random.Random(1)
# They do not compress, so every codec stores them as they are.
NUMBERS = pa.table({"n": [RNG.getrandbits(62) for _ in range(200)]})
NUMBER_BYTES = NUMBERS["n"].to_numpy().tobytes()


def packed_by(program, data, *flags):
    command = [Path(sys.executable).with_name(program), "-c", *flags]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def assert_damage_shows(db, path, intact, at):
    path.write_bytes(intact)
    assert assert_loads_as_natively(db, path) > 0
    damaged = bytearray(intact)
    damaged[at] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(sluice.FileError, match="damaged"):
        db.register("t", path)


@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_parquet_file(db, tmp_path, name):
    path, (rows, pages, options) = tmp_path / "t.parquet", ODD_FILES[name]
    raw.write(path, rows, pages, **options)
    assert assert_loads_as_natively(db, path) == 1


def test_an_arrow_schema_that_names_a_dropped_column(db, tmp_path):
    path = tmp_path / "t.parquet"
    stale = pa.schema({"wait": pa.duration("ms"), "n": pa.int64()}).serialize()
    with pq.ParquetWriter(path, NUMBERS.schema, store_schema=False) as writer:
        writer.write_table(NUMBERS)
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(stale)})
    assert assert_loads_as_natively(db, path) == 1


def test_an_arrow_stream_without_marks(db, tmp_path):
    path, options = tmp_path / "t.arrows", pa.ipc.IpcWriteOptions(use_legacy_format=True)
    with pa.ipc.new_stream(path, NUMBERS.schema, options=options) as writer:
        writer.write_table(NUMBERS)
    assert assert_loads_as_natively(db, path) == 1


def test_a_damaged_frame_of_zstandard(db, tmp_path):
    many = "".join(f"{row},{'x' * (row % 9)}\n" for row in range(200_000)).encode()
    skipped = b"\x5e\x2a\x4d\x18\1\0\0\0?"
    parts = [b"id,amount\n", many, b"\n" * 300_000, b"1,4817\n"]
    intact = skipped.join(packed_by("zstd", part) for part in parts)
    path = tmp_path / "t.csv.zst"
    assert_damage_shows(db, path, intact, intact.rindex(b"4817"))
    path.write_bytes(intact[:-4])
    assert assert_loads_as_natively(db, path) == 0


def test_a_damaged_page_of_gzip(db, tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(NUMBERS, path, compression="gzip", use_dictionary=False)
    intact = path.read_bytes()
    assert_damage_shows(db, path, intact, intact.index(NUMBER_BYTES[800:808]))


@pytest.mark.parametrize("flags", [[], ["--no-frame-crc", "-BX"]])
def test_a_damaged_frame_of_lz4(db, tmp_path, flags):
    """Arrow writes no checksum, so a frame with one takes the place of its frame and padding."""
    path, options = tmp_path / "t.arrows", pa.ipc.IpcWriteOptions(compression="lz4")
    values = NUMBER_BYTES + b"abc"
    table = pa.table({"n": pa.array(values, pa.uint8())})
    with pa.ipc.new_stream(path, table.schema, options=options) as writer:
        writer.write_table(table)
    plain, checked = pa.compress(values, "lz4", asbytes=True), packed_by("lz4", values, *flags)
    old_length, new_length = (struct.pack("<q", 8 + len(frame)) for frame in (plain, checked))
    intact = path.read_bytes().replace(plain + bytes(4), checked).replace(old_length, new_length)
    assert_damage_shows(db, path, intact, intact.index(values))
