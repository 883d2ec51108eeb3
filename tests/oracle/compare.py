"""Comparisons of Sluice's results with the oracle's."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def _comparable(column, signed_zeros):
    """Floats become their bits, with one pattern for every NaN."""
    if not pa.types.is_floating(column.type):
        return column
    values = pc.fill_null(column, 0).to_numpy().astype(np.float64)
    values = np.where(np.isnan(values), np.nan, values if signed_zeros else values + 0.0)
    return pa.array(values.view(np.int64), mask=column.is_null().to_numpy())


def _arrange(table, ordered, signed_zeros):
    """The table's comparable form, and the row that each of its rows came from."""
    names = [str(index) for index in range(table.num_columns)]
    plain = pa.table([_comparable(column, signed_zeros) for column in table.columns], names)
    if ordered:
        return plain, np.arange(table.num_rows)
    rows = pc.sort_indices(plain, [(name, "ascending") for name in names])
    return plain.take(rows), rows.to_numpy()


def _row(table, index):
    return [str(column.slice(index, 1).cast(pa.string())[0]) for column in table.columns]


def _with_durations(table):
    """DuckDB exports an INTERVAL as months, days and nanoseconds."""
    for index, field in enumerate(table.schema):
        if field.type != pa.month_day_nano_interval():
            continue
        spans = table.column(index).to_pylist()
        assert not any(span and span.months for span in spans)
        micros = [span and span.days * 86_400_000_000 + span.nanoseconds // 1000 for span in spans]
        table = table.set_column(index, field.name, pa.array(micros, pa.duration("us")))
    return table


def assert_same_rows(actual, expected, *, ordered=True, signed_zeros=True):
    expected = _with_durations(expected)
    assert actual.schema.types == expected.schema.types
    assert actual.num_rows == expected.num_rows
    ours, our_rows = _arrange(actual, ordered, signed_zeros)
    theirs, their_rows = _arrange(expected, ordered, signed_zeros)
    for name, a, b in zip(actual.column_names, ours.columns, theirs.columns, strict=True):
        if a.equals(b):
            continue
        same = pc.coalesce(pc.equal(a, b), pc.and_(a.is_null(), b.is_null()))
        row = pc.index(same, False).as_py()
        raise AssertionError(
            f"{name} differs in row {row} of {actual.num_rows}:\n"
            f"  Sluice: {_row(actual, our_rows[row])}\n  oracle: {_row(expected, their_rows[row])}"
        )


def assert_same_columns(db, duck, sql):
    """Compares names and SQL types. Arrow alone would not tell HUGEINT from DECIMAL(38,0)."""
    described = db.sql(f"describe {sql}").to_arrow().to_pylist()
    ours = [(row["column_name"], row["column_type"]) for row in described]
    assert ours == [row[:2] for row in duck.execute(f"describe {sql}").fetchall()]


def rows_of(db, sql, params=None):
    columns = db.sql(sql, params).to_arrow().columns
    return list(zip(*(column.to_pylist() for column in columns), strict=True))


def guard_of(error):
    """The guard that a forced back end names when it refuses a query, or None."""
    refusal = re.match(r"\w+ cannot run this query: (\w+) guard: ", str(error))
    return refusal and refusal[1]
