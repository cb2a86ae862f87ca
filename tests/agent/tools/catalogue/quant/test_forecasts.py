from datetime import date

import numpy as np
import pytest

from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support.prices import as_csv, from_returns, noise, reference, sp500


def test_a_simulation_of_sample_prices_has_a_fan_and_a_histogram_that_say_so(run):
    result = run("simulate_paths", symbol="nvda")
    assert [figure.caption for figure in result.figures] == [
        "NVDA: 10,000 simulated paths (sample data, not current)",
        "NVDA: simulated price after 252 trading days (sample data, not current)",
    ]
    values = result.values
    assert (values["start"], values["end"], values["spot"]) == ("2020-02-18", "2025-02-14", pytest.approx(138.85))
    assert values["mean"] == pytest.approx(138.85 * np.exp(values["drift"]), rel=0.02)
    assert result.source.sample and result.calculation.seed == 42
    assert "drift" not in result.calculation.assumed


def test_a_simulation_of_a_weekly_file_estimates_yearly_figures_up_to_the_as_of_date(run):
    prices = noise(400, size=0.03, frequency="W")
    context = new_context(Market(date(2021, 1, 1)), attachments={"weekly.csv": as_csv(prices)})
    values, known = run("simulate_paths", context=context, symbol="weekly.csv", drift=0).values, prices[:"2021-01-01"]
    assert values["spot"] == pytest.approx(known.iloc[-1])
    assert values["volatility"] == pytest.approx(np.log(known).diff().std() * np.sqrt(52))


def test_garch_on_an_attached_file_gives_archs_parameters(run, shared):
    expected = reference(shared)["garch"]["fits"]["normal"]["params"]
    values = run("fit_garch", {"sp500.csv": as_csv(sp500())}, symbol="sp500.csv").values
    omega, alpha, beta = expected["omega"], expected["alpha[1]"], expected["beta[1]"]
    assert [values["omega"] * 1e4, values["alpha"], values["beta"]] == pytest.approx([omega, alpha, beta], abs=1e-3)
    assert values["long_run_volatility"] == pytest.approx(np.sqrt(252 * omega / (1 - alpha - beta)) / 100, abs=1e-3)


@pytest.mark.parametrize("tool", ["simulate_paths", "fit_garch", "value_at_risk", "risk_metrics"])
@pytest.mark.parametrize(("returns", "message"), [([0] * 300, "p.csv is flat"), ([0.01, -0.02], "too short")])
def test_a_flat_or_short_file_is_explained(run, tool, returns, message):
    with pytest.raises(ToolError, match=message):
        run(tool, {"p.csv": as_csv(from_returns(returns))}, symbol="p.csv")


@pytest.mark.parametrize(("volatility", "message"), [(-0.2, "above zero, not -0.2"), (30, "0.3 for 30%")])
def test_a_negative_volatility_or_one_in_percent_is_explained(run, volatility, message):
    with pytest.raises(ToolError, match=message):
        run("simulate_paths", spot=100, drift=0.05, volatility=volatility)
