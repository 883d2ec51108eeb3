"""Compiling, refusals, choosing a device and falling back."""

import json
import re
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from gpu.support import Pair, explain

LARGE = 2**22
GROUPED = "select k, sum(v) from t group by k"
COMMAND = Path(sluice.__file__).parents[2] / "sluice"
LIBRARIES = {
    "cuda": "SLUICE_CUDA_LIBRARY",
    "webgpu": "SLUICE_WGPU_LIBRARY",
    "opencl": "SLUICE_OPENCL_LIBRARY",
}


def kernels_compiled(db, sql):
    return db.sql(f"explain analyze {sql}").to_arrow()["kernels_compiled"][0].as_py()


def command_rows(*arguments):
    """A process of its own, because a library that has loaded stays loaded."""
    command = [COMMAND, *arguments, "--format", "json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_moving_a_literal_compiles_nothing(device):
    rng = np.random.default_rng(0)
    rows = 70_000
    pair = Pair(device).load(
        x=rng.random(rows) * 1000, time=np.arange(rows), s=rng.choice(["a", "b", "c"], rows)
    )
    shape = (
        "select {0} + {1} * floor((x - {0}) / {1}::double), count(*) from t "
        "where time between {2} and {3} and s = '{4}' group by all"
    )
    assert kernels_compiled(pair.db, shape.format(0, 60, 0, 70_000, "a")) == 1
    for literals in [(5, 51, 20_000, 30_000, "b"), (-3, 49, 9, 8, "c"), (1, 52, -5, 99, "none")]:
        assert kernels_compiled(pair.db, shape.format(*literals)) == 0
        pair.check(shape.format(*literals))


def run_until_on_a_gpu(pair, sql):
    """Cold queries run on the CPU while the device warms up behind them."""
    deadline = time.monotonic() + 120
    while (result := pair.check(sql)).backend == "cpu":
        assert time.monotonic() < deadline
    return result


@pytest.mark.parametrize("policy", ["calibrated", "threshold"])
def test_auto_warms_up_for_large_tables_and_says_why_not(cuda, policy):
    pair = Pair("auto", policy=policy).load(k=np.arange(LARGE) % 50, v=np.arange(LARGE))
    assert pair.check(GROUPED).backend == "cpu"
    assert run_until_on_a_gpu(pair, GROUPED).backend == "cuda"
    assert explain(pair.db, "select sum(v) from t where v < 9")["tier"] == "calling-thread"
    refused = "select count(*) from t where v::hugeint * v * v * v > k group by k"
    assert pair.check(refused).backend == "cpu"
    assert "precision guard: " in explain(pair.db, refused)["reasons"]


WARMING_UP = f"""
import ctypes, os, sys, time, pyarrow, sluice
db = sluice.connect()
db.register("t", pyarrow.table({{"k": [1, 2, 3, 4] * 500_000, "v": range(2_000_000)}}))
for _ in range(9):
    db.sql("{GROUPED}")
time.sleep(float(sys.argv[1]))
"""


def run_while_warming_up(script):
    for seconds in ("0", "0.1", "1"):
        subprocess.run([sys.executable, "-c", WARMING_UP + script, seconds], check=True, timeout=60)


def test_a_process_may_exit_during_a_warm_up(cuda):
    run_while_warming_up("ctypes.pythonapi.Py_IncRef(ctypes.py_object(db))  # It is never closed.")


def test_a_forked_child_queries_on_the_cpu_and_exits(cuda):
    run_while_warming_up(f"""
if os.fork() == 0:
    for _ in range(9):
        result = db.sql("{GROUPED}")
        assert (result.backend, result.to_arrow().num_rows) == ("cpu", 4)
    sluice.connect().sql("explain select 1 where 2 > 1")
    sys.exit(0)
sys.exit(os.wait()[1] != 0)
""")


@pytest.mark.parametrize(
    ("sql", "refusal"),
    [
        ("max(1 + y * y) from (select v::hugeint as y from t)", "precision guard: 1 + (CAST("),
        ("sum(v::hugeint * v) from t", "precision guard: CAST(v AS HUGEINT) * CAST(v AS HUGEINT)"),
        (
            "max(if(coalesce(s, u) > 'it''s', v, 2)::hugeint * v) from t",
            "precision guard: CAST(CASE WHEN coalesce(s, u) > 'it''s' THEN v ELSE",
        ),
        ("1 from t where v::varchar = '1'", "divergence guard: CAST(v AS VARCHAR) builds"),
        ("1 from t group by x::varchar", "divergence guard: CAST(x AS VARCHAR) builds"),
        (", ".join(f"sum(v // {n})" for n in range(1, 200)) + " from t", "capacity guard: the"),
    ],
    ids=lambda value: value[:30],
)
def test_a_forced_device_refuses_by_a_named_guard(device, sql, refusal):
    rng = np.random.default_rng(1)
    s, u = rng.choice(["a", "z", None], (2, 1000))
    db = Pair(device).load(v=rng.integers(0, 2**62, 1000), x=rng.random(1000), s=s, u=u).db
    with pytest.raises(sluice.BackendError) as caught:
        db.sql(f"select {sql}")
    assert str(caught.value).startswith(f"{device} cannot run this query: {refusal}")


@pytest.mark.parametrize("expression", ["sqrt(x * y)", "x % y"])
def test_the_precision_guard_names_what_needs_f64(webgpu, expression):
    rng = np.random.default_rng(2)
    db = Pair(webgpu).load(x=rng.random(1000), y=rng.random(1000)).db
    with pytest.raises(sluice.BackendError) as caught:
        db.sql(f"select count(*) from t where x > 0.5 and abs({expression}) + y > 1")
    assert f"precision guard: {expression} needs f64" in str(caught.value)


def test_devices_lists_limits_or_says_what_is_missing(device, monkeypatch):
    def listed():
        return [row for row in command_rows("devices") if row["backend"] == device]

    assert all(row["available"] and "workgroups of" in row["detail"] for row in listed())
    monkeypatch.setenv(LIBRARIES[device], "/no/such/library")
    [row] = listed()
    assert not row["available"]
    assert "/no/such/library" in row["detail"]


def test_auto_takes_any_real_gpu_and_no_software_one(device, monkeypatch, tmp_path):
    for other, variable in LIBRARIES.items():
        if other != device:
            monkeypatch.setenv(variable, "/no/such/library")
    first = next(row for row in command_rows("devices") if row["backend"] == device)
    pq.write_table(pa.table({"v": np.arange(LARGE) % 7}), tmp_path / "t.parquet")
    sql = f"create table t as from '{tmp_path}/t.parquet'; explain select sum(v) from t"
    plan = command_rows("query", sql)
    if "software" in first["detail"]:
        assert plan["candidates"][-1]["backend"] == "gpu"
        assert "no GPU was found" in plan["reasons"][0]
    else:
        assert plan["candidates"][-1]["backend"] == device


def test_a_failing_device_costs_no_answer(emulator, monkeypatch):
    # This policy stays with the emulator, however slow it proves.
    auto = Pair("auto", policy="threshold").load(k=np.arange(LARGE) % 50, v=np.arange(LARGE))
    forced = Pair("cuda").load(k=np.arange(9), v=np.arange(9))
    # A warm-up that is still going may meet the fault before the query does, and says nothing.
    for _ in range(20):
        run_until_on_a_gpu(auto, GROUPED)
        with monkeypatch.context() as fault, warnings.catch_warnings(record=True) as notices:
            warnings.simplefilter("always")
            fault.setenv("SLUICE_EMULATOR_FAULT", "fail")
            assert auto.check(GROUPED).backend == "cpu"
            with pytest.raises(sluice.BackendError, match="CUDA failed while running a kernel"):
                forced.db.sql(GROUPED)
        if notices:
            break
    [notice] = notices
    assert issubclass(notice.category, RuntimeWarning)
    assert re.match("CUDA failed .* runs again on the CPU", str(notice.message))
    assert run_until_on_a_gpu(auto, GROUPED).backend == forced.check(GROUPED).backend == "cuda"
