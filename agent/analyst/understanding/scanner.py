"""A question from which each understood phrase is struck out, so that what was not understood remains."""

from __future__ import annotations

import re
import unicodedata

STRUCK = "\0"
NUMBER = r"-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,13})(?:\.\d{1,9})?|-?\.\d{1,9}"
COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
COUNT = rf"\d{{1,4}}(?:\.\d{{1,6}})?|{'|'.join(COUNTS)}"


class Scanner:
    def __init__(self, question: str) -> None:
        plain = unicodedata.normalize("NFKC", question).translate(str.maketrans("’‘−–\0", "''-- "))
        self.question = " ".join(plain.split())
        self.rest = self.question
        # Where a name stands that is not a subject of the question, such as a benchmark's.
        self.set_aside: set[int] = set()

    def take(self, pattern: str, flags: int = re.IGNORECASE) -> list[re.Match[str]]:
        """Strike out every whole-word match."""
        found = list(re.finditer(_whole(pattern), self.rest, flags))
        self.rest = re.sub(_whole(pattern), lambda match: STRUCK * len(match[0]), self.rest, flags=flags)
        return found

    def first(self, *patterns: str) -> re.Match[str] | None:
        """Strike out one match, of the earliest pattern that has one."""
        for pattern in patterns:
            if match := re.search(_whole(pattern), self.rest, re.IGNORECASE):
                self.strike(*match.span())
                return match
        return None

    def strike(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + STRUCK * (end - start) + self.rest[end:]

    def mentions(self, pattern: str) -> bool:
        return re.search(_whole(pattern), self.rest, re.IGNORECASE) is not None


def number(written: str) -> float:
    word = written.lower()
    return float(COUNTS.index(word) + 1 if word in COUNTS else 1 if word in ("a", "an") else word.replace(",", ""))


def _whole(pattern: str) -> str:
    return rf"(?<![\w^])(?<!\d[.,])(?:{pattern})(?![\w=]|[.,]\d)"
