import pytest

from tests.support.fmp import Fmp


@pytest.fixture
def fmp(mirror, monkeypatch):
    return Fmp(mirror, monkeypatch)
