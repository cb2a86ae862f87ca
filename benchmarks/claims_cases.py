"""Correct claims about real evidence, each with its corruptions. Numbers are written here, not by the product."""

import random
import re
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise
from typing import NamedTuple

AMOUNTS = [
    (9, 1, "{c}{n}B"),
    (9, 2, "{c}{n} billion"),
    (9, 1, "{c}{n}bn"),
    (6, 0, "{c}{n} million"),
    (6, 0, "{c}{n}M"),
    (6, 1, "{code} {n}mm"),
    (6, 0, "{n} million {code}"),
    (3, 0, "{c}{n} thousand"),
    (0, 0, "{c}{n}"),
]
PRICES = [(0, 2, "{c}{n}"), (0, 2, "{code} {n}"), (0, 2, "{n} {code}")]
RATES = [(-2, 1, "{n}%"), (-2, 0, "{n}%"), (-2, 2, "{n} percent"), (-4, 0, "{n} bps"), (-2, 1, "{n} per cent")]
MULTIPLES = [(0, 2, "{n}x"), (0, 1, "{n}×"), (0, 2, "{n} times")]
SIGNS = {"USD": "$", "TWD": "NT$", "EUR": "€", "GBP": "£", "JPY": "¥"}
HEADINGS = {9: ["({c}B)", "({code} billions)"], 6: ["({c}M)", "(in millions of {code})"], 3: ["({c}000)"]}


class Fact(NamedTuple):
    """`other` is the same measure in another period."""

    reference: str
    value: float
    other: float
    styles: list
    currency: str = ""
    period: str = ""
    is_change: bool = False


def statement_facts(evidence):
    rows = evidence.result.rows
    for row, earlier in pairwise(rows):
        for name, value in row.items():
            unit, before = evidence.result.unit(name, row) or "", earlier.get(name)
            if unit[:3] not in SIGNS or not value or not before:
                continue
            now, then = (f"{evidence.id}.{name}[{each['key']}]" for each in (row, earlier))
            yield Fact(now, value, before, PRICES if "/" in unit else AMOUNTS, unit[:3], row["key"])
            if value > 0 and before > 0 and "/" not in unit:
                yield Fact(f"{now}/{then}-1", value / before - 1, before / value - 1, RATES, is_change=True)
            if row.get("revenue") and earlier.get("revenue") and name.endswith("income"):
                sales = f"{evidence.id}.revenue[{row['key']}]"
                yield Fact(f"{now}/{sales}", value / row["revenue"], before / earlier["revenue"], RATES)
                yield Fact(f"{sales}/{now}", row["revenue"] / value, earlier["revenue"] / before, MULTIPLES)


def price_facts(evidence, chance: random.Random):
    for _ in range(40):
        earlier, row = sorted(chance.sample(evidence.result.rows, 2), key=lambda row: row["key"])
        now, then = (f"{evidence.id}.close[{each['key']}]" for each in (row, earlier))
        change = row["close"] / earlier["close"] - 1
        yield Fact(now, row["close"], earlier["close"], PRICES, "USD")
        yield Fact(f"{now}/{then}-1", change, earlier["close"] / row["close"] - 1, RATES, is_change=True)


def digits(value, power, decimals):
    return f"{(abs(Decimal(repr(value))).scaleb(-power)).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP):,f}"


def with_a_digit_changed(text, chance):
    position = chance.choice([match.start() for match in re.finditer(r"\d", text)])
    return text[:position] + chance.choice([d for d in "123456789" if d != text[position]]) + text[position + 1 :]


def cases(fact, chance):
    """The correct claim under "correct", and each corruption that changes what is written under its own name."""
    power, decimals, pattern = chance.choice(fact.styles)
    shown = digits(fact.value, power, decimals)
    if len(shown.lstrip("0.")) < 2:
        return {}
    negative = chance.choice(["−{}", "-{}", "({})"])
    verbs = chance.choice([("rose", "fell"), ("was up", "was down"), ("grew by", "declined by"), None])
    heading = chance.choice([None, *HEADINGS.get(power, [None])]) if chance.random() < 0.4 else None
    period = f"In {fact.period} it" if fact.period and chance.random() < 0.5 else "It"

    def write(number=shown, value=fact.value, currency=fact.currency, reference=fact.reference):
        money = {"c": SIGNS.get(currency), "code": currency}
        label = number if heading else pattern.format(n=number, **money)
        if fact.is_change and verbs:
            return f"It {verbs[value < 0]} [{label}](ev:{reference})."
        link = f"[{negative.format(label) if value < 0 else label}](ev:{reference})"
        if heading:
            return f"| Item | {fact.period} |\n|--|--:|\n| Amount {heading.format(**money)} | {link} |"
        return f"{period} was {link}, as filed."

    factor = 100 if fact.styles is RATES else 1000
    written = {
        "correct": write(),
        "a digit": write(with_a_digit_changed(shown, chance)),
        "the scale": write(digits(fact.value * factor, power, decimals))
        if chance.random() < 0.5
        else write(digits(fact.value / factor, power, decimals + 3)),
        "the sign": write(value=-fact.value),
        "the currency": write(currency=chance.choice([c for c in SIGNS if c != fact.currency])),
        "another period's value": write(digits(fact.other, power, decimals), fact.other),
    }
    return {kind: text for kind, text in written.items() if kind == "correct" or text != written["correct"]}


def passage_cases(sentence, start, end, evidence_id, chance):
    """One labelled number of a filing's sentence, cited to the filing."""
    before, number, after = sentence[:start], sentence[start:end], sentence[end:]
    currency = before[-1] if before.endswith(("$", "€")) else ""
    suffix = re.match(r"%| [mb]illion|", after)[0]
    other_scale = {" million": " billion", " billion": " million", "%": " bps", "": " million"}[suffix]

    def write(label):
        return f"{before.removesuffix(currency)}[{label}](ev:{evidence_id}){after.removeprefix(suffix)}"

    written = {
        "correct": write(currency + number + suffix),
        "a digit": write(currency + with_a_digit_changed(number, chance) + suffix),
        "the scale": write(currency + number + other_scale),
        "the sign": write(f"−{currency}{number}{suffix}"),
    }
    return written | ({"the currency": write(f"£{number}{suffix}")} if currency else {})
