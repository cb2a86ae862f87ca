"""Yahoo Finance: no key, and listings all over the world. Unofficial, and meant for personal use."""

from agent.market.yahoo.companies import Companies
from agent.market.yahoo.sentiment import Sentiment
from agent.market.yahoo.statements import Statements


class Yahoo(Companies, Sentiment, Statements):
    pass


PROVIDER = Yahoo
