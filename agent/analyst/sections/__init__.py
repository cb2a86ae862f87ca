"""A module for each kind of section, which is a function from a Fetcher, a Request and its subjects to Markdown."""
