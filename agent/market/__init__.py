"""Market data: providers, filings and users' files."""
