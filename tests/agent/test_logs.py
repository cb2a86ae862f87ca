import json
import logging
import sys
import uuid
from types import SimpleNamespace

import pytest

from agent import logs


def line(message, as_json=False, **extra):
    return logs.Formatter(as_json).format(logging.makeLogRecord({"msg": message, "levelname": "ERROR", **extra}))


@pytest.mark.parametrize(
    ("message", "secret"),
    [
        ("Refused sk-test-canary-key", "sk-test-canary-key"),
        ("GET https://example.com/quote?symbol=NVDA&apikey=abc123 failed", "abc123"),
        ("No answer from postgresql://vquant:hunter2@db/vquant", "hunter2"),
        ("No answer from redis://:hunter2@cache:6379/0", "hunter2"),
        ("Not Found: /accounts/setup/20b0e274d6a8d1885d095c49dff0c6b3/", "20b0e274"),
        ("Not Found: /s/Ab3dEf9h/figures/E1-1.png", "Ab3dEf9h"),
        ("Forbidden: /shares/Ab3dEf9h/revoke/", "Ab3dEf9h"),
    ],
)
def test_keys_passwords_and_secret_links_are_hidden(monkeypatch, message, secret):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-canary-key")
    assert secret not in line(message) and logs.MASK in line(message)


def test_a_traceback_hides_the_secret_of_the_link_that_was_asked_for():
    try:
        raise KeyError("Ab3d" + "Ef9h")
    except KeyError:
        written = line("Failed", exc_info=sys.exc_info(), request=SimpleNamespace(path="/s/Ab3dEf9h/"))
    assert "KeyError: '[hidden]'" in written


def test_a_json_line_names_its_run_and_keeps_ids_in_paths():
    run_id = uuid.uuid4()
    token = logs.run_id.set(run_id)
    written = json.loads(line(f"Not Found: /runs/{run_id}/retry/", as_json=True))
    logs.run_id.reset(token)
    assert (written["run_id"], written["message"]) == (str(run_id), f"Not Found: /runs/{run_id}/retry/")
