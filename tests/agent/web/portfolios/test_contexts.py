import pytest

from agent.market.config import MarketConfig
from agent.monitoring.portfolios import changes
from agent.web.portfolios.contexts import panel_context
from tests.support.accounts import member
from tests.support.portfolios import keep

pytestmark = pytest.mark.django_db(transaction=True)


def prices(context):
    return context.call("get_price_history", symbol="NVDA")


def test_panels_share_what_they_fetch_only_while_one_of_them_is_at_work():
    portfolio, config = keep(member("owner")), MarketConfig()
    with pytest.raises(RuntimeError), panel_context(portfolio, config) as first:
        with panel_context(portfolio, config) as second:
            fetched = prices(second)
        assert not first.inputs
        assert prices(first) is fetched
        raise RuntimeError
    with panel_context(portfolio, config) as later:
        assert prices(later) is not fetched


def test_another_portfolio_or_a_changed_one_shares_nothing():
    portfolio, namesake, config = keep(member("owner")), keep(member("other")), MarketConfig()
    with panel_context(portfolio, config) as first:
        changes.configure(portfolio, benchmark="MSFT")
        portfolio.refresh_from_db()
        for each in (portfolio, namesake):
            with panel_context(each, config) as second:
                assert second.portfolios is not first.portfolios
                assert prices(second) is not prices(first)
