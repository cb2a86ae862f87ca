"""Template filters for a portfolio's own lines, which show every digit that was saved."""

from __future__ import annotations

from django import template

from agent.market.files.transactions import label
from sandbox.vocabulary.formatting import signed

register = template.Library()
register.filter("kind_label", label)


@register.filter
def figure(number: float | None, fewest_decimals: int = 0) -> str:
    if not number:
        return ""
    whole, _, decimals = f"{abs(number):,.8f}".partition(".")
    return signed(number, f"{whole}.{decimals.rstrip('0').ljust(fewest_decimals, '0')}".rstrip("."))


@register.filter
def percentage(share: float | None) -> str:
    return f"{figure(round(100 * share, 2))}%" if share else ""
