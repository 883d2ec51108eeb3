"""The tests of text search, on each tier of the browser."""

import random

import pytest

from text import test_search as search
from text.support import Documents, draw_documents


@pytest.fixture(scope="module")
def generated(tier, connect):
    return Documents(connect(tier), draw_documents(random.Random(0), 3000))


def test_generated_predicates(generated, tier, pytestconfig):
    search.check_generated(generated, search.seeds_for(tier.backend, pytestconfig.option, 6))
