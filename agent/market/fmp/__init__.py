"""Financial Modeling Prep: the capabilities that it shares with other providers, and the endpoints it alone has."""

from agent.market.fmp.provider import FMP

PROVIDER = FMP
