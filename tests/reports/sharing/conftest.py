import pytest
from django.core.cache import cache

from agent.publishing import publish
from tests.support.sharing import finished


@pytest.fixture(autouse=True)
def fresh_limits(transactional_db, monkeypatch):
    """No count from another test, and no window that ends in the middle of this one."""
    cache.clear()
    monkeypatch.setattr("reports.sharing.gate.time", lambda: 1_800_000_000)


@pytest.fixture
def share():
    return publish(finished())
