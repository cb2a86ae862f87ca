import gc
import shutil

import pytest
from django.db.models.signals import post_migrate
from hypothesis import settings as hypothesis_settings

from agent import saved_settings
from tests.support.shared import shared_folder, skip_outside_ci

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

pytest_plugins = [
    "tests.support.messages",
    "tests.support.mirror",
    "tests.support.site",
    "tests.support.services",
    "tests.support.tiers",
]


def pytest_sessionstart():
    # Tests hold a great many objects, and by default all of them would be searched for cycles again and again.
    gc.set_threshold(20_000, 20, 20)
    # VQuant uses none of Django's permissions, which would be created again after each test that empties the tables.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


def pytest_collection_finish():
    gc.freeze()


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                skip_outside_ci(f"needs {program}, which is not installed")


@pytest.fixture(scope="session")
def shared():
    return shared_folder()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A data folder of its own for each test, and no provider that would leave the machine."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VQUANT_HOME", str(folder))
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    monkeypatch.setattr(saved_settings, "_values", {})
    return folder
