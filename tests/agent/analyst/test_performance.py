import pytest
from pytest import approx

from tests.support.analyst import ask
from tests.support.transactions import plain

# The trades are at those days' closes. NVDA closed at 106.74 at the end of 2016, and at 193.50 a year later.
FILES = {
    "t.csv": plain("2016-01-04,Deposit,,,,3237", "2016-01-04,Buy,NVDA,100,32.37,", "2018-03-01,Sell,NVDA,50,232.21,")
}


def measured(answer):
    return [o.evidence for outcomes in answer.rounds for o in outcomes if o.call.name == "portfolio_performance"][-1]


def test_how_has_my_portfolio_done():
    answer = ask("How has my portfolio done?", attachments=FILES)
    assert answer.opening.startswith("The time-weighted return of t.csv was")
    assert "money-weighted return" in answer.opening
    assert answer.text.count("](figure:") == answer.text.count("](table:") == 2
    assert answer.doubtful == answer.unconfirmed == []


def test_a_year_runs_from_the_close_before_it_and_a_named_index_is_the_benchmark():
    answer = ask("How did my portfolio do in 2017 against the Nasdaq?", attachments=FILES)
    assert "benchmark return" in answer.text and answer.doubtful == []
    values = measured(answer).result.values
    assert (values["twr"], values["benchmark"]) == (approx(193.50 / 106.74 - 1, abs=1e-5), "^IXIC")


@pytest.mark.parametrize(
    "question",
    ["What is my IRR?", "How much have I made?", "What are my realised gains?", "What's my portfolio worth?"],
)
def test_other_wordings(question):
    assert "portfolio_performance" in [call.name for call in ask(question, attachments=FILES).calls]


def test_a_missing_price_is_named_and_no_return_is_given():
    answer = ask("How has my portfolio done?", attachments={"t.csv": FILES["t.csv"] + b"\n2018-03-01,Buy,NOPE,1,5,"})
    assert "could not be calculated" in answer.opening and "NOPE" in answer.opening
    assert ".twr" not in answer.text and ".value)" not in answer.text


@pytest.mark.parametrize("weights", ["60% KO, 30% PEP and 10% cash", "KO 60% PEP 30% cash 10%"])
def test_rebalancing_to_given_weights(weights):
    files = {"p.csv": b"Symbol,Quantity,Market value\nKO,10,$500\nPEP,5,$500"}
    answer = ask(f"Rebalance my portfolio to {weights}", attachments=files)
    assert {row["key"]: row["quantity"] for row in answer.rounds[-1][0].evidence.result.rows} == {"KO": 2, "PEP": -2}
    assert "amount sold is [$200" in answer.opening and answer.doubtful == []
