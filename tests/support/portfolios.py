"""Saved portfolios for tests, made as the pages make them."""

from agent.loop.portfolios import contents_of
from agent.models import Portfolio
from agent.monitoring.portfolios import changes, previews

HEADER = "Date,Type,Symbol,Quantity,Price,Amount\n"
# At the sample data's closes of those days.
FIRST_HALF = "2019-01-02,Deposit,,,,10000\n2019-01-02,Buy,MSFT,50,101.12,-5056\n2019-03-14,Dividend,MSFT,,,23\n"
SECOND_HALF = "2019-07-01,Buy,NFLX,10,374.60,-3746\n2019-12-31,Fee,,,,-20\n"
TRANSACTIONS = HEADER + FIRST_HALF + SECOND_HALF
POSITIONS = "Symbol,Quantity,Market value,Cost basis\nNVDA,100,,4000\nTSLA,20,,3000\nCash,,1500,\n"


def read(owner, text, portfolio=None, file="broker.csv", **choices):
    return previews.preview(owner.id, file, text if isinstance(text, bytes) else text.encode(), portfolio, **choices)


def keep(owner, text=POSITIONS, name="Retirement", **choices):
    return Portfolio.objects.get(id=changes.save(read(owner, text, **choices), name).portfolio_id)


def add(portfolio, text):
    return changes.save(read(portfolio.owner, text, portfolio))


def contents(portfolio):
    saved = contents_of(Portfolio.objects.get(id=portfolio.id))
    return list(saved.positions or saved.transactions)
