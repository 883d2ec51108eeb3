import subprocess
from pathlib import Path

import pytest

import sluice


@pytest.fixture
def db():
    return sluice.connect("cpu", threads=3)


@pytest.fixture(scope="session")
def program():
    """The command that was built beside the Python package."""
    return Path(sluice.__file__).parents[2] / "sluice"


@pytest.fixture
def command(program, tmp_path):
    """Runs the command in a folder of the test's own."""

    def run(*arguments, stdin="", text=True):
        return subprocess.run(
            [program, *arguments],
            input=stdin if text else stdin.encode(),
            capture_output=True,
            text=text,
            cwd=tmp_path,
            timeout=120,
            check=False,
        )

    return run
