"""The oracle's forms and statements, in both builds of the core."""

import pytest

from browser.bridge import SINGLE, THREADS
from oracle import reference
from oracle import test_sql_forms as forms

test_query = forms.test_query
test_statements = forms.test_statements


@pytest.fixture(scope="module", params=[THREADS, SINGLE], ids=lambda tier: tier.name)
def engines(request, connect):
    db, duck = connect(request.param), reference.connect()
    db.sql(forms.TABLE)
    duck.execute(forms.TABLE)
    return db, duck
