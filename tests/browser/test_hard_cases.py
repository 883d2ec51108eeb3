"""The oracle's hard cases, on each tier of the browser."""

import pyarrow as pa
import pytest

import sluice
from oracle import test_hard_cases as cases
from oracle.compare import rows_of

# This one makes its own connections, to a back end that the native tests choose.
_same_bits = cases.test_a_float_sum_has_the_same_bits_everywhere
globals().update(
    (name, test)
    for name, test in vars(cases).items()
    if name.startswith("test_") and test is not _same_bits
)


@pytest.fixture
def run(tier, connect):
    db = connect(tier)

    def run(sql, **columns):
        if columns:
            db.register("t", pa.table(columns))
        return rows_of(db, sql)

    return run


@pytest.mark.parametrize("exponents", [1, 60, 1000])
def test_a_float_sum_has_the_same_bits_everywhere(tier, connect, exponents, monkeypatch):
    monkeypatch.setattr(sluice, "connect", connect)
    _same_bits(tier, exponents)
