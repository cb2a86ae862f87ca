"""The built-in analyst: a rule-based planner that answers when no model is configured. See docs/models.md."""

from __future__ import annotations

from contextlib import suppress

from agent.analyst import personal
from agent.analyst.brief import take_brief
from agent.analyst.citing import listed
from agent.analyst.fetcher import Fetcher, Waiting
from agent.analyst.outline import outline
from agent.analyst.planning import Move, Situation
from agent.analyst.report import compose
from agent.analyst.understanding.personal import wish_in

__all__ = ["next_move"]


def next_move(situation: Situation) -> Move:
    """The calls that the report still needs or, when it needs none, the report."""
    fetcher = Fetcher(situation)
    if wish := wish_in(situation.question):
        try:
            return Move(text=personal.answer(fetcher, wish, situation.earlier_questions))
        except Waiting:
            return Move("Working from what you have saved and written.", fetcher.wanted)
    try:
        brief = take_brief(fetcher, situation.question, situation.earlier_questions)
    except Waiting:
        return Move("Finding out which companies and files the question is about.", fetcher.wanted)
    sections = outline(fetcher, brief)
    written = []
    for section in sections:
        with suppress(Waiting):
            written.append((section, section.write()))
    if fetcher.wanted:
        topics = listed(list(dict.fromkeys(section.title.partition(":")[0] for section in sections)))
        return Move(f"Gathering the data for these sections: {topics}.", fetcher.wanted)
    return Move(text=compose(fetcher, brief, written))
