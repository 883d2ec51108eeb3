"""Text files that invite a misreading, and those that change while they are read."""

import os
import shutil
import threading
import time

import pytest

import sluice
from saved.cases import Files, TextFileCases


@pytest.fixture
def files(db, tmp_path):
    return Files(db, tmp_path)


class TestNatively(TextFileCases):
    pass


@pytest.mark.parametrize(
    ("text", "options", "notice"),
    [
        (
            "a,b,c / 1,2,3 / ,, / ,,",
            "",
            "left out 2 rows of bare delimiters; skip_empty_rows = false",
        ),
        ("a,b / 1,2 / 3 / 4,5", ", ignore_errors = true", "left out 1 row with errors"),
    ],
)
def test_rows_are_never_left_out_in_silence(files, command, text, options, notice):
    source = f"read_csv({files.put(text)}{options})"
    with pytest.warns(RuntimeWarning, match=notice):
        files.rows(source)
    assert notice in command("query", f"from {source}").stderr


def test_blank_rows_can_be_kept(files):
    path = files.put("a,b,c / 1,2,3 / ,,")
    assert files.rows(f"read_csv({path}, skip_empty_rows = false)", "count(*)") == [(2,)]


def test_a_folder_named_null_is_text_beside_the_default_partition(files, tmp_path):
    for key in ("NULL", "__HIVE_DEFAULT_PARTITION__"):
        (tmp_path / f"k={key}").mkdir()
        files.put("v / 1", f"k={key}/t.csv")
    assert files.rows(f"'{tmp_path}'", "k") == [("NULL",), (None,)]


def test_a_copy_with_the_old_size_and_time_is_a_change(files, tmp_path):
    path = files.put("v / 1")
    assert files.rows(path) == files.rows(path) == [(1,)]
    files.put("v / 2", "new.csv")
    shutil.copystat(tmp_path / "t.csv", tmp_path / "new.csv")
    time.sleep(0.02)  # A file system's clock may tick this seldom.
    shutil.copy2(tmp_path / "new.csv", tmp_path / "t.csv")
    assert files.rows(path) == [(2,)]


def while_running(meddle, read, times):
    done = threading.Event()

    def repeat():
        while not done.is_set():
            meddle()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        return [read() for _ in range(times)]
    finally:
        done.set()
        thread.join()


# A write can pause after any page. A row that it had cut there would pass for a whole last one.
@pytest.mark.parametrize(
    ("name", "row"), [("t.csv", b"1111,22\n"), ("t.json", b'{"column1": 22}\n')]
)
def test_a_file_that_is_cut_short_gives_an_error_or_whole_rows(files, tmp_path, name, row):
    contents = row * (4_000_000 // len(row))
    path = files.put(contents, name)

    def rewrite():
        os.truncate(tmp_path / name, len(row) * 100)
        with (tmp_path / name).open("ab") as file:
            file.write(contents)

    def read():
        try:
            return files.rows(path, "min(column1), max(column1)")
        except sluice.FileError:
            return [(22, 22)]

    assert while_running(rewrite, read, 20) == [[(22, 22)]] * 20


def test_a_log_that_is_being_appended_to(files, tmp_path):
    path = files.put(b"n,word\n" + b"1,first\n" * 400_000)
    with (tmp_path / "t.csv").open("ab", buffering=0) as log:
        found = while_running(
            lambda: (log.write(b"1,later\n"), time.sleep(0.0002)),
            lambda: files.rows(path, "count(*), sum(n), max(word)")[0],
            5,
        )
    for rows, total, word in found:
        assert rows == total >= 400_000
        assert word in ("first", "later")
