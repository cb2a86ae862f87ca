"""A run's life: asking, the queue, recovery after a crash, and its ending."""

from agent.runs.operations import UNFINISHED, BadQuestion, ask, author_of, bundle_of, delete_session, report_of, stop

__all__ = ["UNFINISHED", "BadQuestion", "ask", "author_of", "bundle_of", "delete_session", "report_of", "stop"]
