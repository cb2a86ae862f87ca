"""Keeping the names of a user's files out of a shared report. A name often holds a client's name or account number."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel

from reports.blocks import Block, Picture, Span, Spans, edited, lines_of
from reports.document import Report
from reports.editing import with_body
from reports.privacy import resting_on_uploads

_ACCOUNT_NUMBER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{4}")
_GAP = r"[\W_]{1,8}"
# These fields hold identifiers and addresses, which a replacement would break. The body is done apart.
_NOT_PROSE = {"body", "id", "evidence_id", "inputs", "name", "media_type", "provider", "status", "tool", "url"}


class FileNames:
    """Finds these names in text, and puts "Uploaded file" in their place, with a number if there are several.

    The names of saved `portfolios` become "Saved portfolio".
    """

    def __init__(self, names: Iterable[str], portfolios: Iterable[str] = ()) -> None:
        files, saved = _stand_ins(names, "Uploaded file"), _stand_ins(portfolios, "Saved portfolio")
        self.names = [*files, *saved]
        spellings = [(text, _pattern(text), files[name]) for name in files for text in _spellings(name)]
        spellings += [(name, _portfolio_pattern(name), saved[name]) for name in saved]
        spellings.sort(key=lambda each: -len(each[0]))
        self._stand_ins = [stand_in for _, _, stand_in in spellings]
        choices = "|".join(f"({pattern})" for _, pattern, _ in spellings) or "(?!)"
        self._pattern = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)

    def occur_in(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def removed_from(self, report: Report) -> Report:
        """A copy of a report's public copy that names no file in any text. Its figures' pixels stay as they are."""
        if not self.names:
            return report
        renamed: Report = self._in_value(with_body(report, self._in_body(report.body)))
        return renamed.with_claims(renamed.claims)

    def figures_at_risk(self, report: Report) -> list[str]:
        """The names of the figures that may have a file's name drawn into their title, legend or axes."""
        private = resting_on_uploads(report.datasets) | {
            dataset.id
            for dataset in report.datasets
            if self._pattern.search(f"{dataset.title} {dataset.arguments} {dataset.code}")
        }
        return [figure.name for figure in report.figures if figure.name.partition("-")[0] in private]

    def _stand_in(self, match: re.Match[str]) -> str:
        return self._stand_ins[(match.lastindex or 1) - 1]

    def _in_value(self, value: Any) -> Any:
        match value:
            case str():
                return self._pattern.sub(self._stand_in, value)
            case list():
                return [self._in_value(item) for item in value]
            case dict():
                return {self._in_value(key): self._in_value(item) for key, item in value.items()}
            case BaseModel():
                prose = {field: self._in_value(item) for field, item in value if field not in _NOT_PROSE}
                return value.model_copy(update=prose)
        return value

    def _in_body(self, body: list[Block]) -> list[Block]:
        """A name is sought in the text as it reads, since emphasis or a marked number can split it between spans."""
        whole = "".join("".join(map(_as_read, line)) + " " for block in body for line in lines_of(block))
        characters = list(whole)
        for match in self._pattern.finditer(whole):
            characters[match.start() : match.end()] = [self._stand_in(match), *[""] * (len(match[0]) - 1)]
        remaining = iter(characters)

        def renamed(line: Spans) -> Spans:
            spans = [self._in_span(span, "".join(islice(remaining, len(_as_read(span))))) for span in line]
            next(remaining)
            return [span for span in spans if span.text]

        body = [edited(block, renamed) for block in body]
        return [
            replace(block, description=self._in_value(block.description)) if isinstance(block, Picture) else block
            for block in body
        ]

    def _in_span(self, span: Span, kept: str) -> Span:
        """A number or a formula that held part of a name becomes plain words."""
        if kept == _as_read(span) and not self._pattern.search(span.tex):
            return span
        text = kept if _as_read(span) == span.text else kept.removeprefix(" ").removesuffix(" ")
        return replace(span, text=text, claim=None, tex="", displayed=False)


def _as_read(span: Span) -> str:
    """Code, a link, a formula and a note's mark each end a word, though no space follows."""
    return f" {span.text} " if span.code or span.url or span.tex or span.raised else span.text


def _stand_ins(names: Iterable[str], words: str) -> dict[str, str]:
    distinct = list(dict.fromkeys(names))
    return {name: f"{words} {number}" if len(distinct) > 1 else words for number, name in enumerate(distinct, 1)}


def _portfolio_pattern(name: str) -> str:
    """One word may be an ordinary one too, such as Growth, so in small letters it counts only before "portfolio"."""
    words = re.findall(r"[^\W_]+", name)
    if len(words) > 1:
        return f"{re.escape(name)}|{_GAP.join(words)}"
    as_named = "|".join(map(re.escape, (name, words[0], words[0].capitalize(), words[0].upper())))
    return rf"{words[0]} (?:portfolio|account)|(?-i:{as_named})"


def _spellings(name: str) -> list[str]:
    """The name, and its stem where that cannot be ordinary words or a ticker, as "Free cash flow" and "NVDA" can."""
    stem = PurePosixPath(name).stem
    words = re.findall(r"[^\W_]+", stem)
    distinctive = len(words) > 1 and ("_" in stem or _ACCOUNT_NUMBER.search(stem))
    texts = [name, stem] if distinctive else [name]
    # macOS stores an accent as a character of its own, and a model writes the two as one.
    return list(dict.fromkeys(form for text in texts for form in (text, unicodedata.normalize("NFC", text))))


def _pattern(text: str) -> str:
    """Markdown and models change a name's punctuation, so any will do if a suffix or an account number follows."""
    *words, last = re.findall(r"[^\W_]+", text) or [""]
    if words and text.endswith(f".{last}"):
        return rf"{re.escape(text)}|{_GAP.join(words)}[\W_]{{0,8}}\.{last}"
    return _GAP.join([*words, last]) if _ACCOUNT_NUMBER.search(text) else re.escape(text)
