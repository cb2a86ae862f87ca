"""SEC EDGAR: statements, filings and holdings, with no key."""

from agent.market.sec.provider import Sec

PROVIDER = Sec
