"""The holdings and other names of a backtest, a factor regression or a stress test, as a tool takes them."""

from __future__ import annotations

import re
from typing import Any

from agent.analyst.citing import listed
from agent.analyst.fetcher import Fetcher
from agent.analyst.subjects import Subject, find_subjects
from agent.analyst.understanding.request import Request, understand


def in_written_order(request: Request, subjects: list[Subject]) -> list[Subject]:
    """Weights follow the order of the question, whereas files come first among subjects."""
    if not any(subject.file for subject in subjects):
        return subjects
    written = {phrase.text: phrase.position for phrase in request.symbols}

    def position(subject: Subject) -> int:
        first_word = re.split(r"\W", subject.name or subject.symbol)[0].lower()
        return written.get(subject.symbol, request.question.lower().find(first_word))

    return sorted(subjects, key=position)


def symbol_named(fetcher: Fetcher, name: str) -> str | None:
    """The one symbol or file that some words of the question stand for."""
    found = find_subjects(fetcher, understand(name, fetcher.attachments), [])
    return found.subjects[0].symbol if len(found.subjects) == 1 else None


def is_valued_with_cash(subject: Subject) -> bool:
    return subject.kind == "positions" or subject.has_transactions


def as_if_held(subject: Subject) -> str:
    """Said of any past figure of an account, which a reader would otherwise take for its record."""
    if not is_valued_with_cash(subject):
        return ""
    return (
        "These figures are for today's weights, as if held throughout. They are not the account's own record, and "
        "hindsight flatters them, since the holdings that rose most now weigh most."
    )


def groups(request: Request, subjects: list[Subject], weights: list[float] | None) -> list[tuple[str, dict[str, Any]]]:
    """Each portfolio's name and arguments. Several subjects are one when the question weighs them or calls them one."""
    subjects = in_written_order(request, subjects)
    is_mix = weights or request.says(r"portfolio|mix|basket|equal\w*")
    if is_mix and len(subjects) > 1 and not any(subject.is_portfolio for subject in subjects):
        name = f"{'that mix' if weights else 'equal parts'} of {listed(list(map(str, subjects)))}"
        return [(name, {"symbols": [subject.symbol for subject in subjects], "weights": weights})]
    return [
        (
            subject.in_full,
            ({"symbols": [subject.symbol]} if subject.is_portfolio else {"symbol": subject.symbol})
            | {"weights": weights, "basis": "nav" if is_valued_with_cash(subject) and not weights else None},
        )
        for subject in subjects
    ]
