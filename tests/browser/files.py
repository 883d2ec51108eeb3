"""The native readers as the oracle of the package's."""

import pytest

import sluice
from oracle.compare import assert_same_rows, rows_of


def assert_loads_as_natively(db, path):
    """The same names, types and values, and the same columns refused. Returns how many are not."""
    native = sluice.connect("cpu", threads=1)
    try:
        native.register("t", path)
        expected_columns = rows_of(native, "describe t")
    except sluice.Error as error:
        with pytest.raises(type(error)):
            db.register("t", path)
        return 0
    loaded = db.register("t", path)
    assert rows_of(db, "describe t") == expected_columns
    assert rows_of(native, "select count(*) from t") == [(loaded["rows"],)]
    supported = []
    for column in loaded["columns"]:
        quoted = '"{}"'.format(column["name"].replace('"', '""'))
        if column["supported"]:
            supported.append(quoted)
            continue
        for connection in (native, db):
            with pytest.raises(sluice.UnsupportedError):
                connection.sql(f"select {quoted} from t")
    if supported:
        query = f"select {', '.join(supported)} from t"
        assert_same_rows(db.sql(query).to_arrow(), native.sql(query).to_arrow())
    return len(supported)
