"""The review of a finished answer: a second reader for its wording, and edits to the passages that are flagged."""
