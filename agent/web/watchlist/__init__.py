"""The watchlist's page."""
