import json

import pytest

from tests.support import recordings


@pytest.fixture(autouse=True)
def only_yahoo(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo")


@pytest.fixture
def edit(mirror):
    """Serve a recording after `change` has altered the first result in it."""

    def serve(pattern, name, change):
        body = json.loads(recordings.recording(mirror.market, f"yahoo/{name}.json.gz")[2])
        change(next(iter(body.values()))["result"][0])
        mirror.override(pattern, json.dumps(body))

    return serve
