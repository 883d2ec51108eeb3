import dask
import pytest
from distributed import Client

import sluice
import sluice.dask
from sluice.dask import _stages

# A local cluster gives up a worker that is absent this long after a death, even if that is because
# it has been killed again. The tests would then wait for it for ever.
dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})


def start_cluster(**options):
    return Client(dashboard_address=":0", processes=True, set_as_default=False, **options)


@pytest.fixture(scope="module")
def client():
    with start_cluster(n_workers=3, threads_per_worker=2, memory_limit=0) as client:
        yield client


@pytest.fixture
def db(client):
    with sluice.dask.connect(client, "cpu") as db:
        yield db


@pytest.fixture(params=["tree", "shuffle"])
def merging(request, monkeypatch):
    """Makes small results take the paths of large ones."""
    monkeypatch.setattr(_stages, "FAN_IN", 2)
    if request.param == "shuffle":
        monkeypatch.setattr(_stages, "MOST_TREE_BYTES", 0)
