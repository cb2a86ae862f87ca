from agent.models.installation import Installation, SavedSetting
from agent.models.ledger import Budget, LedgerEntry, Price
from agent.models.sessions import Attachment, Event, Message, Run, SearchText, Session, ToolCall
from agent.models.stored import StoredData, StoredEvidence, StoredReport

__all__ = [
    "Attachment",
    "Budget",
    "Event",
    "Installation",
    "LedgerEntry",
    "Message",
    "Price",
    "Run",
    "SavedSetting",
    "SearchText",
    "Session",
    "StoredData",
    "StoredEvidence",
    "StoredReport",
    "ToolCall",
]
