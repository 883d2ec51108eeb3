"""Kernels that one connection or process compiles, and a later one finds on disk."""

import os
import shutil

import numpy as np
import pytest

from gpu.support import Pair
from gpu.test_device import GROUPED, kernels_compiled
from gpu.test_drivers import Machine

ROWS = 100_000
# With the kernels that each needs. None is compiled ahead in vain.
QUERIES = {
    GROUPED: 1,
    "select v, count(*) from t group by v": 2,
    "select v from t where k = 3": 3,
    "select v from t where k < 9 order by x desc, v limit 5": 4,
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_KERNEL_CACHE", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


@pytest.fixture
def connect(device):
    def connect():
        x = np.random.default_rng(0).integers(0, 10**6, ROWS)
        return Pair(device).load(k=np.arange(ROWS) % 50, v=np.arange(ROWS), x=x)

    return connect


@pytest.mark.parametrize("sql", QUERIES)
def test_a_later_connection_compiles_nothing(device, connect, folder, sql):
    assert kernels_compiled(connect().db, sql) == QUERIES[sql]
    pair = connect()
    assert kernels_compiled(pair.db, sql) == (QUERIES[sql] if device == "webgpu" else 0)
    pair.check(sql)


def test_a_damaged_or_deleted_cache_is_made_again(device, connect, folder):
    if device == "webgpu":
        pytest.skip("wgpu gives no access to what it compiles")

    def damage():
        for file in folder.iterdir():
            file.write_bytes(file.read_bytes()[:-9] + b"damaged..")

    connect().check(GROUPED)
    for harm in (damage, lambda: shutil.rmtree(folder)):
        harm()
        pair = connect()
        assert kernels_compiled(pair.db, GROUPED) == 1
        pair.check(GROUPED)
        assert kernels_compiled(connect().db, GROUPED) == 0


def test_the_router_prices_a_stored_kernel_as_a_load(cuda, folder):
    first, second = (Pair(cuda).load(k=np.arange(ROWS) % 50, v=np.arange(ROWS)) for _ in range(2))
    assert "to compile" in str(second.db.sql(f"explain {GROUPED}"))
    first.check(GROUPED)
    assert "to load its kernel" in str(second.db.sql(f"explain {GROUPED}"))


LOADS_NVRTC = """
assert total(connect("cuda")) == "cuda"
with open("/proc/self/maps") as maps:
    notices.append("libnvrtc.so.13.2" in maps.read())
"""
COUNTS_KERNELS = """
report = connect("cuda").sql("explain analyze select sum(v), count(*) from t group by k").to_arrow()
notices += report["kernels_compiled"].to_pylist()
"""


@pytest.fixture
def with_cache(tmp_path):
    machine = Machine(tmp_path)
    machine.set(kernel_cache=str(machine.folder / "kernels"))
    machine.install_nvrtc("13.2")
    assert machine.python(LOADS_NVRTC) == [True]
    return machine


def test_a_new_process_loads_nvrtc_only_for_a_new_kernel(with_cache):
    assert with_cache.python(LOADS_NVRTC) == [False]
    other_shape = 'connect("cuda").sql("select max(k) from t where v > 5")'
    assert with_cache.python(other_shape + LOADS_NVRTC) == [True]


@pytest.mark.parametrize("change", ["card", "driver", "nvrtc"])
def test_kernels_of_another_card_driver_or_compiler_are_not_used(with_cache, change):
    if change == "card":
        with_cache.set(emulator_cards="120")
    elif change == "driver":
        with_cache.set(emulator_driver="13030")
    else:
        os.utime(with_cache.folder / "libnvrtc.so.13.2", (0, 0))
    assert with_cache.python(COUNTS_KERNELS) == [1]
    assert with_cache.python(COUNTS_KERNELS) == [0]


def test_a_stored_kernel_that_the_driver_refuses_is_compiled_again(with_cache):
    with_cache.set(emulator_fault="first-load")
    assert with_cache.python(LOADS_NVRTC) == [True]
