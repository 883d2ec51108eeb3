"""Text files that invite a misreading, fetched by SQL in the browser."""

import pytest

from saved.cases import Files, TextFileCases


@pytest.fixture
def files(db, tmp_path):
    return Files(db, tmp_path, db.url_of)


class TestInChromium(TextFileCases):
    pass


def test_load_takes_lists_and_structs(files, tmp_path):
    files.put("a,b / 007,1")
    files.db.register("t", tmp_path / "t.csv", csv={"names": ["x"], "types": {"x": "INTEGER"}})
    assert files.rows("t", "x, b") == [(7, 1)]
