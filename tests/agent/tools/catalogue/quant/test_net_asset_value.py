import numpy as np
import pytest

from sandbox.vocabulary.notes import of_kind
from tests.agent.tools.catalogue.quant.test_risk import LISTED, POSITIONS, returns, session
from tests.support.prices import noise

BOOK = b"Symbol,Quantity,Market Value\nAAA,10,$7000\nBBB,-5,-$2000\nCash,,$5000\n"
POUND = noise(300, 4) / 80


def test_value_at_risk_is_on_net_asset_value_with_cash_and_shorts(run):
    loss = -(0.7 * returns("AAA") - 0.2 * returns("BBB")).quantile(0.05)
    values = run("value_at_risk", context=session({"b.csv": BOOK}), symbol="b.csv", basis="nav").values
    names = ("var", "var_of_nav", "var_amount", "net_asset_value", "gross_exposure", "net_exposure")
    assert [values[name] for name in names] == pytest.approx([loss, loss, 10_000 * loss, 10_000, 0.9, 0.5])
    values = run("value_at_risk", context=session({"b.csv": BOOK}), symbol="b.csv").values
    assert [values[name] for name in names[:3]] == pytest.approx([2 * loss, loss, 10_000 * loss])


def test_a_book_that_is_net_short_has_risk_on_its_net_asset_value(run):
    context = session({"b.csv": b"Symbol,Value\nAAA,$2000\nBBB,-$3000\nCash,$11000\n"})
    values = run("risk_metrics", context=context, symbol="b.csv", basis="nav").values
    assert values["volatility"] == pytest.approx((0.2 * returns("AAA") - 0.3 * returns("BBB")).std() * np.sqrt(252))


def test_what_could_not_be_priced_is_measured_and_said_first(run):
    result = run("risk_metrics", context=session({"b.csv": POSITIONS}), symbol="b.csv", basis="nav")
    assert [result.values["unpriced_value"], result.values["unpriced_weight"]] == pytest.approx([1000, 1000 / 5200])
    assert result.notes[0] == "19.2% of net asset value could not be priced: ZZZQ."


def test_a_difference_from_the_files_total_leads_the_result(run):
    result = run("value_at_risk", context=session({"b.csv": BOOK + b"Total,,$25000\n"}), symbol="b.csv")
    assert result.notes[0].startswith("The rows come to 10,000.00 USD, but line 5 of the file says 25,000.00.")


def test_mixed_currencies_are_converted_at_a_rate_that_is_evidence():
    held = b"Symbol,Value,Currency\nAAA,3000,USD\nCCC.L,1000,GBP\nCash,100,GBP\n"
    context = session({"b.csv": held}, {"GBPUSD=X": (POUND, "USD")})
    read = context.run("read_file", {"name": "b.csv"})
    assert read.result.values["net_asset_value"] == pytest.approx(3000 + 1100 * POUND.iloc[-1])
    (rates,) = read.inputs
    assert f"GBPUSD=X on {POUND.index[-1]:%Y-%m-%d}, in {rates}" in of_kind(read.result.notes, "caveat")[0]


@pytest.mark.parametrize(("ratio", "warned"), [(1.02, False), (0.1, True)])
def test_a_ticker_that_may_be_another_companys_is_pointed_out(run, ratio, warned):
    dollar = 1 / POUND
    pence = 100 * ratio * LISTED["AAA"][0].iloc[-1] * dollar.iloc[-1]
    context = session(
        {"b.csv": f"Code,Units held,Price (pence)\nAAA,10,{pence}\n".encode()}, {"USDGBP=X": (dollar, "GBP")}
    )
    notes = of_kind(run("risk_metrics", context=context, symbol="b.csv").notes, "suspect")
    assert ["another company's ticker" in note for note in notes] == [True] * warned
