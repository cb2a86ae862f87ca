import pytest

from tests.support.runs import scripted_tool


@pytest.fixture
def act():
    with scripted_tool() as spans:
        yield spans
