"""Options and fixtures that every folder of tests shares."""

import ctypes
import os
from pathlib import Path

import pytest

import sluice
from oracle.compare import guard_of
from tally import Tally

ROOT = Path(__file__).parents[1]
DEVICES = ("cuda", "webgpu", "opencl")
BACKENDS = ("cpu", *DEVICES)
QUERIES_PER_SEED = {"query_seed": 1, "operator_seed": 4, "series_seed": 10, "join_seed": 20}
EMULATOR = Path(sluice.__file__).parents[2] / "tests/emulator/libemulated_cuda.so"


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def is_emulated():
    return os.environ.get("SLUICE_CUDA_LIBRARY") == str(EMULATOR)


def pytest_addoption(parser):
    parser.addoption("--queries", type=int, default=100, help="how many queries to generate")
    parser.addoption("--device-queries", type=int, help="of those, how many each GPU runs")
    parser.addoption("--rows", type=int, default=1_200_001, help="of the largest table")
    parser.addoption("--full", action="store_true", help="also test what users install")
    parser.addoption("--seed", type=int, default=0, help="the seed of the first generated query")
    parser.addoption(
        "--backend",
        action="append",
        choices=BACKENDS,
        help="a back end that must work; by default, each one that is present",
    )


def pytest_configure(config):
    config.option.device_queries = config.option.device_queries or config.option.queries
    config.pluginmanager.register(Tally())
    os.environ["SLUICE_PROFILE"] = ""  # Whatever this machine has stored.
    os.environ["SLUICE_KERNEL_CACHE"] = ""
    os.environ.setdefault("SLUICE_WEBGPU_LIMITS", "default")
    # The software devices spend most of a test compiling, and these two shorten that.
    os.environ.setdefault("LP_NATIVE_VECTOR_WIDTH", "128")
    os.environ.setdefault("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")
    if EMULATOR.exists() and not has_gpu():
        os.environ.setdefault("SLUICE_CUDA_LIBRARY", str(EMULATOR))
        os.environ.setdefault("SLUICE_NVRTC_LIBRARY", str(EMULATOR))


def pytest_generate_tests(metafunc):
    option = metafunc.config.getoption
    for name, share in QUERIES_PER_SEED.items():
        if name in metafunc.fixturenames:
            first = option("seed")
            metafunc.parametrize(name, range(first, first + option("queries") // share))
    chosen = option("backend") or BACKENDS
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", chosen, indirect=True)
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", [name for name in chosen if name in DEVICES], indirect=True)


def pytest_collection_modifyitems(config, items):
    """A software device takes far longer to compile a query than the CPU takes to run it."""

    def is_wanted(item):
        given = item.callspec.params if hasattr(item, "callspec") else {}
        return given.get("backend", "cpu") == "cpu" or all(
            given[name] - config.option.seed < config.option.device_queries // share
            for name, share in QUERIES_PER_SEED.items()
            if name in given
        )

    items[:] = filter(is_wanted, items)


def require(name, config):
    """Skips where a back end is absent, unless it was asked for by name. A broken one fails."""
    try:
        sluice.connect(name).sql("select 1")
    except sluice.BackendError as error:
        if name in (config.getoption("backend") or ()) or "is unavailable" not in str(error):
            raise
        pytest.skip(str(error))
    return name


@pytest.fixture(scope="session")
def backend(request):
    """The name of each back end in turn."""
    return require(request.param, request.config)


@pytest.fixture(scope="session")
def device(request):
    """The name of each GPU back end in turn."""
    return require(request.param, request.config)


@pytest.fixture(scope="session")
def cuda(request):
    return require("cuda", request.config)


@pytest.fixture(scope="session")
def webgpu(request):
    return require("webgpu", request.config)


@pytest.fixture
def emulator():
    if not is_emulated():
        pytest.skip("only the emulated driver can be made to fail")


@pytest.fixture(scope="session")
def outside_data():
    folder = Path(os.environ.get("SLUICE_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent; set SLUICE_TEST_DATA to the folder of outside test files")
    return folder


@pytest.fixture
def attempt(record_property):
    """Runs a generated query's check, which a forced back end may refuse by naming a guard.

    `check` gives Sluice's result, or None if it failed as the oracle did. `Tally` hears which.
    """

    def attempt(generator, seed, backend, check, label=None):
        try:
            result = check()
        except sluice.BackendError as error:
            if not (guard := guard_of(error)):
                raise
            print(error)
            outcome = f"refused by the {guard} guard"
        else:
            if result is None:
                outcome = "failed as DuckDB does"
            elif result.strategy == "none":
                outcome = "had no rows"
            else:
                outcome = "ran" if result.backend == backend else "ran elsewhere"
        record_property("attempt", (generator, label or backend, seed, outcome))
        return not outcome.startswith("refused")

    return attempt


def pytest_terminal_summary(terminalreporter):
    if is_emulated():
        terminalreporter.write_line(
            "There is no GPU: cuda's kernels were compiled by NVRTC, and run by an emulator."
        )
