"""What a stored number measures, and what arithmetic makes of that."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from sandbox.vocabulary.currencies import minor_unit
from sandbox.vocabulary.scales import power_of

Kind = Literal["money", "ratio", "quantity", "exchange", "unknown"]

_RATIOS = {"fraction": 1.0, "multiple": 1.0, "ratio": 1.0, "percent": 0.01, "%": 0.01, "bps": 0.0001}
_QUANTITIES = {"shares", "count", "points", "days", "years"}
_PER_SHARE = re.compile(r"(?<![a-z])(?:price|close|open|high|low|spot|strike|target|eps|per_share)(?![a-z])")
_NAMED_PERCENT = re.compile(r"(?:^|[_ .(])(?:pct|percent|percentage)(?:$|[_ .)])|%")
_NAMED_SCALE = re.compile(
    r"(?:(?:revenue|sales|income|profit|cap|value|debt|cash|fcf|ebitda|ebit|capex|ev|shares|usd)_([kmb])"
    r"|_(thousands|(?:m|b|tr)illions?|mm|mn|bn|tn)|_([mb])usd)(?:_usd)?$"
)


class Unit(NamedTuple):
    """`factor` turns the stored number into whole units or a fraction. An exchange rate is `currency` per `base`."""

    kind: Kind
    currency: str | None = None
    factor: float = 1.0
    name: str | None = None
    per_share: bool = False
    base: str | None = None


UNKNOWN = Unit("unknown")
RATIO = Unit("ratio")


class UnitError(ValueError):
    """Arithmetic that has no meaning, whatever number it gives."""


@lru_cache(maxsize=2048)
def unit_of(name: str | None, field: str = "") -> Unit:
    """The unit as declared or, for a Python result that declares none, as its field's name says."""
    per_share = bool(_PER_SHARE.search(field.lower()))
    if name is None:
        return _named_unit(field.lower(), per_share)
    if name in _RATIOS:
        return Unit("ratio", None, _RATIOS[name], name)
    if name in _QUANTITIES:
        return Unit("quantity", name=name)
    currency, _, per = name.partition("/")
    if minor := minor_unit(currency):
        return Unit("money", minor.currency, 1 / minor.per_whole, name.replace(currency, minor.currency), True)
    if re.fullmatch("[A-Z]{3}", currency):
        return Unit("money", currency, 1.0, name, per_share or bool(per))
    return Unit("unknown", name=name)


def exchange_unit(base: str, quote: str) -> Unit:
    paid, received = unit_of(base), unit_of(quote)
    return Unit("exchange", received.currency, received.factor / paid.factor, base=paid.currency)


def _named_unit(field: str, per_share: bool) -> Unit:
    if _NAMED_PERCENT.search(field):
        return Unit("ratio", None, 0.01, "percent")
    if field.endswith("_bps"):
        return Unit("ratio", None, 0.0001, "bps")
    scale = _NAMED_SCALE.search(field)
    factor = 10.0 ** power_of(scale[1] or scale[2] or scale[3]) if scale else 1.0
    return Unit("unknown", factor=factor, per_share=per_share)


def added(left: Unit, right: Unit) -> Unit:
    if "unknown" in (left.kind, right.kind):
        return right if left.kind == "unknown" else left
    if left.kind != right.kind:
        raise UnitError("The formula adds or subtracts things that are measured differently.")
    _require_one_currency(left.currency, right.currency)
    return left


def multiplied(left: Unit, right: Unit) -> Unit:
    for amount, rate in ((left, right), (right, left)):
        if rate.kind == "exchange" and amount.kind == "money":
            _require_one_currency(amount.currency, rate.base)
            return Unit("money", rate.currency, name=rate.currency, per_share=amount.per_share)
    for amount, other in ((left, right), (right, left)):
        if other.kind == "ratio" and amount.kind != "exchange":
            return amount if amount.kind != "ratio" or amount.name == other.name else RATIO
        if amount.kind == "money" and other.kind in ("quantity", "unknown"):
            per_share = amount.per_share and other.kind == "unknown"
            return Unit("money", amount.currency, name=amount.currency, per_share=per_share)
    return UNKNOWN


def divided(left: Unit, right: Unit) -> Unit:
    if right.kind == "exchange" and left.kind == "money":
        _require_one_currency(left.currency, right.currency)
        return Unit("money", right.base, name=right.base, per_share=left.per_share)
    if left.kind == right.kind != "unknown":
        _require_one_currency(left.currency, right.currency)
        return RATIO
    if right.kind == "ratio" and left.kind != "exchange":
        return left
    if left.kind == "money" and right.kind == "quantity":
        return Unit("money", left.currency, name=left.currency, per_share=right.name == "shares")
    return Unit("unknown", left.currency)


def _require_one_currency(left: str | None, right: str | None) -> None:
    if left and right and left != right:
        raise UnitError(f"The formula mixes {left} with {right} without converting.")
