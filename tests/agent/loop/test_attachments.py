"""Files of one name: each is kept, and each can be read."""

import json

import pytest
from click.testing import CliRunner

from agent import runs
from agent.loop.attachments import SessionFiles
from tests.support.messages import say, use
from tests.support.runs import answer, results
from vquant.cli import main

pytestmark = pytest.mark.django_db(transaction=True)
UP_10 = b"Date,Close\n2024-01-02,100\n2024-01-03,110\n"
UP_25 = b"Date,Close\n2024-01-02,100\n2024-01-03,125\n"


@pytest.mark.parametrize(
    "first, second, renamed",
    [
        ("p.csv", "p.csv", "p (2).csv"),
        ("p.csv", "P.CSV", "P (2).CSV"),
        ("x" * 251 + ".csv",) * 2 + ("x" * 247 + " (2).csv",),
    ],
    ids=["same", "case", "longest"],
)
def test_the_second_file_of_a_name_is_numbered(first, second, renamed):
    run = runs.ask("Compare them", [(first, UP_10), (second, UP_25)])
    assert dict(SessionFiles(run.session_id)) == {first: UP_10, renamed: UP_25}


def test_a_follow_ups_file_does_not_hide_an_earlier_one_and_the_model_is_told(claude):
    claude.script = [
        say("Seen."),
        say(use("read_file", name="p.csv"), use("read_file", name="p (2).csv")),
        say("Both."),
    ]
    first = answer(files=[("p.csv", UP_10)])
    answer(files=[("p.csv", UP_25)], session=first.session)
    told = claude.requests[1]["messages"][-1]["content"][0]["text"]
    assert '"p (2).csv": Renamed, as another file is called p.csv.' in told
    earlier, later = (result["content"] for result in results(claude.requests[2]))
    assert "110" in earlier and "125" in later


def test_a_file_that_is_attached_again_keeps_its_name():
    first = runs.ask("Compare them", [("p.csv", UP_10), ("p.csv", UP_25), ("p.csv", UP_10)])
    runs.stop(first)
    again = runs.ask("Once more", [("p.csv", UP_25)], session=first.session)
    names = [[file.name for file in run.attachments.all()] for run in (first, again)]
    assert names == [["p.csv", "p (2).csv"], ["p (2).csv"]]


@pytest.mark.parametrize("question", ["What is the return of p.csv?", "What is the return of my files?"])
def test_the_built_in_analyst_uses_both(question):
    run = answer(question, [("p.csv", UP_10), ("p.csv", UP_25)])
    verified = " ".join(claim.text for claim in runs.report_of(run).claims if claim.status == "verified")
    assert "10.0" in verified and "25.0" in verified


def test_the_command_line_keeps_both_and_says_what_the_second_is_called(tmp_path):
    attach = []
    for folder, data in (("a", UP_10), ("b", UP_25)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.csv").write_bytes(data)
        attach += ["--attach", str(tmp_path / folder / "p.csv")]
    for name, close in (("p.csv", 110), ("p (2).csv", 125)):
        result = CliRunner().invoke(main, ["tool", "read_file", "--args", json.dumps({"name": name}), *attach])
        assert json.loads(result.stdout)["rows"][-1]["close"] == close
        assert f'{attach[-1]} is attached as "p (2).csv"' in result.stderr
