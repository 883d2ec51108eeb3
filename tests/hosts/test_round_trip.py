"""What COPY writes to CSV or JSON reads back with no value changed or lost."""

import csv
import json
import math
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

# Each list is drawn from alone, so that a whole column can pass for something else.
TEXTS = [
    ["-", "5", "NA"],
    ["5", "7", "1.50", "1e3", " 8"],
    ["1,000", "25,050", "1.234", "3,10"],
    ["true", "FALSE"],
    ["NULL", "NA", "\\N", ""],
    ["NaN", "Infinity"],
    ["2024-01-31", "2024-01-31T10:00:00"],
    ["Jan 1 2000", "01/02/2024", "10/22/12"],
    ["Total", "Total sales", "name", "# note", "sep=;", "Sales for March"],
    ["a;b", "a|b", "a\tb", 'say "no"', "two\nlines", "\r", " ", "\0", "\ufeffx", "é"],
]
NAMES = ["name", "a", "b c", "2023", "2024", "1", "x,y", " padded", "# n", "NA", "Total", "sep=;"]
START = datetime(2020, 1, 1)
KINDS = [
    (pa.bool_(), lambda rng: rng.random() < 0.5),
    (pa.int64(), lambda rng: rng.choice([0, 1, 2, 2023, 2024, -(2**63), 2**63 - 1])),
    (pa.uint64(), lambda rng: rng.choice([1, 2**64 - 1])),
    (pa.float64(), lambda rng: rng.choice([1.234, 0.1 + 0.2, 5e-324, 1e300, 2.0, rng.random()])),
    (pa.float64(), lambda rng: rng.choice([1.5, math.nan, -math.inf])),
    (pa.decimal128(5, 3), lambda rng: Decimal(rng.randint(-99999, 99999)).scaleb(-3)),
    (pa.decimal128(18, 2), lambda rng: Decimal(rng.randrange(10 ** rng.randint(1, 18))).scaleb(-2)),
    (pa.decimal128(38, 20), lambda rng: Decimal(f"{rng.randrange(10 ** rng.randint(1, 38))}e-20")),
    (pa.date32(), lambda rng: date(rng.choice([1, 1999, 9999]), 1, rng.randint(1, 28))),
    (pa.timestamp("us"), lambda rng: START + timedelta(microseconds=rng.randrange(10**14))),
    (pa.timestamp("ns"), lambda rng: rng.randrange(10**18)),
    (pa.timestamp("us", "UTC"), lambda rng: START.replace(tzinfo=UTC) + timedelta(rng.random())),
]


def draw_table(rng):
    rows = rng.choice([1, 2, 3, 5, 20, 700])
    gaps = {row for row in range(rows) if rng.random() < 0.05}
    columns = {}
    for name in rng.sample(NAMES[: rng.choice([5, len(NAMES)])], rng.randint(1, 4)):
        texts = rng.choice(TEXTS)
        kind, draw = rng.choice(
            [(pa.string(), lambda rng, own=texts: rng.choice(own)), rng.choice(KINDS)]
        )
        share = rng.choice([0, 0, 0.3, 1])
        values = [None if row in gaps or rng.random() < share else draw(rng) for row in range(rows)]
        columns[name] = pa.array(values, kind)
    return pa.table(columns)


def comparable(column):
    """A reader cannot know a number's width, but text must come back as text."""
    if pa.types.is_timestamp(column.type) and column.type.tz is None:
        column = column.cast(pa.timestamp("ns")).cast(pa.int64())
    return [str(value) if value != value else value for value in column.to_pylist()]


def assert_same(read, written):
    for found, given in zip(comparable(read), comparable(written), strict=True):
        if isinstance(given, Decimal) and isinstance(found, float):
            found = round(Decimal(found), -given.as_tuple().exponent)
        elif isinstance(found, str) and not pa.types.is_string(written.type):
            # Integers past BIGINT stay text, as does a column of nothing but "NaN" in JSON.
            found = int(found) if found.isdigit() else comparable(pa.array([float(found)]))[0]
        assert found == given


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_every_value_reads_back(db, tmp_path, suffix, pytestconfig):
    first = pytestconfig.option.seed
    for seed in range(first, first + 5 * pytestconfig.option.queries):
        table, path = draw_table(random.Random(seed)), tmp_path / f"{seed}.{suffix}"
        db.register("t", table)
        db.sql(f"copy t to '{path}'")
        print(seed, path.read_bytes()[:300])
        read = db.sql(f"from '{path}'").to_arrow()
        assert read.column_names == table.column_names
        for found, given in zip(read.columns, table.columns, strict=True):
            assert_same(found, given)


def test_other_programs_read_the_same_texts(db, tmp_path):
    db.sql("create table t as from (values ('-', 'Jan 1 2000'), ('5', '1/2/2000')) v(a, b)")
    db.sql(f"copy t to '{tmp_path}/t.csv'; copy t to '{tmp_path}/t.json' (array true)")
    expected = db.sql("from t").to_arrow().to_pylist()
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file)) == expected
    assert json.loads((tmp_path / "t.json").read_text()) == expected


def test_an_ordinary_table_is_written_plainly(db, tmp_path):
    db.sql(f"copy (select 'Oslo' city, '0150' zip, 1.5 n) to '{tmp_path}/t.csv'")
    assert (tmp_path / "t.csv").read_bytes() == b"city,zip,n\nOslo,0150,1.5\n"
