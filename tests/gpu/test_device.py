"""Compiling, residency, refusals and falling back."""

import numpy as np
import pytest

import sluice
from gpu.support import Pair, explain

LARGE = 2**22


def kernels_compiled(db, sql):
    return db.sql(f"explain analyze {sql}").to_arrow()["kernels_compiled"][0].as_py()


def test_moving_a_literal_compiles_nothing(cuda):
    rng = np.random.default_rng(0)
    rows = 70_000
    pair = Pair(cuda).load(
        x=rng.random(rows) * 1000, time=np.arange(rows), s=rng.choice(["a", "b", "c"], rows)
    )
    shape = (
        "select {0} + {1} * floor((x - {0}) / {1}::double), count(*) from t "
        "where time between {2} and {3} and s = '{4}' group by all"
    )
    assert kernels_compiled(pair.db, shape.format(0, 10, 0, 70_000, "a")) == 1
    for literals in [(5, 11, 20_000, 30_000, "b"), (-3, 9, 9, 8, "c"), (1, 12, -5, 99, "none")]:
        assert kernels_compiled(pair.db, shape.format(*literals)) == 0
        pair.check(shape.format(*literals))


def test_columns_take_turns_under_a_memory_limit(cuda):
    rng = np.random.default_rng(1)
    columns = {name: rng.integers(0, 2**32, 50_000) for name in "abc"}
    pair = Pair(cuda, memory_limit=450_000).load(**columns)
    for first, second in ["ab", "bc", "ca", "ab"]:
        assert pair.check(f"select sum({first}), max({second}) from t").backend == "cuda"
    with pytest.raises(sluice.BackendError, match=r"cannot run.*memory limit is 450000"):
        pair.db.sql("select sum(a), sum(b), sum(c) from t")


def test_auto_sends_large_tables_to_the_device_and_says_why_not(cuda):
    pair = Pair("auto").load(v=np.arange(LARGE))
    assert pair.check("select sum(v) from t").backend == "cuda"
    assert "too little work" in explain(pair.db, "select sum(v) from t where v < 9")["reasons"]
    refused = "select max(ln(v + 1)) from t"
    assert pair.check(refused).backend == "cpu"
    assert "ln and pow" in explain(pair.db, refused)["reasons"]


def test_a_forced_device_refuses_rather_than_use_the_cpu(cuda):
    db = Pair(cuda).load(v=np.arange(100_000)).db
    with pytest.raises(sluice.BackendError, match=r"cuda cannot run this query: ln and pow"):
        db.sql("select max(ln(v + 1)) from t")


def test_a_failing_device_costs_no_answer(emulator, monkeypatch):
    auto, forced = Pair("auto").load(v=np.arange(LARGE)), Pair("cuda").load(v=np.arange(9))
    sql = "select sum(v) from t"
    with monkeypatch.context() as fault:
        fault.setenv("SLUICE_EMULATOR_FAULT", "1")
        assert auto.check(sql).backend == "cpu"
        assert "CUDA failed" in explain(auto.db, f"analyze {sql}")["reasons"]
        with pytest.raises(sluice.BackendError, match="CUDA failed while running a kernel"):
            forced.db.sql(sql)
    assert auto.check(sql).backend == forced.check(sql).backend == "cuda"
