"""The oracle's forms and statements, on each tier of the browser."""

import pytest

from oracle import reference
from oracle import test_sql_forms as forms

test_query = forms.test_query
test_statements = forms.test_statements


@pytest.fixture(scope="module")
def engines(tier, connect):
    db, duck = connect(tier), reference.connect()
    db.sql(forms.TABLE)
    duck.execute(forms.TABLE)
    return db, duck
