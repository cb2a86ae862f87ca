"""Discounted cash flow with one stage of growth and a Gordon terminal value."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.errors import QuantError, finite, positive

RATE_STEPS = (-0.02, -0.01, 0.0, 0.01, 0.02)
GROWTH_STEPS = (-0.01, -0.005, 0.0, 0.005, 0.01)


def value_dcf(
    base_cash_flow: float,
    growth: float,
    years: int,
    discount_rate: float,
    terminal_growth: float,
    net_debt: float,
    shares: float,
) -> dict[str, Any]:
    """enterprise_value, equity_value, value_per_share and their parts, for cash flows at each year's end.

    Also `cash_flows` by year, and `sensitivity`: the value per share by discount rate (rows) and terminal growth
    (columns), NaN where the rate does not exceed the growth.
    """
    finite("growth, discount rate and net debt", [growth, discount_rate, terminal_growth, net_debt])
    positive("base cash flow", base_cash_flow, "Growing a loss gives no value: give a normal year's base_cash_flow.")
    positive("number of shares", shares)
    positive("discount rate", discount_rate)
    if years < 1 or min(growth, terminal_growth) <= -1:
        raise QuantError("A DCF needs at least one year, and growth above -100%.")
    if discount_rate - terminal_growth < 1e-9:
        raise QuantError(
            f"The discount rate ({discount_rate:.2%}) must be above terminal growth ({terminal_growth:.2%}), or the "
            "terminal value is infinite. Raise the rate or lower the growth."
        )
    times = np.arange(1, years + 1)
    flows = base_cash_flow * (1.0 + growth) ** times

    def valued(rate: float, lasting_growth: float) -> dict[str, float]:
        explicit = float((flows / (1 + rate) ** times).sum())
        terminal = float(flows[-1] * (1 + lasting_growth) / (rate - lasting_growth))
        discounted = terminal / (1 + rate) ** years
        return {
            "value_per_share": (explicit + discounted - net_debt) / shares,
            "enterprise_value": explicit + discounted,
            "equity_value": explicit + discounted - net_debt,
            "present_value_of_cash_flows": explicit,
            "terminal_value": terminal,
            "present_value_of_terminal": discounted,
            "terminal_share": discounted / (explicit + discounted),
        }

    rates = [round(discount_rate + step, 12) for step in RATE_STEPS]
    growths = [round(terminal_growth + step, 12) for step in GROWTH_STEPS]
    grid = [[valued(r, g)["value_per_share"] if r > max(g, 0) else np.nan for g in growths] for r in rates]
    factors = (1.0 + discount_rate) ** -times
    by_year = {"cash_flow": flows, "discount_factor": factors, "present_value": flows * factors}
    return valued(discount_rate, terminal_growth) | {
        "cash_flows": pd.DataFrame(by_year, pd.Index(times, name="year")),
        "sensitivity": pd.DataFrame(grid, rates, growths),
    }
