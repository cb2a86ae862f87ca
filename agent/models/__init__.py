from agent.models.alerts import Alert, MarketCheck
from agent.models.installation import Installation, SavedSetting
from agent.models.ledger import Budget, LedgerEntry, Price
from agent.models.portfolios import Portfolio, PortfolioImport, Position, Transaction
from agent.models.proposals import Proposal
from agent.models.schedules import Firing, InboxEntry, Schedule
from agent.models.sessions import Attachment, Event, Message, Run, SearchText, Session, ToolCall
from agent.models.stored import StoredData, StoredEvidence, StoredReport
from agent.models.versions import ReportVersion, StoredRefresh
from agent.models.watchlist import WatchedCompany

__all__ = [
    "Alert",
    "Attachment",
    "Budget",
    "Event",
    "Firing",
    "InboxEntry",
    "Installation",
    "LedgerEntry",
    "MarketCheck",
    "Message",
    "Portfolio",
    "PortfolioImport",
    "Position",
    "Price",
    "Proposal",
    "ReportVersion",
    "Run",
    "SavedSetting",
    "Schedule",
    "SearchText",
    "Session",
    "StoredData",
    "StoredEvidence",
    "StoredRefresh",
    "StoredReport",
    "ToolCall",
    "Transaction",
    "WatchedCompany",
]
