"""Claude as organisations have it: by token, in workspaces, without data retention, and through gateways."""

import json
import logging

import pytest

from agent import logs
from agent.config import Config
from sandbox import interpreter
from tests.support.messages import error, say
from tests.support.runs import answer

pytestmark = pytest.mark.django_db(transaction=True)
TOKEN = "canary-gateway-token"


@pytest.fixture
def token(claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", TOKEN)


def test_a_token_alone_sets_up_a_model(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", TOKEN)
    assert Config().has_model


def test_a_token_is_sent_and_a_refused_one_is_named(claude, token):
    claude.script = [error(401, "authentication_error", "Invalid bearer token")]
    assert "ANTHROPIC_AUTH_TOKEN" in answer().error
    assert claude.headers[0]["Authorization"] == f"Bearer {TOKEN}"


def test_a_token_reaches_no_page_log_prompt_or_sandbox(claude, token):
    claude.script = [error(403, "permission_error", f"{TOKEN} may not use this model")]
    run = answer()
    logged = logs.Formatter().format(logging.makeLogRecord({"msg": f"Bearer {TOKEN}"}))
    assert "may not use this model" in run.error
    assert TOKEN not in json.dumps([run.error, logged, claude.requests, interpreter.environment(), repr(Config())])


@pytest.mark.parametrize(
    "words",
    [
        "anthropic-workspace-id is required when authenticating with an identity-linked API key",
        "This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header",
    ],
)
def test_a_key_that_needs_a_workspace_names_the_setting_that_mends_it(claude, monkeypatch, words):
    claude.script = [error(400, "invalid_request_error", words), say("Yes.")]
    assert "ANTHROPIC_WORKSPACE_ID" in answer().error
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_01")
    assert answer().status == "done"
    assert [headers.get("anthropic-workspace-id") for headers in claude.headers] == [None, "wrkspc_01"]


def test_zero_data_retention_names_the_setting_and_a_model_that_works(claude):
    words = "In order to access this model, your organization or workspace must have data retention enabled."
    claude.script = [error(400, "invalid_request_error", words)]
    failure = answer().error
    assert all(part in failure for part in ("30 days", "VQUANT_MODEL", "claude-opus-4-8"))


@pytest.mark.parametrize(
    ("model", "effort"),
    [
        ("anthropic/claude-haiku-4.5", None),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", None),
        ("claude-sonnet-4-20250514", None),
        ("claude-sonnet-4-6", "high"),
        ("anthropic.claude-opus-4-8", "xhigh"),
        ("anthropic/claude-haiku-5.5", "xhigh"),
    ],
)
def test_each_model_is_sent_only_what_it_takes(claude, monkeypatch, model, effort):
    monkeypatch.setenv("VQUANT_MODEL", model)
    monkeypatch.setenv("VQUANT_EFFORT", "xhigh")
    claude.script = [say("Yes.")]
    answer()
    (request,) = claude.requests
    assert (request["model"], "thinking" in request) == (model, bool(effort))
    assert request.get("output_config") == (effort and {"effort": effort})
