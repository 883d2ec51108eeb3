"""The browser is slower to ask, so it takes a share of `--queries`."""

import pytest

from browser.bridge import SINGLE, THREADS, WEBGPU, Bridge, what_is_missing


@pytest.fixture(scope="session")
def bridge(tmp_path_factory):
    if reason := what_is_missing():
        pytest.skip(reason)
    bridge = Bridge(tmp_path_factory.mktemp("browser"))
    yield bridge
    bridge.close()


@pytest.fixture(scope="module", params=[THREADS, SINGLE, WEBGPU], ids=lambda tier: tier.name)
def tier(request):
    return request.param


@pytest.fixture(scope="module")
def connect(bridge):
    """Opens a connection that lasts until the module's tests are done."""
    opened = {}

    def connect(tier, threads=3):
        key = (tier, threads if tier.isolated else 1)
        if key not in opened:
            opened[key] = bridge.connect(*key)
        return opened[key]

    yield connect
    for db in opened.values():
        db.close()


@pytest.fixture(scope="module")
def db(connect):
    return connect(THREADS)
