import pytest


@pytest.fixture(params=["direct", "frequency", "trigram"])
def method(request, monkeypatch):
    """Forces each method of phase 1 in turn."""
    monkeypatch.setenv("SLUICE_SEARCH", request.param)
    return request.param
