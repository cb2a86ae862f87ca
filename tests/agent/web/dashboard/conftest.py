import pytest

from tests.support.accounts import browser_of, member


@pytest.fixture
def admin():
    return browser_of(member("admin", admin=True))


@pytest.fixture
def ada():
    return member("ada")
