"""Alerts on a price's level and on its move in a day. A split is neither."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial

from django.db.models import Min
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone

from agent.evidence.result import ToolError
from agent.market.price_checks import split_in_words, usual_split_ratio
from agent.market.routing import Market
from agent.models import Alert, MarketCheck
from agent.monitoring.announcing import announce, crossing_key, follow, is_past
from agent.monitoring.checks import ONLY_SAMPLE, Checks, live_alerts, require_fresh
from reports.summary import provider_name
from sandbox.vocabulary.formatting import decimals_for, show

Kind, Direction = Alert.Kind, Alert.Direction
# Yahoo comes first, whatever the site's order: a free FMP key has only 250 requests a day.
PROVIDERS = ("yahoo", "fmp")
OLDEST_PRICE = timedelta(days=5)
LATE_SPLITS = timedelta(days=30)
SPLIT_WAIT = timedelta(hours=1)
CLOSED_AFTER = timedelta(hours=1)
STATE = ("threshold", "unit", "basis_day", "armed", "moved_on", "note", "problem")


@dataclass(frozen=True)
class Quote:
    """`day` is the trading day. `splits` maps a day, none later than that, to new shares per old share."""

    price: float
    previous_close: float | None
    unit: str
    day: date
    traded_at: datetime
    splits: dict[date, float]
    provider: str

    @property
    def move(self) -> float | None:
        """On the day of a split the last close may or may not be adjusted yet, so the smaller move counts."""
        if not self.previous_close or self.previous_close < 0:
            return None
        growth = self.price / self.previous_close
        return min(growth, growth * self.splits.get(self.day, 1), key=lambda each: abs(math.log(each))) - 1

    def split_since(self, day: date) -> float:
        return math.prod(ratio for split_day, ratio in self.splits.items() if split_day > day)


def price_text(price: float, unit: str) -> str:
    """With the decimals that an exchange rate or a small coin needs."""
    most = decimals_for(price, 2, significant=5)
    decimals = next((n for n in range(2, most) if math.isclose(round(price, n), round(price, most))), most)
    return f"{price:,.{decimals}f}" + (f" {unit}" if unit else "")


class PriceChecks(Checks[Quote]):
    kind = MarketCheck.Kind.PRICE

    def subjects(self) -> set[str]:
        return set(live_alerts(Kind.PRICE, Kind.MOVE).order_by().values_list("symbol", flat=True).distinct())

    def reader(self, subject: str) -> Callable[[], Quote]:
        alerts = live_alerts(Kind.PRICE, Kind.MOVE).filter(symbol=subject)
        return partial(self.read, subject, alerts.aggregate(since=Min(Coalesce("checked_at", "created_at")))["since"])

    def read(self, symbol: str, since: datetime | None = None) -> Quote:
        """The splits reach back before `since`."""
        market = Market(config=self.config)
        market.providers = [each for name in PROVIDERS for each in market.providers if each.name == name]
        if not market.providers:
            sample = "sample" in self.config.providers.split(",")
            raise ToolError(ONLY_SAMPLE if sample else "None of this site's data providers gives prices.")
        result = market.ask("quote_with_splits", symbol=symbol, since=((since or timezone.now()) - LATE_SPLITS).date())
        require_fresh(result.source)
        price, day = result.values["price"], date.fromisoformat(result.values["day"])
        traded_at = datetime.fromisoformat(result.source.as_of or "")
        if timezone.now() - traded_at > OLDEST_PRICE:
            raise ToolError(f"The latest price of {symbol} is from {day}, which is stale.")
        if not price or not 0 < price < math.inf:
            raise ToolError(f"{provider_name(result.source.provider)} gave no usable price of {symbol}.")
        splits = {date.fromisoformat(row["key"]): row["ratio"] for row in result.rows if row["key"] <= str(day)}
        unit = (result.units.get("price") or "")[:40]
        return Quote(price, result.values["previous_close"], unit, day, traded_at, splits, result.source.provider)

    def seconds_to_next(self, check: MarketCheck) -> float:
        traded_at = check.seen.get("traded_at")
        closed = traded_at and timezone.now() - datetime.fromisoformat(traded_at) > CLOSED_AFTER
        return self.config.check_seconds * (3 if closed else 1)

    def apply(self, check: MarketCheck, quote: Quote) -> None:
        if check.seen.get("traded_at") and quote.traded_at < datetime.fromisoformat(check.seen["traded_at"]):
            return
        caveat = ""
        if ratio := _unlisted_split(check, quote):
            doubt = f"The price has jumped as in a {split_in_words(ratio)}, but the provider lists none."
            held = datetime.fromisoformat(check.seen.setdefault("held_since", timezone.now().isoformat()))
            # A last price that changes with no new trade has been rebased, ahead of the split's first day.
            rebased = quote.traded_at.isoformat() == check.seen.get("traded_at") and quote.price != check.seen["price"]
            if rebased or timezone.now() - held < SPLIT_WAIT:
                check.problem = f"{doubt} Alerts wait an hour, and for a new trade, in case it is one."
                return
            caveat = f"\n\n{doubt} Make sure that there was none."
        alerts = live_alerts(Kind.PRICE, Kind.MOVE).filter(symbol=check.subject)
        for alert in alerts.order_by("owner_id"):
            before = [getattr(alert, name) for name in STATE]
            (_check_level if alert.kind == Kind.PRICE else _check_move)(alert, quote, caveat)
            if before != [getattr(alert, name) for name in STATE]:
                Alert.objects.filter(id=alert.id).update(**{name: getattr(alert, name) for name in STATE})
        alerts.filter(kind=Kind.PRICE, problem="").update(value=quote.price, checked_at=timezone.now())
        alerts.filter(kind=Kind.MOVE, problem="").update(value=quote.move, checked_at=timezone.now())
        waited = {"held_since": check.seen["held_since"]} if caveat else {}
        check.seen = {"price": quote.price, "day": str(quote.day), "traded_at": quote.traded_at.isoformat(), **waited}


def begin(alert: Alert, quote: Quote) -> None:
    """What has happened before an alert is made does not fire it."""
    alert.checked_at = timezone.now()
    if alert.kind == Kind.PRICE:
        alert.unit, alert.basis_day, alert.value = quote.unit, quote.day, quote.price
        if alert.direction == Direction.EITHER:
            alert.direction = Direction.ABOVE if quote.price < (alert.threshold or 0) else Direction.BELOW
        alert.armed = not is_past(quote.price, alert.direction, alert.threshold or 0)
    else:
        alert.value = quote.move
        alert.moved_on = quote.day if has_moved(alert, quote.move) else quote.day - timedelta(days=1)


def _unlisted_split(check: MarketCheck, quote: Quote) -> float | None:
    falls = [] if quote.move is None else [1 / (1 + quote.move)]
    if "price" in check.seen and (quote.day - (last_day := date.fromisoformat(check.seen["day"]))) <= OLDEST_PRICE:
        falls.append(check.seen["price"] / quote.split_since(last_day) / quote.price)
    return next(filter(None, map(usual_split_ratio, falls)), None)


def _check_level(alert: Alert, quote: Quote, caveat: str) -> None:
    assert alert.threshold is not None and alert.basis_day is not None
    if alert.unit and quote.unit != alert.unit:
        alert.problem = (
            f"The level is in {alert.unit}, but the price now comes in {quote.unit or 'no stated currency'}."
        )
        return
    alert.problem, alert.unit = "", quote.unit
    if (ratio := quote.split_since(alert.basis_day)) != 1:
        was, alert.basis_day = price_text(alert.threshold, alert.unit), max(quote.splits)
        alert.threshold /= ratio
        alert.note = f"The level was {was} before the {split_in_words(ratio)} of {alert.basis_day}."
    if alert.armed is None and quote.move is not None and quote.traded_at > alert.created_at:
        alert.armed = not is_past(quote.price / (1 + quote.move), alert.direction, alert.threshold)
    if follow(alert, quote.price, alert.direction, alert.threshold):
        verb = "rose to" if alert.direction == Direction.ABOVE else "fell to"
        level = price_text(alert.threshold, alert.unit)
        title = f"{alert.symbol} {verb} {price_text(quote.price, quote.unit)}"
        text = f"Your alert is for {level} or {alert.direction}. {alert.note}".strip()
        announce(alert, crossing_key(alert), title, f"{text} {_source(quote)}{caveat}", _page(alert))


def _check_move(alert: Alert, quote: Quote, caveat: str) -> None:
    alert.problem = "" if quote.move is not None else "The provider gave no previous close to measure the move from."
    is_new = quote.day > alert.moved_on if alert.moved_on else quote.traded_at > alert.created_at
    if quote.move is not None and is_new and has_moved(alert, quote.move):
        alert.moved_on = quote.day
        verb, size = "rose" if quote.move > 0 else "fell", show(abs(quote.move), "fraction", 2)
        title = f"{alert.symbol} {verb} {size} on {quote.day}"
        now, before = (price_text(price, quote.unit) for price in (quote.price, quote.price / (1 + quote.move)))
        text = f"It stood at {now}, against a previous close of {before}. {_source(quote)}{caveat}"
        announce(alert, f"alert:{alert.id}:{quote.day}", title, text, _page(alert))


def has_moved(alert: Alert, move: float | None) -> bool:
    if move is None:
        return False
    size = {"above": move, "below": -move}.get(alert.direction, abs(move))
    return is_past(size, Direction.ABOVE, alert.threshold or 0)


def _source(quote: Quote) -> str:
    when = f"{quote.traded_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return f"The price is from {provider_name(quote.provider)}, as of {when}, and may be delayed."


def _page(alert: Alert) -> str:
    return reverse("company", args=[alert.symbol])
