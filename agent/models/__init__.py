from agent.models.installation import Installation
from agent.models.ledger import Budget, LedgerEntry, Price
from agent.models.sessions import Attachment, Event, Message, Run, SearchText, Session, StoredEvidence, ToolCall

__all__ = [
    "Attachment",
    "Budget",
    "Event",
    "Installation",
    "LedgerEntry",
    "Message",
    "Price",
    "Run",
    "SearchText",
    "Session",
    "StoredEvidence",
    "ToolCall",
]
