"""A filing's printed tables as data, tagged or not. See docs/filings.md."""
