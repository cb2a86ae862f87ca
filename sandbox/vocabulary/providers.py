"""The sources that are a user's own, and no data provider's."""

# Earlier reports, theses and the watchlist. Only the numbers that such a result holds as values can be cited.
MEMORY = "memory"
