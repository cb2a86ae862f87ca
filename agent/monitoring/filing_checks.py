"""New annual reports, quarterly reports and earnings releases, which fire alerts and schedules."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial

from django.urls import reverse
from django.utils import timezone

from agent.evidence.result import ToolError
from agent.market.sec.client import Edgar
from agent.market.sec.companies import find_company
from agent.market.sec.filings import Filer, Filing
from agent.models import Alert, MarketCheck, WatchedCompany
from agent.monitoring import firing
from agent.monitoring.announcing import announce
from agent.monitoring.checks import Checks, live_alerts, require_fresh
from agent.monitoring.schedules import NEW_YORK, filers_of

FORMS = {"10-K": "annual report", "10-Q": "quarterly report", "8-K": "earnings release"}
# A foreign company's annual report, and the reports of a changed fiscal year, count as the usual forms.
COUNTS_AS = {"20-F": "10-K", "40-F": "10-K", "10-KT": "10-K", "10-QT": "10-Q"}
EARNINGS_ITEM = "2.02"
CLOCK_ERROR = timedelta(minutes=1)
PROMPT_FIRST_CHECK = timedelta(minutes=10)


@dataclass(frozen=True)
class Listing:
    """A company's recent filings of the kinds in FORMS, newest first."""

    cik: int
    name: str
    filings: list[Filing]


def kind_of(filing: Filing) -> str | None:
    """Amendments, and an 8-K on anything but results, have none."""
    form = COUNTS_AS.get(filing.form, filing.form)
    return form if form in FORMS and (form != "8-K" or EARNINGS_ITEM in (filing.items or "").split(",")) else None


def is_news(filing: Filing, since: datetime, first_check: bool) -> bool:
    """Whether a filing that no check has seen came after somebody began to watch.

    One of that very day, with no time, is old only if a first check found it straight after they began.
    """
    if accepted := _accepted_at(filing):
        return accepted >= since
    filed, began = date.fromisoformat(filing.filed), since.astimezone(NEW_YORK).date()
    if filed != began:
        return filed > began
    return not first_check or timezone.now() - since > PROMPT_FIRST_CHECK


def _accepted_at(filing: Filing) -> datetime | None:
    """EDGAR marks every time as UTC, but some filers' are New York's. Taking the later reading never loses news."""
    try:
        stamp = datetime.fromisoformat((filing.accepted or "")[:19])
    except ValueError:
        return None
    in_new_york = stamp.replace(tzinfo=NEW_YORK)
    return in_new_york if in_new_york <= timezone.now() + CLOCK_ERROR else stamp.replace(tzinfo=UTC)


class FilingChecks(Checks[Listing]):
    kind = MarketCheck.Kind.FILINGS
    spacing = 3

    def subjects(self) -> set[str]:
        alerted = live_alerts(Alert.Kind.FILING).order_by().values_list("symbol", flat=True).distinct()
        return {*alerted, *filers_of(firing.on_filings().only("owner_id", "symbols"))}

    def reader(self, subject: str) -> Callable[[], Listing]:
        return partial(self.read, subject)

    def read(self, symbol: str) -> Listing:
        if "sec" not in self.config.providers.split(","):
            raise ToolError("Filings come from the SEC, which is not among this site's data providers.")
        edgar = Edgar(self.config, None)
        filer = Filer(edgar, find_company(edgar, symbol), lifetime=self.config.check_seconds)
        require_fresh(filer.reply.source("sec"))
        return Listing(filer.company.cik, filer.name, list(filter(kind_of, filer.recent_filings())))

    def apply(self, check: MarketCheck, listing: Listing) -> None:
        first = check.seen.get("cik") != listing.cik
        known = set() if first else set(check.seen["accessions"])
        alerts = live_alerts(Alert.Kind.FILING).filter(symbol=check.subject)
        if unseen := [filing for filing in listing.filings if filing.accession not in known]:
            if not first:
                Edgar(self.config, None).expire_facts(listing.cik)
            for alert in alerts.order_by("owner_id", "-mail"):
                since = (first and alert.checked_at) or alert.created_at
                for filing in reversed(unseen):
                    if kind_of(filing) in alert.forms and is_news(filing, since, first):
                        _announce(alert, listing, filing)
            for user_id, since in sorted(_scheduled_since(check.subject).items()):
                # Filings that are found together, as after downtime, make one run.
                if latest := next((filing for filing in unseen if is_news(filing, since, first)), None):
                    filed = date.fromisoformat(latest.filed)
                    firing.fire_for_filing(
                        user_id, check.subject, accession=latest.accession, form=latest.form, filed=filed
                    )
        Alert.objects.filter(kind=Alert.Kind.FILING, symbol=check.subject).update(checked_at=timezone.now(), problem="")
        check.seen = {
            "cik": listing.cik,
            "accessions": sorted(known | {filing.accession for filing in unseen}),
            "kinds": sorted(map(str, {*map(kind_of, listing.filings)})),
        }


def _scheduled_since(symbol: str) -> dict[int, datetime]:
    """Since when each user has had a schedule that waits for this company."""
    watched = dict(WatchedCompany.objects.filter(symbol=symbol).values_list("owner_id", "created_at"))
    schedules = firing.on_filings().values_list("owner_id", "symbols", "created_at")
    since: dict[int, datetime] = {}
    for owner_id, symbols, created_at in schedules:
        if symbol in symbols or (not symbols and owner_id in watched):
            began = created_at if symbols else max(created_at, watched[owner_id])
            since[owner_id] = min(began, since.get(owner_id, began))
    return since


def _announce(alert: Alert, listing: Listing, filing: Filing) -> None:
    what = f"{FORMS[kind_of(filing) or '']} ({filing.form})"
    period = f", for the period ended {filing.period_end}" if filing.period_end and filing.form != "8-K" else ""
    announce(
        alert,
        f"filing:{filing.accession}",
        f"{alert.symbol} filed its {what}",
        f"{listing.name} filed its {what} on {filing.filed}{period}.\n\nAt the SEC: {filing.url()}",
        reverse("company_view", args=[alert.symbol, "filings"]),
    )
