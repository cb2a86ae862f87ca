import pytest

from agent.checking.reading import read
from agent.tools.toolbox import new_context
from tests.support.analyst import ask

pytestmark = pytest.mark.slow
HELD = b"Symbol,Quantity,Market Value\nNVDA,100,$14000\nAAPL,-10,-$2000\n912797AA1,5000,$5000\nCash,,$3000\n"


def test_the_first_sentence_says_how_much_could_not_be_priced(mirror):
    answer = ask("Risk report on my portfolio", attachments={"held.csv": HELD})
    first = answer.opening.partition("value at risk")[0]
    assert first.startswith("The results leave out") and "weight is [25.0%]" in first and "[$5,000" in first
    assert "gross exposure is [105.0%]" in answer.text and "net exposure is [85.0%]" in answer.text
    assert answer.doubtful == []


def test_a_difference_from_the_files_total_stands_before_any_number(mirror):
    answer = ask("What is my portfolio worth?", attachments={"held.csv": HELD + b"Total,,$90000\n"})
    assert answer.opening.startswith("> **Check the file.**") and "says 90,000.00" in answer.opening
    assert answer.text.count("says 90,000.00") == 1 and "net asset value is [$20,000" in answer.text
    assert answer.doubtful == []


def test_a_report_that_is_silent_on_a_difference_and_on_unpriced_holdings_gets_notices(mirror):
    context = new_context(attachments={"held.csv": HELD + b"Total,,$90000\n"})
    risk = context.run("value_at_risk", {"symbol": "held.csv"})
    report = read(f"It is worth [$20,000](ev:{risk.id}.net_asset_value).", context.store.get)
    difference, unpriced = report.notices[:2]
    assert "says 90,000.00" in difference
    assert "25.0% of net asset value" in unpriced and "912797AA1" in unpriced
