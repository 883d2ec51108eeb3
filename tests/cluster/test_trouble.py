"""Workers that die, and data that outgrows them."""

import os
import signal
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import WorkerPlugin
from distributed.utils import key_split

import sluice
import sluice.dask
from cluster.conftest import start_cluster
from oracle.compare import rows_of


class DieOnce(WorkerPlugin):
    """The first worker to start a task of that name is killed, with all that it holds."""

    name = "die-once"

    def __init__(self, task, marker):
        self.task, self.marker = task, marker

    def transition(self, key, start, finish, **_):
        if finish != "executing" or self.task not in key_split(key):
            return
        try:
            self.marker.touch(exist_ok=False)
        except FileExistsError:
            return
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture
def numbers(db, tmp_path):
    row = np.arange(60_000)
    pq.write_table(
        pa.table({"k": row % 1000, "x": np.sqrt(row)}), tmp_path / "t.parquet", row_group_size=5000
    )
    db.register("t", tmp_path / "t.parquet", 6)
    return tmp_path


def test_a_worker_that_dies_in_mid_query_costs_no_answer(db, client, numbers, merging, request):
    sql = "select k, sum(x), count(distinct x) from t group by k order by k"
    expected = rows_of(sluice.connect("cpu"), sql.replace("from t", f"from '{numbers}/t.parquet'"))
    for task in "scan", "gather" if "shuffle" in request.node.name else "merge":
        client.wait_for_workers(3, timeout=300)
        client.register_plugin(DieOnce(task, numbers / task))
        try:
            assert rows_of(db, sql) == expected
        finally:
            client.wait_for_workers(3, timeout=300)
            client.unregister_worker_plugin(DieOnce.name)
        assert (numbers / task).exists()


def test_a_lost_partition_is_not_read_from_a_changed_file(db, client, numbers):
    pq.write_table(pa.table({"k": [1], "x": [1.0]}), numbers / "t.parquet")
    client.register_plugin(DieOnce("scan", numbers / "scan"))
    try:
        with pytest.raises(sluice.FileError, match="has changed since it was registered"):
            db.sql("select count(*) from t")
    finally:
        client.wait_for_workers(3, timeout=300)
        client.unregister_worker_plugin(DieOnce.name)


def test_a_dataset_larger_than_the_cluster_spills(tmp_path):
    limit, files, rows = 500 * 10**6, 70, 10**6
    values = np.random.default_rng(0).integers(0, 2**62, (2, rows))
    pq.write_table(
        pa.table({"a": values[0], "b": values[1]}), tmp_path / "0.parquet", use_dictionary=False
    )
    for index in range(1, files):
        (tmp_path / f"{index}.parquet").hardlink_to(tmp_path / "0.parquet")
    with start_cluster(n_workers=2, threads_per_worker=1, memory_limit=limit) as client:
        db = sluice.dask.connect(client, "cpu")
        db.register("t", tmp_path)
        assert (
            sum(client.gather(client.map(sys.getsizeof, db._tables[b"t"][1].partitions)))
            > 2 * limit
        )
        total = files * sum(map(int, values[0][values[1] < 2**60]))
        assert rows_of(db, f"select sum(a) from t where b < {2**60}") == [(total,)]
        assert any(client.run(lambda dask_worker: len(dask_worker.data.disk)).values())
