"""Break styled text into lines and sentences, so that the layout knows its height and where it may be cut."""

from __future__ import annotations

import re
from dataclasses import replace

from reports.blocks import Span, Spans, stripped
from reports.exports import measure

MONOSPACE = 0.61
ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Inc|Corp|Co|Ltd|No|Mr|Mrs|Ms|Dr|St|vs|approx|est|e\.g|i\.e|Fig)|\.[A-Za-z])\Z"
)
SENTENCE_END = re.compile(r"[.!?][\"”’)]* +(?=[^a-z ]|\Z)")


def width(span: Span) -> float:
    if span.code:
        return len(span.text) * MONOSPACE
    return measure.text_width(span.text) * (measure.BOLD if span.bold else 1)


def wrap(spans: Spans, room: float) -> list[Spans]:
    """Lines of at most `room` ems. Joined together, they are the text again."""
    lines: list[Spans] = [[]]
    used = 0.0
    for word in (word for span in spans for word in _words(span, room)):
        if lines[-1] and used + width(replace(word, text=word.text.rstrip())) > room and word.text.strip():
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += width(word)
        if word.text.endswith("\n"):
            lines.append([])
            used = 0
    return lines


def join(lines: list[Spans]) -> Spans:
    joined: Spans = []
    for word in (word for line in lines for word in line):
        if joined and not word.mathml and replace(joined[-1], text="") == replace(word, text=""):
            joined[-1] = replace(word, text=joined[-1].text + word.text)
        else:
            joined.append(word)
    return stripped(joined)


def sentences(spans: Spans) -> list[Spans]:
    found: list[Spans] = [[]]
    for span in spans:
        start = 0
        if span == Span(span.text):
            for end in SENTENCE_END.finditer(span.text):
                if not ABBREVIATION.search(span.text[max(0, end.start() - 8) : end.start()]):
                    found[-1].append(Span(span.text[start : end.end()]))
                    found.append([])
                    start = end.end()
        if span.text == "\n":
            found.append([])
        else:
            found[-1].append(replace(span, text=span.text[start:]))
    return [sentence for sentence in map(stripped, found) if sentence]


def _words(span: Span, room: float) -> Spans:
    if span.mathml:
        return [span]
    longest = max(1, int(room / 1.3))
    texts = []
    for word in re.findall(r"[^ \n]+[ \n]?|[ \n]", span.text):
        too_long = width(replace(span, text=word.rstrip())) > room
        step = max(1, longest // 4) if too_long else len(word)
        texts += [word[start : start + step] for start in range(0, len(word), step)]
    return [replace(span, text=text) for text in texts]
