import pytest


@pytest.fixture
def sec(mirror, monkeypatch):
    """The mirror, with the SEC as the only provider."""
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec")
    return mirror
