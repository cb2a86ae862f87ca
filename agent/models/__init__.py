from agent.models.ledger import Budget, LedgerEntry, Price
from agent.models.sessions import Attachment, Event, Message, Run, Session, StoredEvidence, ToolCall

__all__ = [
    "Attachment",
    "Budget",
    "Event",
    "LedgerEntry",
    "Message",
    "Price",
    "Run",
    "Session",
    "StoredEvidence",
    "ToolCall",
]
