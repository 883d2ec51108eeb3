"""Files that other programs wrote, loaded by the package and by the native readers."""

import pytest

from browser.files import assert_loads_as_natively


@pytest.mark.parametrize("pattern", ["parquet/*.parquet", "csv/*/*.csv", "text/*.parquet"])
def test_files_load_as_they_do_natively(db, outside_data, pattern, subtests):
    compared_columns = 0
    for path in sorted(outside_data.glob(pattern)):
        with subtests.test(path.name):
            compared_columns += assert_loads_as_natively(db, path)
    assert compared_columns > 0
