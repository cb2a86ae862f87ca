from datetime import date, timedelta

import pytest

from agent.analysis.estimates import next_twelve_months
from agent.tools.toolbox import new_context
from tests.support.fmp import Fmp

IN_DOLLARS = {"currency": "USD", "price_currency": "USD"}


def test_fmps_estimates_are_weighed_into_the_next_twelve_months_unless_the_price_is_old_or_foreign(mirror, monkeypatch):
    fmp, today = Fmp(mirror, monkeypatch), date.today()
    fmp.answer("profile", [{"symbol": "X", "currency": "USD", "isAdr": False}])
    fmp.answer("income-statement", [{"symbol": "X", "date": "2024-12-31", "reportedCurrency": "USD"}])
    years = [(today + timedelta(73 + 365), 2), (today + timedelta(73), 1)]
    estimates = [{"date": str(end), "revenueAvg": 100 * n, "ebitdaAvg": 30 * n, "epsAvg": n} for end, n in years]
    fmp.answer("analyst-estimates", estimates)

    def expected(metrics, day):
        return next_twelve_months(new_context(), "X", metrics, str(day))

    # A fifth of the twelve months lies in this fiscal year.
    assert expected(IN_DOLLARS, today) == pytest.approx({"ntm_revenue": 180, "ntm_ebitda": 54, "ntm_eps_diluted": 1.8})
    assert expected(IN_DOLLARS, today - timedelta(60)) == {}
    assert expected(IN_DOLLARS | {"currency": "TWD"}, today) == {}
