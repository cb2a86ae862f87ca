"""What a user keeps between sessions: portfolios, a watchlist, schedules and alerts."""
