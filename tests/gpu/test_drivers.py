"""Other people's cards, drivers and compilers, played by stand-ins."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gpu.test_device import COMMAND

STAND_INS = COMMAND.parent / "tests/emulator"
INSTALL = Path(__file__).parents[2] / "environments/install.sh"
SETUP = """
import ctypes, json, os, time, warnings, numpy as np, pyarrow as pa, sluice
warnings.simplefilter("always")
warnings.showwarning = lambda message, *_: notices.append(str(message))
notices = []
def numbers(rows):
    return pa.table({"k": np.arange(rows) % 50, "v": np.arange(rows)})
def connect(*arguments, rows=1000, **options):
    db = sluice.connect(*arguments, **options)
    db.register("t", numbers(rows))
    return db
def total(db, table="t"):
    result = db.sql(f"select sum(v) as v, count(*) as n from {table} group by k")
    found, rows = (sum(result.to_arrow()[name].to_pylist()) for name in "vn")
    assert rows > 0 and found == rows * (rows - 1) // 2
    return result.backend
"""


class Machine:
    """Runs each case in a process of its own, because a library that has loaded stays loaded."""

    def __init__(self, folder):
        if not (STAND_INS / "libemulated_cuda.so").exists():
            pytest.skip("the emulated driver was not built")
        self.folder = folder
        cuda = str(STAND_INS / "libemulated_cuda.so")
        self.environment = os.environ | {
            "SLUICE_CUDA_LIBRARY": cuda,
            "SLUICE_NVRTC_LIBRARY": cuda,
            "SLUICE_WGPU_LIBRARY": "/no/such/library",
            "SLUICE_OPENCL_LIBRARY": "/no/such/library",
        }

    def set(self, **variables):
        self.environment |= {f"SLUICE_{name.upper()}": value for name, value in variables.items()}

    def install_nvrtc(self, *versions):
        files = [self.folder / f"libnvrtc.so.{version}" for version in versions]
        for file in files:
            shutil.copy(STAND_INS / "libemulated_cuda.so", file)
        self.set(nvrtc_library=":".join(map(str, files)))

    def run(self, *command):
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=120, check=False
        )

    def devices(self, backend):
        rows = json.loads(self.run(COMMAND, "devices", "--format", "json").stdout)
        return [row for row in rows if row["backend"] == backend]

    def python(self, script):
        """Returns its notices."""
        ended = self.run(sys.executable, "-c", f"{SETUP}{script}\nprint(json.dumps(notices))")
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def with_wgpu(machine, webgpu):
    machine.set(wgpu_library=str(STAND_INS / "libfaulty_wgpu.so"))
    return machine


@pytest.mark.parametrize(
    ("card", "driver", "wrong", "right", "why"),
    [
        ("61", "13000", "13.2", "12.9", "NVRTC 13.2 is too new for this card, which is sm_61"),
        ("70", "13000", "13.2", "12.9", "NVRTC 13.2 is too new for this card, which is sm_70"),
        ("120", "13000", "12.6", "13.2", "NVRTC 12.6 is too old for this card, which is sm_120"),
        ("90", "12040", "13.2", "12.9", "is for CUDA 12.4 and cannot load code from NVRTC 13.2"),
    ],
)
def test_nvrtc_is_matched_to_the_card_and_the_driver(machine, card, driver, wrong, right, why):
    machine.set(emulator_cards=card, emulator_driver=driver)
    machine.install_nvrtc(wrong)
    [row] = machine.devices("cuda")
    assert not row["available"]
    assert why in row["detail"]
    assert why in machine.run(COMMAND, "query", "select 1", "--backend", "cuda").stderr
    machine.install_nvrtc(wrong, right)
    assert machine.devices("cuda")[0]["available"]


@pytest.mark.parametrize(("fault", "why"), [("load", "loading a kernel"), ("start", "error 803")])
def test_devices_tells_of_a_driver_that_does_not_work(machine, fault, why):
    machine.set(emulator_fault=fault)
    [row] = machine.devices("cuda")
    assert not row["available"]
    assert why in row["detail"]


UNTIL_ON_WEBGPU = """
db = connect(rows=2**22, policy="threshold")
deadline = time.monotonic() + 30
while total(db) != "webgpu":
    assert time.monotonic() < deadline
