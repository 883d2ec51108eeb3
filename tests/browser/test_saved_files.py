"""The package reads and refuses the same files as the native readers do."""

import pytest

from browser.files import assert_loads_as_natively
from saved.forms import FORMS, records_of


@pytest.mark.parametrize("name", FORMS)
def test_each_form(db, tmp_path, name):
    form = FORMS[name]
    compared = assert_loads_as_natively(db, form.write(records_of("orders"), tmp_path))
    assert compared == (0 if form.options else 5)


def test_a_nested_value(db, tmp_path):
    (tmp_path / "t.json").write_text('[{"a": [1], "n": 1}, {"n": 2, "late": true}]')
    assert assert_loads_as_natively(db, tmp_path / "t.json") == 3
