import pytest
from django.core.cache import cache

from tests.support.accounts import member


@pytest.fixture(autouse=True)
def no_attempts_yet():
    cache.clear()


@pytest.fixture
def admin():
    return member("admin", admin=True)


@pytest.fixture
def ada():
    return member("ada", email="ada@example.com")
