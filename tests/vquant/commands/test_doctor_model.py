from tests.support.messages import error, say
from tests.support.processes import vquant


def model_call(*options):
    finished = vquant("doctor", *options)
    return next(line for line in finished.stdout.splitlines() if "Model call" in line)


def test_doctor_offers_a_call_and_makes_one_only_when_asked(claude):
    claude.script = [error(400, "invalid_request_error", "anthropic-workspace-id is required"), say("OK")]
    assert "--try-model" in model_call()
    assert claude.requests == []

    refused = model_call("--try-model")
    assert refused.startswith("!!") and "ANTHROPIC_WORKSPACE_ID" in refused
    assert model_call("--try-model").startswith("ok")
    assert [request["max_tokens"] for request in claude.requests] == [200, 200]


def test_a_local_servers_answer_is_not_credited_to_claude(claude, monkeypatch):
    monkeypatch.delenv("VQUANT_PROFILE")
    claude.front_page, claude.script = b"Ollama is running", [say("OK")]
    assert "A local model answered at" in model_call("--try-model")
    assert "claude-" not in vquant("doctor").stdout
