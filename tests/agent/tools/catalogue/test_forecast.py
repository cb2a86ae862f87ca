import pytest

from agent.bundles.bundle import build
from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.checking.reading import read
from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from sandbox.forecast.model import Model
from sandbox.forecast.residual_income import ResidualIncome
from tests.support.exports import workbook
from tests.support.forecast import differences, named
from tests.support.market import asked, by_key, run
from tests.support.mirror import on_recordings
from tests.support.statements import Steady, context_with

AFTER_APPLES_10K = "2024-11-15"


class Bank(Steady):
    def income_statement(self, symbol, period, limit):
        result = super().income_statement(symbol, period, limit)
        result.values["company_kind"] = "bank"
        return result


def test_apple_balances_from_its_filed_totals_and_its_workbook_holds_the_same_value(mirror):
    result = run("forecast_company", symbol="AAPL", years=3, discount_rate=0.09, revenue_growth=0.05)
    rows = by_key(result)
    assert [key for key, row in rows.items() if row["forecast"]] == ["FY2025", "FY2026", "FY2027"]
    assert (rows["FY2024"]["total_assets"], rows["FY2024"]["total_equity"]) == (364_980e6, 56_950e6)
    assert rows["FY2027"]["revenue"] == pytest.approx(391_035e6 * 1.05**3)
    assert all(abs(row["total_assets"] - row["total_liabilities"] - row["total_equity"]) < 1 for row in rows.values())
    assert result.values["adjusted_net_debt"] == (106_629 - 29_943 - 35_228 + 11_534) * 1e6
    book = workbook(result.files[0].data, values=True)
    assert named(book, "value_per_share")[0].value == pytest.approx(result.values["value_per_share"], rel=1e-9)
    assert named(book, "discount_rate")[0].value == 0.09
    assert not asked(mirror, "treasury")


def test_a_memo_on_the_model_is_checked_and_its_bundle_replays(mirror, tmp_path):
    context = new_context(Market())
    evidence = context.run("forecast_company", {"symbol": "AAPL", "revenue_growth": 0.05, "discount_rate": 0.09}, "E90")
    values = evidence.result.values
    memo = (
        f"# Apple\n\nThe value per share is [${values['value_per_share']:.2f}](ev:E90.value_per_share) at a discount "
        "rate of [9%](ev:E90.discount_rate). Revenue was [$391.0B](ev:E90.revenue[FY2024]) in FY2024. With growth of "
        "[5%](ev:E90.revenue_growth[FY2025]), FY2025 revenue is [$410.6B](ev:E90.revenue[FY2025]). The bear case is "
        f"[${values['bear_value_per_share']:.2f}](ev:E90.bear_value_per_share).\n\n"
        + "\n\n".join(
            f"![Table](table:{values[name]})" for name in ("scenarios", "bridge", "sensitivity", "operations")
        )
    )
    claims = read(memo, context.store.get).claims
    assert [claim.status for claim in claims[:6]] == ["verified", "assumed", "verified", "assumed"] + ["verified"] * 2
    assert {claim.status for claim in claims[6:]} == {"verified", "assumed"}
    assert claims[2].cited[0].form == "10-K"
    (tmp_path / "bundle.zip").write_bytes(build(memo, context.store.get))
    replayed = replay(open_bundle(tmp_path / "bundle.zip"))
    assert replayed.identical and "forecast_company" in {each.tool for each in replayed.calculations}
    digest = context.tools["forecast_company"].digest(evidence)
    assert "FY2029,true" in digest and "Left out" not in digest and len(digest) < 4_000


@on_recordings
def test_apple_by_product_with_its_cost_of_capital():
    arguments = {"segments": "product", "segment_growth": {"services": 0.12, "products": 0}}
    result = run("forecast_company", as_of=AFTER_APPLES_10K, symbol="AAPL", **arguments)
    assert by_key(result)["FY2025"]["revenue"] == pytest.approx((294_866 + 96_169 * 1.12) * 1e6)
    assert result.values["risk_free_rate"] == 0.0443 and 0.8 < result.values["beta"] < 1.4
    assert result.values["shares"] == pytest.approx(15_115.823e6 * 15_408.095 / 15_343.783, rel=1e-6)
    assert differences(Model.restored(result.values), result.files[0].data) == []


def test_what_is_missing_is_named():
    with pytest.raises(ToolError, match="FY2024 lack total liabilities"):
        context_with(Steady()).run("forecast_company", {"symbol": "ACME"})


def test_a_bad_assumption_is_explained():
    with pytest.raises(ToolError, match="must exceed terminal growth"):
        context_with(Steady(total_liabilities=1_200)).run("forecast_company", {"symbol": "ACME", "discount_rate": 0.02})


def test_a_doubtful_figure_marks_the_value_and_its_tables_but_not_revenue():
    context = context_with(Steady({("ACME", 2024, "total_debt"): "it exceeds liabilities"}, total_liabilities=1_200))
    result = context.run("forecast_company", {"symbol": "ACME"}).result
    assert "it exceeds liabilities" in result.doubt("value_per_share")
    assert "it exceeds liabilities" in result.doubt("bear_value_per_share")
    assert not result.doubt("revenue", result.rows[-1])
    assert context.store.get(result.values["sensitivity"]).result.has_doubts
    assert named(workbook(result.files[0].data), "value_per_share")[0].comment


def test_a_bank_is_refused_and_valued_by_residual_income():
    context = context_with(Bank())
    with pytest.raises(ToolError, match=r"is a bank.*value_residual_income"):
        context.run("forecast_company", {"symbol": "ACME"})
    terms = {"cost_of_equity": 0.1, "long_run_return": 0.125, "payout_ratio": 0.8}
    values = context.run("value_residual_income", {"symbol": "ACME", **terms}).result.values
    # It earns 100 on 800 and keeps a fifth, so it grows by the terminal 2.5%: price to book is (12.5 − 2.5) / 7.5.
    assert values["value_per_share"] == pytest.approx(800 * 10 / 7.5 / 50)


def test_a_return_that_only_meets_its_cost_is_worth_book_value():
    assert ResidualIncome(500, 0.1, 0.1, 0.3, 0.1, 0.02, 7).totals()["equity_value"] == pytest.approx(500)
