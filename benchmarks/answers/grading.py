"""Grade a report as a reader would: by what its opening says. It shares no code with the product's checker."""

import re
from dataclasses import dataclass
from typing import Literal

from lxml import html

from benchmarks.answers.questions import Question

Outcome = Literal["right", "declined", "wrong", "wrong, verified"]

NUMBERS_READ = 4
LARGEST_TABLE = 6
COARSEST_ROUNDING = 0.03
VERIFIED = "\N{CHECK MARK}"
SCALES = {"%": 0.01, "percent": 0.01, "k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6}
SCALES |= {"b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12, "trillion": 1e12}
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
NOT_FIGURES = re.compile(
    rf"\d{{4}}-\d\d-\d\d|\d+/\d+/\d+|\b{MONTH} \d\d?\b|\b\d\d? {MONTH}|\b\d+-(?:[KQ]|for-\d+|day|year|month|week)\b"
    r"|(?<![$\d.,])\b(?:19|20)\d\d\b(?![.,]\d)|(?<![$\d.])\b3M\b|S&P 500",
    re.IGNORECASE,
)
NUMBER = re.compile(
    rf"(?<![\w.])(?P<verified>{VERIFIED})?(?P<minus>[-\N{{MINUS SIGN}}])?\$?(?P<inner>[-\N{{MINUS SIGN}}])?"
    rf"(?P<digits>\d+(?:,\d{{3}})*(?:\.(?P<decimals>\d+))?)(?: ?(?P<scale>{'|'.join(SCALES)})(?![a-z]))?",
    re.IGNORECASE,
)
FALL = r"\b(?:fell|down|declined?|decreased?|dropped|lost|loss)"
LOSS = re.compile(rf"{FALL}|\b(?:fall|drop|lower|lose|drawdown|var\b|value.at.risk|shortfall)", re.IGNORECASE)
FALL_JUST_BEFORE = re.compile(rf"{FALL}(?: by| of)? $", re.IGNORECASE)
DECLINES = re.compile(
    r"\b(?:cannot|can't|could not|couldn't|unable|unavailable|no such|not (?:yet )?(?:available|found|reported|"
    r"disclosed|listed|public|known|possible)|(?:does|do|did|has|have)(?: not|n't) (?:yet )?(?:have|exist|report|"
    r"disclose|include|contain|hold|provide|break|trade|know|find|understand)\w*|(?:is|are|was|has|have|found) no|"
    r"no (?:\w+ ){0,2}(?:data|figures?|prices?|results?|records?|information))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Number:
    value: float
    last_digit: float
    verified: bool
    may_be_loss: bool

    def states(self, expected: float, tolerance: float) -> bool:
        value = -abs(self.value) if expected < 0 and self.may_be_loss else self.value
        rounding = min(self.last_digit / 2, COARSEST_ROUNDING * abs(expected))
        return abs(value - expected) <= rounding + (tolerance + 1e-9) * abs(expected)


def grade(question: Question, body: str) -> Outcome:
    """`body` is the report's HTML. Numbers that only repeat the question's own are passed over."""
    given = {number.value for number in numbers(question.text)}
    paragraphs = 1 if len(question.expected) <= 1 else len(question.expected) + 1
    text, stated = "", []
    for block in _blocks(body):
        text += f"{block}\n"
        if new := [number for number in numbers(block) if number.value not in given]:
            stated += new[: max(NUMBERS_READ, len(question.expected) * 2)]
            if not (paragraphs := paragraphs - 1):
                break
    declines = DECLINES.search(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    found = [any(number.states(each, question.tolerance) for number in stated) for each in question.expected]
    if all(found) if question.expected else declines:
        return "right"
    if any(number.verified for number in stated):
        return "wrong, verified"
    return "declined" if declines else "wrong"


def numbers(text: str) -> list[Number]:
    text = NOT_FIGURES.sub(" ", text)
    found = []
    for match in NUMBER.finditer(text):
        scale = SCALES.get((match["scale"] or "").lower(), 1)
        negative = match["minus"] or match["inner"] or FALL_JUST_BEFORE.search(text[: match.start()])
        value = float(match["digits"].replace(",", "")) * scale * (-1 if negative else 1)
        last_digit = scale / 10 ** len(match["decimals"] or "")
        found.append(Number(value, last_digit, bool(match["verified"]), bool(LOSS.search(text))))
    return found


def _blocks(body: str) -> list[str]:
    """The text of each paragraph, list and table. A long table stands as one number that answers nothing."""
    root = html.fragment_fromstring(body, create_parent="div")
    for claim in root.find_class("claim-verified"):
        claim.text = VERIFIED + (claim.text or "")
    for part in root.iter("td", "th", "li"):
        part.tail = " "
    blocks = []
    for block in root:
        text = " ".join(block.text_content().split())
        if next(block.iter("table"), None) is not None and len(numbers(text)) > LARGEST_TABLE:
            blocks.append(f"{VERIFIED if VERIFIED in text else ''}0")
        elif block.tag not in ("h1", "h2", "h3", "figure"):
            blocks.append(text)
    return blocks
