"""The sources that are a user's own, and no data provider's."""

from collections.abc import Container

# Earlier reports, theses and the watchlist. Only the numbers that such a result holds as values can be cited.
MEMORY = "memory"
# For credits alone. In evidence, a saved portfolio's provider is "file", since it is as private and as fixed as one.
SAVED_PORTFOLIO = "portfolio"


def credited(provider: str, values: Container[str]) -> str:
    """Whom a reader is told that a result with these values came from."""
    return SAVED_PORTFOLIO if provider == "file" and "saved_portfolio" in values else provider
