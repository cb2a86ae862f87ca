"""Thousands, millions and the rest, by the words and letters that stand for them."""

from __future__ import annotations

LETTERS = {1e12: "T", 1e9: "B", 1e6: "M"}
WORDS = {1e12: "trillion", 1e9: "billion", 1e6: "million", 1e3: "thousand"}
POWERS = {
    **dict.fromkeys(("k", "thousand"), 3),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mil", "million"), 6),
    **dict.fromkeys(("b", "bn", "bln", "bil", "billion"), 9),
    **dict.fromkeys(("t", "tn", "trn", "trillion"), 12),
    "lakh": 5,
    "crore": 7,
    **dict.fromkeys(("万", "萬"), 4),
    **dict.fromkeys(("亿", "億"), 8),
    **dict.fromkeys(("万亿", "兆"), 12),
}


def power_of(word: str | None) -> int:
    """The power of ten that `bn` or `Millions` stands for, and 0 for any other word."""
    return POWERS.get((word or "").lower().removesuffix("s"), 0)
