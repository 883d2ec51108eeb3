import pytest

import sluice
from oracle.mosaic_gallery import MODES, replay


@pytest.mark.parametrize("mode", MODES)
def test_every_example_gets_duckdbs_answers(outside_data, mode):
    replay(outside_data, mode, lambda: sluice.connect("cpu"), str)
