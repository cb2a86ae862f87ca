"""A market that changes between checks, on the loopback mirror."""

import json
from datetime import datetime, timedelta

from django.utils import timezone

from agent.market.cache import store
from agent.market.config import MarketConfig
from tests.support import yahoo
from tests.support.sec import Filing

NEW_YORK = yahoo.NEW_YORK
REVENUE = "RevenueFromContractWithCustomerExcludingAssessedTax"
APPLE_10K_2025 = Filing("0000320193-25-000079", "10-K", "2025-10-31", "2025-09-27", fiscal="FY2025").table(
    ["2024-09-29/2025-09-27"],
    **{REVENUE: [416_161]},
    CostOfGoodsAndServicesSold=[220_960],
    GrossProfit=[195_201],
    OperatingIncomeLoss=[133_050],
    NetIncomeLoss=[112_010],
)


def day(ago=0):
    return str(datetime.now(NEW_YORK).date() - timedelta(days=ago))


def filing(number, form="10-Q", *, at=None, items=""):
    """`at` is when EDGAR accepted it, now unless given. EDGAR writes New York's time, and marks it as UTC."""
    at = (at or timezone.now() + timedelta(seconds=1)).astimezone(NEW_YORK)
    return {
        "accessionNumber": f"0000000007-{at:%y}-{number:06d}",
        "form": form,
        "filingDate": str(at.date()),
        "acceptanceDateTime": f"{at:%Y-%m-%dT%H:%M:%S}.000Z",
        "reportDate": str(at.date() - timedelta(days=30)),
        "primaryDocument": "main.htm",
        "items": items,
    }


def submissions(name, filings):
    recent = {column: [each[column] for each in filings] for column in (filings[0] if filings else filing(0))}
    return json.dumps({"name": name, "filings": {"recent": recent}})


def serve_filed(mirror, *filings, cik=320193, name="Apple Inc."):
    """Newest first."""
    mirror.override(f"submissions/CIK{cik:010d}.json", submissions(name, filings))


def serve_price(mirror, symbol, *closes, ago=0, splits=None, **meta):
    """A close for each day. The last is the latest price, traded `ago` days before this moment."""
    bars = {day(ago + len(closes) - 1 - n): close for n, close in enumerate(closes)}
    traded = datetime.now(NEW_YORK) - timedelta(days=ago)
    yahoo.serve_chart(mirror, symbol, bars, splits=splits, **{"regularMarketTime": traded.timestamp()} | meta)


def forget_replies():
    store(MarketConfig().home).clear()


def check_again(checks):
    """The next round, with nothing cached and everything due."""
    from agent.models import MarketCheck

    forget_replies()
    MarketCheck.objects.update(due_at=timezone.now())
    return checks().run_due()
