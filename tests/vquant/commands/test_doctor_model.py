import os
import subprocess
import sys

from tests.support.messages import error, say


def model_call(folder, *options):
    command = [sys.executable, "-P", "-m", "vquant", "doctor", *options]
    environment = os.environ | {"VQUANT_HOME": str(folder)}
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return next(line for line in finished.stdout.splitlines() if "Model call" in line)


def test_doctor_offers_a_call_and_makes_one_only_when_asked(claude, tmp_path):
    claude.script = [error(400, "invalid_request_error", "anthropic-workspace-id is required"), say("OK")]
    assert "--try-model" in model_call(tmp_path)
    assert claude.requests == []

    refused = model_call(tmp_path, "--try-model")
    assert refused.startswith("!!") and "ANTHROPIC_WORKSPACE_ID" in refused
    assert model_call(tmp_path, "--try-model").startswith("ok")
    assert [request["max_tokens"] for request in claude.requests] == [200, 200]
