"""Yahoo Finance: no key, and listings all over the world. Unofficial, and meant for personal use."""

from agent.market.yahoo.companies import Companies
from agent.market.yahoo.statements import Statements


class Yahoo(Companies, Statements):
    pass


PROVIDER = Yahoo
