"""Words that name a symbol, add nothing to a question, or stand for others. They are listed in `words.toml`."""

import tomllib
from pathlib import Path

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

ALIASES: dict[str, str] = _WORDS["aliases"]
MAKERS: dict[str, str] = _WORDS["makers"]
SHORTHAND: dict[str, str] = _WORDS["shorthand"]
FILLER, NARROWING, ALTERING, TERMS, HOUSEHOLD_NAMES, HOUSEHOLD_TICKERS = (
    frozenset[str](_WORDS[name].split())
    for name in ("filler", "narrowing", "altering", "terms", "household_names", "household_tickers")
)
HOUSEHOLD = HOUSEHOLD_NAMES | HOUSEHOLD_TICKERS
SUPERLATIVES = {
    **dict.fromkeys(("highest", "largest", "biggest", "greatest", "fastest", "widest", "strongest", "best"), "highest"),
    **dict.fromkeys(("lowest", "smallest", "slowest", "weakest", "worst", "least"), "lowest"),
    "most": "highest",
}
