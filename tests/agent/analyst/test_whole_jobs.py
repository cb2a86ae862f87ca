"""A job as it would be handed to a colleague: with its reader, its format and its emphasis."""

import pytest

from agent.analyst.understanding.request import understand
from tests.support.analyst import ask

MINE = {"mine.csv": b"Symbol,Quantity,Market Value\nNVDA,10,30000\nCash,,10000\n"}


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        (
            "Build a five-year model of AAPL and value it. I need to send it to my PM as a PDF with the Excel model.",
            "model",
        ),
        ("Build a model of AAPL for our IC, in Excel and PDF", "model"),
        ("Review AAPL for my client and export it as a PDF", "review"),
        ("Comps for AAPL: is it cheap or dear?", "comparison"),
        ("Short note on AAPL's revenue", "figures"),
        ("AAPL earnings note with a focus on its segments", "segments"),
    ],
)
def test_the_reader_and_the_format_are_not_companies(question, topic):
    request = understand(question, [])
    assert ([each.text for each in request.symbols], request.unknown) == (["AAPL"], [])
    assert topic in request.topics


def test_philip_morris_is_still_a_company():
    assert [each.text for each in understand("Compare MO to PM", []).symbols] == ["MO", "PM"]


def test_a_note_on_segments_and_end_markets():
    request = understand(
        "Write an earnings note on NVDA's latest quarter, focused on its segments and end markets: what grew, "
        "what didn't, and segment profitability.",
        [],
    )
    assert (request.unknown, request.breakdowns) == ([], ["segment", "product"])
    assert request.topics.keys() >= {"earnings", "segments"}


@pytest.mark.parametrize(
    "question",
    ["What is the risk in my portfolio, and what are its factor exposures?", "Show my portfolio's risk and factors"],
)
def test_risk_and_factors_together(question):
    request = understand(question, list(MINE))
    assert (request.topics.keys(), request.unknown) == ({"risk", "factors"}, [])


@pytest.mark.parametrize("question", ["Risk report on {}", "Show the factor exposure of {}"])
def test_the_past_of_todays_weights_is_not_passed_off_as_the_accounts_record(question):
    held = ask(question.format("mine.csv"), attachments=MINE)
    assert "as if held throughout" in held.text
    assert held.unconfirmed == []
    assert "as if held" not in ask(question.format("NVDA")).text
