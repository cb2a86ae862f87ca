"""How large a report may be."""

MAX_CHARACTERS = 1_000_000
MAX_LIST_DEPTH = 20
MAX_TABLE_CELLS = 100_000


class ReportTooLarge(ValueError):
    """The message names the limit that was passed."""
