"""What users install, in folders and environments outside the checkout, and the examples."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[2]
FLIGHTS = ROOT / "data/flights-3m.parquet"
TOOLS = ROOT / ".env/bin"
LATE = "select origin, count(*) n from '{}' where delay > 60 group by 1 order by n desc limit 3"
# Nothing of the checkout may be found through these.
PLAIN = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "LD_", "SLUICE_"))}
PLAIN["PATH"] = os.pathsep.join(p for p in PLAIN["PATH"].split(os.pathsep) if str(ROOT) not in p)


@pytest.fixture(scope="module")
def expected():
    if not FLIGHTS.exists():
        pytest.skip("`make demo` fetches the flights")
    return duckdb.sql(LATE.format(FLIGHTS)).fetchall()


@pytest.fixture
def full(pytestconfig):
    if not pytestconfig.getoption("full"):
        pytest.skip("it makes an environment of its own; `make test-full` runs it")


def run(*command, cwd=None, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_lists(output, expected):
    lines = [line for line in output.splitlines() if any(origin in line for origin, _ in expected)]
    for line, (origin, flights) in zip(lines, expected, strict=True):
        assert origin in line
        assert str(flights) in line


def make_environment(prefix, *files):
    needs = prefix.with_suffix(".yml")
    needs.write_text("dependencies:\n  - python=3.12\n  - pip\n  - pyarrow=25\n")
    run(ROOT / "environments/install.sh", prefix.name, needs, *files, cwd=prefix.parent)
    return prefix / "bin"


def assert_installed(programs, expected):
    where = {"cwd": programs.parent, "env": PLAIN}
    script = (
        "import sluice, sys; assert sluice.__file__.startswith(sys.prefix);"
        f"print(sluice.connect().sql({LATE.format(FLIGHTS)!r}));"
        f"assert {str(ROOT / '.env')!r} not in open('/proc/self/maps').read()"
    )
    assert_lists(run(programs / "python", "-c", script, **where), expected)
    assert_lists(run(programs / "sluice", "query", LATE.format(FLIGHTS), **where), expected)
    failed = subprocess.run([programs / "sluice", "query", "selct"], capture_output=True, **where)
    assert failed.returncode == 1
    [package] = programs.parent.glob("lib/python3.12/site-packages/sluice")
    assert {"py.typed", "_native.pyi", "dask"} <= {path.name for path in package.iterdir()}


def test_the_wheel(full, tmp_path, expected):
    wheels = list((ROOT / "dist").glob("*.whl"))
    if not wheels:
        pytest.skip("`make dist` builds the wheel")
    programs = make_environment(tmp_path / "fresh")
    run(programs / "python", "-m", "pip", "install", "--no-index", *wheels, env=PLAIN)
    assert_installed(programs, expected)


def test_pip_builds_from_git(full, tmp_path, expected):
    programs = make_environment(
        tmp_path / "fresh", ROOT / "environment.yml", ROOT / "environments/wheel.yml"
    )
    env = PLAIN | {"PATH": f"{programs}{os.pathsep}{PLAIN['PATH']}", "CXX": "c++"}
    install = ["install", "--no-index", "--no-build-isolation", f"git+file://{ROOT}"]
    run(programs / "python", "-m", "pip", *install, env=env)
    assert_installed(programs, expected)


def test_another_cmake_project_links_the_library(tmp_path, expected):
    cmake, prefix, build = TOOLS / "cmake", tmp_path / "prefix", tmp_path / "build"
    run(cmake, "--install", ROOT / "build", "--prefix", prefix)
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={TOOLS / 'c++'}", "-GNinja"]
    run(
        cmake,
        "-S",
        ROOT / "examples/cpp",
        "-B",
        build,
        *options,
        f"-DCMAKE_MAKE_PROGRAM={TOOLS / 'ninja'}",
    )
    run(cmake, "--build", build)
    assert_lists(run(build / "late_flights", FLIGHTS, env=PLAIN), expected)
    failed = subprocess.run(
        [build / "late_flights", "absent.parquet"], capture_output=True, text=True
    )
    assert (failed.returncode, "absent.parquet" in failed.stderr) == (1, True)
    assert_lists(run(prefix / "bin/sluice", "query", LATE.format(FLIGHTS), env=PLAIN), expected)


@pytest.mark.parametrize("name", ["late_flights.py", "late_flights_on_dask.py"])
def test_the_python_examples(name, expected):
    assert_lists(run(sys.executable, ROOT / "examples" / name, FLIGHTS), expected)
