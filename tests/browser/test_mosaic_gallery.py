import pytest

from browser.bridge import THREADS
from oracle.mosaic_gallery import MODES, replay


@pytest.mark.parametrize("mode", MODES)
def test_every_example_gets_duckdbs_answers(bridge, db, outside_data, mode):
    replay(outside_data, mode, lambda: bridge.connect(THREADS, 2), db.url_of)
