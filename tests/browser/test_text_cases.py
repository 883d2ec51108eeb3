"""Text files that invite a misreading, fetched by SQL in the browser."""

import pytest

from saved.cases import Files, TextFileCases


@pytest.fixture
def files(db, tmp_path):
    return Files(db, tmp_path, db.url_of)


class TestInChromium(TextFileCases):
    pass