# A warm-up that is still going may keep one of these on the CPU.
assert "cuda" not in [total(db) for _ in range(3)]
"""


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("nvrtc", "too new for this card"),
        ("load", "loading a kernel"),
        ("drop", "skipped a kernel"),
        ("sticky", "lasts until the process ends"),
    ],
)
def test_auto_says_why_once_and_takes_the_next_api(with_wgpu, fault, why):
    if fault == "nvrtc":
        with_wgpu.set(emulator_cards="61")
        with_wgpu.install_nvrtc("13.2")
    else:
        with_wgpu.set(emulator_fault=fault)
    [notice] = with_wgpu.python(UNTIL_ON_WEBGPU)
    assert why in notice


def test_a_card_that_cannot_be_used_gives_way_to_the_next(machine):
    machine.set(emulator_cards="61 90")
    machine.install_nvrtc("13.2")
    [notice] = machine.python('db = connect("cuda"); assert total(db) == total(db) == "cuda"')
    assert "sm_61, for tests cannot be used" in notice


@pytest.mark.parametrize("card", [1, "1", "SM_80"])
def test_the_chosen_card_runs_and_the_callers_context_is_kept(machine, card):
    machine.set(emulator_cards="90 80 75")
    assert not machine.python(f"""
driver = ctypes.CDLL(os.environ["SLUICE_CUDA_LIBRARY"])
def ask(function, *arguments, kind=ctypes.c_void_p):
    answer = kind()
    function(*arguments, ctypes.byref(answer))
    return answer.value
own = ctypes.c_void_p()
driver.cuDevicePrimaryCtxRetain(ctypes.byref(own), 2)
for context in (own, ctypes.c_void_p()):
    driver.cuCtxSetCurrent(context)
    with connect("cuda", device={card!r}) as db:
        assert total(db) == "cuda"
        assert ask(driver.cuCtxGetCurrent) == context.value
    assert ask(driver.cuCtxGetCurrent) == context.value
used = [ask(driver.cuDevicePrimaryCtxGetState, n, None, kind=ctypes.c_int) for n in range(2)]
assert used == [0, 1]
""")


@pytest.mark.parametrize("api", ["auto", "cuda"])
@pytest.mark.parametrize("command", [["query", "select 1"], ["lab"], ["calibrate"]], ids=str)
def test_a_device_that_matches_none_is_an_error_that_lists_them(machine, api, command):
    machine.set(emulator_cards="90 80", profile=str(machine.folder / "profile.json"))
    for device in ("2", "radeon"):
        ended = machine.run(COMMAND, *command, "--backend", api, "--device", device)
        assert ended.returncode == 1
        assert f"'{device}'" in ended.stderr
        assert "0: Emulated sm_90, for tests, 1: Emulated sm_80" in ended.stderr


def test_devices_numbers_each_back_ends_own(machine):
    machine.set(emulator_cards="90 80")
    assert [row["device"] for row in machine.devices("cuda")] == [0, 1]
    assert [row["device"] for row in machine.devices("cpu")] == [None]


@pytest.mark.parametrize(("fault", "why"), [("drop", "skipped a kernel"), ("lost", "is lost")])
def test_a_forced_wgpu_that_fails_is_an_error_and_then_works_again(with_wgpu, fault, why):
    with_wgpu.python(f"""
db = connect("webgpu")
total(db)
os.environ["SLUICE_WGPU_FAULT"] = "{fault}"
try:
    total(db)
    raise AssertionError("it did not fail")
except sluice.BackendError as error:
    assert "{why}" in str(error), error
del os.environ["SLUICE_WGPU_FAULT"]
assert total(db) == "webgpu"
""")


def test_a_full_wgpu_device_evicts_earlier_columns(with_wgpu):
    with_wgpu.set(wgpu_fault="full")
    assert not with_wgpu.python("""
db = connect("webgpu", rows=2**19)
db.register("u", numbers(2**19))
assert [total(db, table) for table in "tut"] == ["webgpu"] * 3
""")


def test_metal_is_held_to_what_every_pipeline_has(with_wgpu):
    with_wgpu.set(wgpu_fault="metal", webgpu_limits="adapter")
    detail = with_wgpu.devices("webgpu")[0]["detail"]
    assert "29 bindings" in detail
    assert "workgroups of 256 threads" in detail


@pytest.mark.parametrize(
    ("card", "override"), [("9.0, 580.65", ""), ("6.1, 580.65", "12.9"), ("8.0, 470.82", "12.9")]
)
def test_an_install_suits_an_old_card_and_shows_why_it_failed(tmp_path, card, override):
    tools = {
        "nvidia-smi": f"echo '{card}'",
        "micromamba": 'echo "$*" | grep -qv -e --quiet && echo "no [$CONDA_OVERRIDE_CUDA]"; exit 1',
    }
    for name, script in tools.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    ended = subprocess.run(
        [INSTALL, "prefix", INSTALL.with_name("cuda.yml")],
        cwd=tmp_path,
        env={"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode == 1
    assert f"no [{override}]" in ended.stderr
