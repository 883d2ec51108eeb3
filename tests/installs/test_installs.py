"""What users install, in folders and environments outside the checkout, and the examples."""

import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from hosts.server_support import serving

ROOT = Path(__file__).parents[2]
FLIGHTS = ROOT / "data/flights-3m.parquet"
TOOLS = ROOT / ".env/bin"
EMULATOR = ROOT / "build/tests/emulator/libemulated_cuda.so"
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


def make_environment(prefix, packages):
    needs = prefix.with_suffix(".yml")
    needs.write_text("".join(f"  - {package}\n" for package in ["pip", *packages]))
    run(ROOT / "environments/install.sh", prefix.name, needs, cwd=prefix.parent)
    return prefix / "bin"


SESSION = """
import importlib.util, sys, sluice
assert sluice.__file__.startswith(sys.prefix)
late, checkout = sys.argv[1:]
sluice.sql(f"copy ({late}) to 'late.parquet'")
assert sluice.sql("from 'late.parquet'").fetchall() == sluice.sql(late).fetchall()
assert sluice.sql("select sum(n) from 'gzip.parquet'").fetchall() == [(4950,)]
if importlib.util.find_spec("pyarrow"):
    table = sluice.sql(late).to_arrow()
    sluice.sql("copy (from \\"table\\") to 'late.arrow'")
    assert sluice.sql("from 'late.arrow'").to_arrow().equals(table)
nested = "select [1, null] l, {'a': 'x'} s, map {'k': 2} m"
assert sluice.sql(nested).fetchall() == [([1, None], {"a": "x"}, {"k": 2})]
sluice.sql(late).show()
assert checkout not in open("/proc/self/maps").read()
"""


def assert_installed(programs, expected):
    folder = programs.parent
    where = {"cwd": folder, "env": PLAIN}
    duckdb.sql("from range(100) t(n)").write_parquet(f"{folder}/gzip.parquet", compression="gzip")
    late, checkout = LATE.format(FLIGHTS), (ROOT / ".env").resolve()
    assert_lists(run(programs / "python", "-c", SESSION, late, checkout, **where), expected)
    assert duckdb.read_parquet(f"{folder}/late.parquet").fetchall() == expected
    assert_lists(run(programs / "sluice", "query", late, **where), expected)
    failed = subprocess.run([programs / "sluice", "query", "selct"], capture_output=True, **where)
    assert failed.returncode == 1
    if not list(folder.glob("lib/python3.*/site-packages/pyarrow")):
        serve = [programs / "sluice", "serve", "--port", "0"]
        refused = subprocess.run(serve, capture_output=True, text=True, timeout=60, **where)
        assert "pip install pyarrow" in refused.stderr
    package = next(folder.glob("lib/python3.*/site-packages/sluice"))
    assert {"py.typed", "_native.pyi", "dask"} <= {path.name for path in package.iterdir()}


@pytest.fixture
def wheel(full):
    wheels = list((ROOT / "dist").glob("sluice_sql-*-cp312-abi3-*.whl"))
    if not wheels:
        pytest.skip("`make dist` builds the wheel")
    return wheels[0]


def install_wheel(wheel, prefix, packages):
    programs = make_environment(prefix, packages)
    run(programs / "python", "-m", "pip", "install", "--no-index", wheel, env=PLAIN)
    return programs


@pytest.mark.parametrize(
    "packages",
    [
        ["python=3.12", "pyarrow=18"],
        ["python=3.13.*=*_cp313", "pyarrow=25"],
        ["python=3.14.*=*_cp314"],
    ],
    ids=["PyArrow 18", "PyArrow 25", "without PyArrow"],
)
def test_the_wheel(wheel, tmp_path, expected, packages):
    """The builds are named, since a free-threaded one has no stable ABI."""
    assert_installed(install_wheel(wheel, tmp_path / "fresh", packages), expected)


def test_the_wheel_shows_the_dashboard(wheel, tmp_path, expected):
    packages = ["python=3.12", "pyarrow=18", "anywidget=0.11"]
    programs = install_wheel(wheel, tmp_path / "fresh", packages)
    with serving(programs / "sluice", FLIGHTS, environment=PLAIN) as server:
        assert server.rows(LATE.replace("'{}'", '"flights-3m"')) == expected
        assert b"app.js" in server.send(method="GET").body
        assert server.send(method="GET", path="/app.js").status == 200
    script = "import sluice; print(sluice.explore({'n': [1]}).page)"
    assert 'data-table="data"' in run(programs / "python", "-c", script, env=PLAIN)


def test_the_wheel_finds_its_extras(wheel, tmp_path):
    """The emulator stands in for the driver, and for NVRTC where NVIDIA's package has that."""
    if not EMULATOR.exists():
        pytest.skip("`make test` builds the emulated driver")
    programs = install_wheel(wheel, tmp_path / "fresh", ["python=3.12", "sqlalchemy=2.0"])
    script = (
        "import sqlalchemy; db = sqlalchemy.create_engine('sluice://?backend=cuda').connect();"
        "print(db.exec_driver_sql('select sum(range) from range(5000)').scalar())"
    )
    where = {"env": PLAIN | {"SLUICE_CUDA_LIBRARY": str(EMULATOR), "SLUICE_KERNEL_CACHE": ""}}
    nvrtc = tmp_path / "fresh/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13"
    nvrtc.parent.mkdir(parents=True)
    nvrtc.symlink_to(EMULATOR)
    assert run(programs / "python", "-c", script, **where) == "12497500\n"


BUILD_TOOLS = ["python=3.10", "nanobind=2.12", "scikit-build-core=1"]


def install_from_git(programs, *options):
    env = PLAIN | {"PATH": f"{programs}{os.pathsep}{PLAIN['PATH']}", "CXX": "c++"}
    install = ["install", "--no-index", "--no-build-isolation", *options, f"git+file://{ROOT}"]
    command = [programs / "python", "-m", "pip", *install]
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_pip_builds_from_git(full, tmp_path, expected):
    libraries = re.findall(
        r"(?m)^  - (?!libarrow|libparquet)(.*)", (ROOT / "environment.yml").read_text()
    )
    programs = make_environment(tmp_path / "fresh", [*BUILD_TOOLS, *libraries])
    done = install_from_git(programs)
    assert done.returncode == 0, done.stdout + done.stderr
    assert_installed(programs, expected)


def test_pip_says_what_a_build_lacks(full, tmp_path):
    tools = [*BUILD_TOOLS, "cxx-compiler=2", "cmake=4", "ninja=1.13"]
    # The system may have every library, so two are hidden.
    hidden = [f"-Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "CLI11")]
    done = install_from_git(make_environment(tmp_path / "fresh", tools), *hidden)
    assert done.returncode != 0
    assert re.search(r"Sluice needs these C\+\+ libraries.*fmt.*CLI11.*CONTRIBUTING", done.stderr)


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
