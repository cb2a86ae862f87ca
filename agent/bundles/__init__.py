"""A report with all that it was computed from, and its replay."""
