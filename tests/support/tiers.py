"""Decide which tests are slow. All the others are the quick tier, which `./scripts/test --quick` runs."""

import pytest

from tests.support.shared import ROOT

SLOW_FIXTURES = {"browser", "postgres", "redis", "s3", "db", "transactional_db", "shared"}
SLOW_MARKERS = {"needs", "django_db"}
# Most tests here start the product, a sandbox or a converter as a process.
SLOW_FILES = (
    "tests/vquant/**/*.py",
    "tests/releases/*.py",
    "tests/sandbox/*.py",
    "tests/agent/web/**/*.py",
    "tests/reports/exports/**/*.py",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: leave out of the quick tier")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    slow_files = {path for pattern in SLOW_FILES for path in ROOT.glob(pattern)}
    for item in items:
        markers = {marker.name for marker in item.iter_markers()}
        if item.path in slow_files or markers & SLOW_MARKERS or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
    yield
    # The longest files start first, so that the parallel processes end together.
    longest = {item.path for item in items if {"browser", "postgres"}.intersection(item.fixturenames)}
    items.sort(key=lambda item: (item.path not in longest, item.path not in slow_files))
