"""Options and fixtures that every folder of tests shares."""

import ctypes
import os
from collections import Counter
from pathlib import Path

import pytest

import sluice

ROOT = Path(__file__).parents[1]
DEVICES = ("cuda", "webgpu", "opencl")
BACKENDS = ("cpu", *DEVICES)
BROWSER_TIERS = ("chromium-threads", "chromium-single", "chromium-webgpu")
TALLIED = (*BACKENDS, *BROWSER_TIERS)
LEAST_SHARE_ON_DEVICE = 0.9
LEAST_SHARE_OF_CUDA = 0.9
FEWEST_QUERIES_TO_JUDGE = 100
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
    parser.addoption("--rows", type=int, default=1_200_001, help="of the largest table")
    parser.addoption("--full", action="store_true", help="also build the package from git")
    parser.addoption("--seed", type=int, default=0, help="the seed of the first generated query")
    parser.addoption(
        "--backend",
        action="append",
        choices=BACKENDS,
        help="a back end that must work; by default, each one that is present",
    )


def pytest_configure(config):
    config.pluginmanager.register(Tally())
    os.environ["SLUICE_PROFILE"] = ""  # Whatever this machine has stored.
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


class Tally:
    """Counts how generated queries ended. Reports carry the counts, so workers add up."""

    def __init__(self):
        self.outcomes = {name: Counter() for name in TALLIED}
        self.strategies = {name: Counter() for name in TALLIED}
        self.seeds_run = {name: set() for name in TALLIED}

    def pytest_runtest_logreport(self, report):
        facts = dict(report.user_properties)
        if report.when == "call" and "outcome" in facts:
            self.outcomes[facts["backend"]][facts["outcome"]] += 1
            if facts["outcome"] in ("ran", "failed as DuckDB does"):
                self.seeds_run[facts["backend"]].add(facts["seed"])
            if "strategy" in facts:
                self.strategies[facts["backend"]][facts["strategy"]] += 1

    def share_on(self, backend):
        with_rows = self.outcomes[backend].total() - self.outcomes[backend]["had no rows"]
        return len(self.seeds_run[backend]) / max(with_rows, 1)

    def share_of_cuda(self, backend):
        on_cuda = self.seeds_run["cuda"]
        if not on_cuda or backend in BROWSER_TIERS:  # The browser runs fewer seeds.
            return 1
        return len(self.seeds_run[backend] & on_cuda) / len(on_cuda)

    def falls_short(self, backend):
        portable = backend.endswith(("webgpu", "opencl"))
        least = LEAST_SHARE_ON_DEVICE * (LEAST_SHARE_OF_CUDA if portable else 1)
        return self.outcomes[backend].total() >= FEWEST_QUERIES_TO_JUDGE and (
            self.share_on(backend) < least or self.share_of_cuda(backend) < LEAST_SHARE_OF_CUDA
        )

    def pytest_sessionfinish(self, session):
        is_worker = hasattr(session.config, "workerinput")
        if not is_worker and any(map(self.falls_short, TALLIED)):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        def listed(counts):
            return ", ".join(f"{count} {name}" for name, count in counts.most_common())

        write = terminalreporter.write_line
        if is_emulated():
            write("There is no GPU: cuda's kernels were compiled by NVRTC, and run by an emulator.")
        for name, outcomes in self.outcomes.items():
            if not outcomes:
                continue
            write(f"{name} took {self.share_on(name):.1%} of the queries: {listed(outcomes)}")
            write(f"{name} strategies: {listed(self.strategies[name])}")
            if name in ("webgpu", "opencl") and self.seeds_run["cuda"]:
                write(f"{name} ran {self.share_of_cuda(name):.1%} of those that cuda ran")
            if self.falls_short(name):
                write(f"FAILED: {name} took too few of the queries", red=True)
