"""A run's life: asking, the queue, recovery after a crash, its ending, and its stored report."""

from agent.runs.operations import BadQuestion, ask, bundle_of, credit_of, delete_session, stop
from agent.runs.stored_reports import UNFINISHED, answer_of, report_of

__all__ = [
    "UNFINISHED",
    "BadQuestion",
    "answer_of",
    "ask",
    "bundle_of",
    "credit_of",
    "delete_session",
    "report_of",
    "stop",
]
