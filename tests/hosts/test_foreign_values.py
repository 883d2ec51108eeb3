"""Values that other libraries hold in ways of their own."""

import ctypes
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from hosts import raw_parquet as raw


def rows(db, sql):
    return [tuple(row.values()) for row in db.sql(sql).to_arrow().to_pylist()]


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("dictionary", [False, True])
def test_a_parquet_page_must_match_its_checksum(db, tmp_path, version, dictionary):
    path = tmp_path / "t.parquet"
    values = [0x1122334455667788, *range(1001)]
    options = {"data_page_version": version, "use_dictionary": dictionary, "compression": "none"}
    pq.write_table(
        pa.table({"a": values}), path, write_page_checksum=True, write_statistics=False, **options
    )
    assert rows(db, f"select sum(a) from '{path}'") == [(sum(values),)]
    damaged = tmp_path / "damaged.parquet"
    damaged.write_bytes(path.read_bytes().replace(b"\x88\x77\x66", b"\x89\x77\x66"))
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(damaged, page_checksum_verification=True)
    with pytest.raises(sluice.FileError, match=r'column "a": .*checksum'):
        db.sql(f"select sum(a) from '{damaged}'")


def test_fastparquet_takes_a_categoricals_statistics_from_its_own_order(db, tmp_path):
    path = tmp_path / "t.parquet"
    indices = b"\x02" + b"".join(raw.run(index, 1) for index in range(4))
    pages = raw.dictionary_page(4, raw.ints(2, 9, 1, 5))
    pages += raw.page(4, raw.sized(raw.run(1, 4)) + indices, raw.DICTIONARY)
    statistics = {12: {1: raw.ints(5), 2: raw.ints(2)}}
    raw.write(path, 4, pages, metadata=statistics, writer="fastparquet-python version 2024.11.0")
    assert pq.read_table(path)["v"].to_pylist() == [2, 9, 1, 5]
    assert rows(db, f"from '{path}' where v = 9") == [(9,)]


@pytest.mark.parametrize("schema", ["not a schema", "/////w==", "/////xAAAAD///9/"])
def test_a_malformed_arrow_schema_in_parquet_is_ignored(db, tmp_path, schema):
    table = pa.table({"a": [1, 2]})
    with pq.ParquetWriter(tmp_path / "t.parquet", table.schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"ARROW:schema": schema})
    assert rows(db, f"from '{tmp_path}/t.parquet'") == [(1,), (2,)]


def test_any_byte_but_zero_is_true_in_bool8(db, tmp_path):
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, 2, 0, None, -1], pa.int8()))
    table = pa.table({"b": flags})
    db.register("t", table)
    with pa.ipc.new_file(tmp_path / "t.arrow", table.schema) as writer:
        writer.write_table(table)
    for source in ("t", f"'{tmp_path}/t.arrow'"):
        assert db.sql(f"from {source}").to_arrow()["b"].to_pylist() == flags.to_pylist()
        assert db.sql(f"select b from {source} where b is not null group by b").num_rows == 2


@pytest.mark.parametrize("bitmap", [0b111, 0b101])
def test_a_batch_whose_nulls_were_not_counted(db, bitmap):
    """The stream is PyArrow's, with the count of each batch set to -1 on its way."""
    valid = pa.py_buffer(bytes([bitmap]))
    kind = pa.struct({"a": pa.int64()})
    batch = pa.Array.from_buffers(kind, 3, [valid], children=[pa.array([1, 2, 3])])
    capsule = pa.chunked_array([batch]).__arrow_c_stream__()
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    stream = (ctypes.c_void_p * 2).from_address(pointer_of(capsule, b"arrow_array_stream"))
    next_type = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    counted = next_type(stream[1])

    @next_type
    def uncounted(source, out):
        code = counted(source, out)
        array = (ctypes.c_int64 * 6).from_address(out)
        if array[0] == len(batch) and array[5]:
            array[1] = -1
            ctypes.c_void_p.from_address(array[5]).value = valid.address
        return code

    stream[1] = ctypes.cast(uncounted, ctypes.c_void_p)
    source = type("Source", (), {"__arrow_c_stream__": lambda _: capsule})()
    if bitmap == 0b111:
        db.register("t", source)
        assert rows(db, "from t") == [(1,), (2,), (3,)]
    else:
        with pytest.raises(sluice.UnsupportedError, match="whole rows"):
            db.register("t", source)


def test_old_row_numbers_are_no_column(db):
    frame = pd.DataFrame({"a": [1, 1, 2, 1]}).query("a == 1")
    db.register("t", frame)
    assert rows(db, "select distinct * from t") == [(1,)]


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.RangeIndex(2, name="n"), {"n": [0, 1]}),
        (pd.Index(["x", "y"]), {"__index_level_0__": ["x", "y"]}),
        (pd.Index([5, 7], name="a"), {"__index_level_0__": [5, 7]}),
        (pd.MultiIndex.from_arrays([["x", "y"], [4, 2]], names=["k", None]), {"k": ["x", "y"]}),
    ],
)
def test_any_other_index_is_a_column(db, index, columns):
    db.register("t", pd.DataFrame({"a": [1, 2]}, index))
    assert db.sql("from t").to_arrow().to_pydict() == {"a": [1, 2], **columns}


def test_a_date_before_a_datetime_keeps_the_time(db):
    values = pd.Series([date(2024, 1, 1), datetime(2024, 1, 2, 3, 4), float("nan")], dtype=object)
    for data in (pd.DataFrame({"t": values}), {"t": values}):
        db.register("t", data)
        assert rows(db, "from t") == [(datetime(2024, 1, 1),), (values[1],), (None,)]


@pytest.mark.parametrize(
    "values",
    [
        [1, "x"],
        [2**70],
        [1j],
        [date(2024, 1, 1), 5],
        [datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)],
    ],
)
def test_a_pandas_column_that_has_no_type_is_named(db, values):
    with pytest.raises(sluice.DataError, match='column "odd"'):
        db.register("t", pd.DataFrame({"a": 1, "odd": pd.Series(values, dtype=object)}))


def test_periods_are_never_numbers(db, tmp_path):
    frame = pd.DataFrame({"a": [1], "p": pd.period_range("2024-01", periods=1, freq="M")})
    db.register("t", frame)
    db.register("categories", frame.astype({"p": "category"}))
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_feather(tmp_path / "t.arrow")
    for source in ("t", "categories", f"'{tmp_path}/t.parquet'", f"'{tmp_path}/t.arrow'"):
        assert rows(db, f"select a from {source}") == [(1,)]
        with pytest.raises(sluice.UnsupportedError, match="to_timestamp"):
            db.sql(f"select p from {source}")
    db.register("t", frame.assign(p=frame.p.dt.to_timestamp()))
    assert rows(db, "select p from t") == [(datetime(2024, 1, 1),)]


def test_categories_of_dates_and_times_keep_the_times(db):
    moments = [date(2020, 1, 1), datetime(2020, 1, 2, 3, 4)]
    db.register("t", pd.DataFrame({"a": pd.Categorical(moments)}))
    assert rows(db, "select max(a) from t") == [(moments[1],)]


def test_an_ordered_categorical_keeps_its_order(db):
    levels = ["low", "mid", "high"]
    frame = pd.DataFrame({"a": pd.Categorical([*levels[::-1], None], levels, ordered=True)})
    db.register("t", frame)
    for source in "t", "frame":
        assert db.sql(f"from {source} order by a").fetchall() == [*zip([*levels, None])]
    db.append("t", frame)
    assert rows(db, "select max(a) from t") == [("high",)]
