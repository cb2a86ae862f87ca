import json
import signal
import subprocess
import sys

import pytest

from tests.support.messages import say
from tests.support.review import QUESTION

COMMAND = [sys.executable, "-P", "-m", "vquant"]


def vquant(folder, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True)


def test_with_no_key_and_no_network_a_review_is_written_on_sample_prices(tmp_path):
    finished = vquant(tmp_path, "ask", QUESTION, "--out", "out", "--json", "--format", "html")
    outcome = json.loads(finished.stdout)
    report = (tmp_path / "out/report.md").read_text()
    assert (finished.returncode, outcome["status"], outcome["error"]) == (0, "done", None)
    assert list(outcome) == ["status", "report", "figures", "claims", "usage", "error"]
    assert outcome["report"] == report
    # NVDA closed at $138.85 on the sample's last day.
    assert all(words in report for words in ("138.85", "2025-02-14", "RSI", "MACD", "o language model", "ample"))
    assert {claim["status"] for claim in outcome["claims"]} <= {"verified", "assumed"}
    figures = sorted((tmp_path / "out/figures").iterdir())
    assert len(figures) >= 2
    assert all(path.read_bytes().startswith(b"\x89PNG") and f"figures/{path.name}" in report for path in figures)
    assert "138.85" in (tmp_path / "out/report.html").read_text()


def test_the_database_is_whole_in_its_one_file_when_the_command_has_ended(tmp_path, monkeypatch):
    monkeypatch.setenv("VQUANT_HOME", str(tmp_path))
    assert vquant(tmp_path, "ask", "Hello").returncode == 0
    assert [path.name for path in tmp_path.glob("vquant.sqlite3*")] == ["vquant.sqlite3"]


def test_an_empty_question_fails_with_its_cause(tmp_path):
    finished = vquant(tmp_path, "ask", " ", "--json")
    outcome = json.loads(finished.stdout)
    assert (finished.returncode, outcome["status"]) == (1, "failed")
    assert "empty" in outcome["error"]


def test_an_interrupt_stops_the_run(tmp_path, claude):
    claude.script = [say("The first half, and the second.", hold_at="second", piece=5)]
    with subprocess.Popen([*COMMAND, "ask", "Why?", "--json"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert claude.holding.wait(90)
        process.send_signal(signal.SIGINT)
        outcome = json.load(process.stdout)
    assert (process.returncode, outcome["status"]) == (1, "cancelled")
    assert outcome["usage"]["cost_usd"] > 0


@pytest.mark.parametrize("command", [["ask", "Why?"], ["doctor"]])
def test_a_mistyped_setting_in_the_env_file_is_named(tmp_path, command):
    (tmp_path / ".env").write_text("VQUANT_RUN_BUDGET_USD=five\n")
    finished = vquant(tmp_path, *command)
    assert finished.returncode == 1
    assert "VQUANT_RUN_BUDGET_USD is not valid" in finished.stderr


def test_a_tilde_in_the_env_file_is_the_users_home(tmp_path, monkeypatch):
    monkeypatch.delenv("VQUANT_HOME")
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    (tmp_path / ".env").write_text("VQUANT_HOME=~/research\n")
    assert str(tmp_path / "me/research") in vquant(tmp_path, "doctor").stdout
    assert not (tmp_path / "~").exists()
