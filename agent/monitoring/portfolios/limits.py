"""How much a user may keep."""

from agent.market.files.transactions import MAX_TRANSACTIONS

__all__ = ["MAX_HOLDINGS", "MAX_IMPORTS", "MAX_PORTFOLIOS", "MAX_PREVIEWS", "MAX_TRANSACTIONS", "Refused"]

MAX_PORTFOLIOS = 50
MAX_HOLDINGS = 1_000
MAX_IMPORTS = 2_000
MAX_PREVIEWS = 10


class Refused(Exception):
    """A change that was not made. Its message is for the user."""
