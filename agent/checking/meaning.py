"""Tying the words around each number to its source. A number is `confirmed` only where they positively agree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import groupby
from typing import NamedTuple

from agent.checking.agreement import DIRECTIONS, Agreement, agreements, is_on_the_other_basis
from agent.checking.arithmetic import Outcome, evaluate
from agent.checking.comparison import ADVERSE_FIELD, POINTS, Written, in_format, readings
from agent.checking.phrases import Phrase, phrases_of
from agent.checking.sentences import Context, statements_of
from agent.checking.statement import UNSAID, Named, Statement
from agent.evidence.facts import Fact
from agent.evidence.fields import Dangling, Fields
from agent.evidence.subjects import Subject, company_name, describe, members_of, subject_of
from reports.document import Claim
from reports.markdown import Block, Cell, Mark
from sandbox.vocabulary.measures import MEASURES, label
from sandbox.vocabulary.period_mentions import When
from sandbox.vocabulary.periods import Period, with_years_moved
from sandbox.vocabulary.terms import Glossary, Term, words_of
from sandbox.vocabulary.units import UnitError

# Past this many terms between two numbers, a sentence is not prose, and only its ends are read.
MOST_TERMS = 60
MOST_INPUTS = 30
_INTRODUCED = re.compile(r"((?:[A-Z][\w&.-]{0,30},? ){1,4})\((?:\w+: ?)?([A-Z][A-Z.-]{0,7})\)")
_IDLE = ("of", "annualised", "annualized", "ratio", "amount")
_STEP_OF_A_SUM = re.compile(r"\A(?:Less|Plus):? ")
_IN_POINTS = re.compile(r"point|pp|bp", re.IGNORECASE)


class Cited(NamedTuple):
    """A number with the right digits. One that was found in a text has an outcome for each cell that it may be."""

    claim: Claim
    written: Written
    outcomes: list[Outcome]


class Meanings:
    """Reads a report's blocks in order. Those with no number wait until the evidence of the next one is known."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._glossary = Glossary()
        self._context = Context()
        self._waiting: list[str] = []
        self._learnt: set[str] = set()
        self._names: dict[str, str] = {}
        self._row: tuple[str, Context] | None = None

    def about(self, outcome: Outcome) -> str:
        self._learn()
        if subject := subject_of(outcome.formula):
            return describe(subject, self._names)
        parts = (describe(each, self._names) for each in map(subject_of, outcome.fields[:6]) if each)
        return f"A formula over: {'; '.join(parts)}"

    def check(self, block: Block, marks: list[Mark], cited: dict[int, Cited]) -> None:
        """`cited` is by the `id` of a claim."""
        if not marks:
            self._waiting += [] if block.cell else [block.text]
            return
        self._catch_up(block)
        for mark in marks:
            mark.claim.meaning = "unconfirmed" if mark.claim.status == "verified" else None
        numerals = [cited[id(m.claim)].written.numeral if id(m.claim) in cited else m for m in marks]
        ends = [0, *(numeral.end for numeral in numerals)]
        starts = [*(numeral.start for numeral in numerals), len(block.text)]
        gaps: list[list[Term]] = [self._labels(block.cell)]
        claims: list[Claim] = []
        for position, (start, end) in enumerate(zip(ends, starts, strict=True)):
            for is_stop, terms in groupby(self._glossary.terms(block.text[start:end]), lambda t: t.kind == "stop"):
                if is_stop:
                    self._sentence(gaps, claims, cited, block)
                    gaps, claims = [[]], []
                else:
                    gaps[-1] += terms
            if position < len(marks):
                gaps.append([])
                claims.append(marks[position].claim)
        self._sentence(gaps, claims, cited, block)

    def _learn(self) -> None:
        if len(self._learnt) == len(self._fields.used):
            return
        new = [evidence for key, evidence in self._fields.used.items() if key not in self._learnt]
        # Ratios do not name their company, but the statements behind them do.
        behind = self._fields.lineage(*(evidence.id for evidence in new if 0 < len(evidence.inputs) <= MOST_INPUTS))
        for evidence in (each for each in (*new, *behind) if each.id not in self._learnt):
            self._learnt.add(evidence.id)
            result, name = evidence.result, company_name(evidence)
            if isinstance(symbol := result.values.get("symbol"), str):
                self._glossary.add_company(symbol, name)
                self._names[symbol] = name or self._names.get(symbol, symbol)
            for key in (key for key in list(evidence.rows_by_key)[:500] if result.kind_of(key) == "symbol"):
                self._glossary.add_company(key)
            for member in members_of(evidence):
                self._glossary.add_member(member)

    def _catch_up(self, block: Block) -> None:
        self._learn()
        waiting, self._waiting, cell = self._waiting, [], block.cell
        for text in (text for text in (*waiting, block.text, cell.row if cell else "") if "(" in text):
            for name, symbol in _INTRODUCED.findall(text):
                if symbol in self._names:
                    self._glossary.add_company(symbol, name)
        if self._row and (waiting or not cell or cell.row != self._row[0]):
            self._context.times, self._context.member = self._row[1].times, self._row[1].member
            self._row = None
        if cell and cell.corner in waiting:  # The rest are the table's own headings.
            waiting = waiting[: len(waiting) - 1 - waiting[::-1].index(cell.corner)]
        for text in filter(str.strip, waiting):
            terms = self._glossary.terms(text[-2000:])
            self._context.start_block()
            if len(terms) < 25 and not text.rstrip().endswith("."):
                self._context.read_topic(terms)
                continue
            for is_stop, sentence in groupby(terms, lambda term: term.kind == "stop"):
                if not is_stop:
                    self._context.read_sentence(list(sentence)[-MOST_TERMS:])
        if cell:
            self._row = self._row or (cell.row, copy(self._context))
        else:
            self._context.start_block()

    def _labels(self, cell: Cell | None) -> list[Term]:
        if cell is None:
            return []
        corner = [term for term in self._glossary.terms(cell.corner) if term.kind in ("company", "measure")]
        row, column = self._glossary.terms(_STEP_OF_A_SUM.sub("", cell.row)), self._glossary.terms(cell.column)
        named = {term.kind for term in row + column}
        terms = [*(term for term in corner if term.kind not in named), *row, Term("verb"), *column]
        return [term for term in terms if term.kind not in ("comma", "open", "close", "colon", "stop")]

    def _sentence(self, gaps: list[list[Term]], claims: list[Claim], cited: dict[int, Cited], block: Block) -> None:
        gaps = [
            gap if len(gap) <= MOST_TERMS else [Term("qualifier"), *gap[-MOST_TERMS:], Term("qualifier")]
            for gap in gaps
        ]
        if not claims:
            if gaps[0]:
                self._context.read_sentence(gaps[0])
            return
        numbers = [cited.get(id(claim)) for claim in claims]
        phrases = phrases_of(gaps)
        subjects = [[subject_of(each.formula) for each in number.outcomes] if number else [] for number in numbers]
        for phrase, candidates in zip(phrases, subjects, strict=True):
            for subject in filter(None, candidates[:1]):
                _read_with_source(phrase, subject)
        before = copy(self._context)
        forms = [_form(number.written, each) if number else "" for number, each in zip(numbers, subjects, strict=True)]
        statements = statements_of(phrases, forms, self._context, block.cell is not None)
        if block.cell:
            self._context.times = tuple(dict.fromkeys((*before.times, *self._context.times)))[-12:]
        for position, (claim, number, said) in enumerate(zip(claims, numbers, statements, strict=True)):
            if not number or claim.status != "verified":
                continue
            near = range(max(0, position - 2), min(len(claims), position + 3))
            others = [(statements[n], each.outcomes[0]) for n in near if (each := numbers[n]) and each.outcomes]
            verdicts = [
                self._verdict(said, subject, outcome, number.written, others, before)
                for subject, outcome in zip(subjects[position], number.outcomes, strict=True)
            ]
            self._record(number, verdicts)

    def _record(self, number: Cited, verdicts: list[tuple[Agreement, Named]]) -> None:
        claim, written, outcomes = number
        agreed = [agreement for agreement, _ in verdicts]
        if True in agreed:
            claim.meaning, claim.about = "confirmed", self.about(outcomes[agreed.index(True)])
        elif agreed and None not in agreed:
            words, fact = verdicts[0][1], outcomes[0].fields[0]
            claim.status, claim.meaning, claim.about = "mismatch", "conflict", self.about(outcomes[0])
            claim.reason = f"The text says “{words.text or claim.source_text}”, but the source is {claim.about}."
            claim.source_text += f" is {claim.about}"
            if isinstance(when := words.value, When) and when.fiscal and not when.back and not outcomes[0].computed:
                self._show_instead(claim, written, fact, Period(when.year, when.quarter or None))

    def _show_instead(self, claim: Claim, written: Written, fact: Fact, period: Period) -> None:
        """The value for the period that the text names, if the source has it."""
        with suppress(Dangling):
            meant = evaluate(fact.reference.replace(fact.when, period.key), self._fields)
            if fact.when and meant.fields[0].period == period:
                shown = in_format(written, readings(written, meant.unit)[0], meant.value, meant.unit)
                claim.source_text, claim.cited = f"{shown} in {period.label}", [*claim.cited, meant.fields[0].cited]

    def _verdict(
        self,
        said: Statement,
        source: Subject | None,
        outcome: Outcome,
        written: Written,
        others: list[tuple[Statement, Outcome]],
        context: Context,
    ) -> tuple[Agreement, Named]:
        if source is None:
            return None, UNSAID
        if is_on_the_other_basis(said, source):
            return False, said.basis
        if written.numeral.sign and said.change.value != "change" and source.change and not said.change.firm:
            said.change = Named("change")
        unexplained = said.unexplained
        aspects = [*agreements(said, source, context), (self._direction(said, source, outcome, others), said.move)]
        for agreement, words in aspects:
            if agreement is False and words.firm and not unexplained:
                return False, words
        is_a_loss = "negative" in said.kinds and outcome.value > 0 and source.measure in MEASURES
        is_anyones = "trade" in said.kinds and source.entity and len(self._names) > 1 and not said.company.firm
        return (
            all(agreement for agreement, _ in aspects) and not (unexplained or is_a_loss or is_anyones)
        ) or None, UNSAID

    def _direction(
        self, said: Statement, source: Subject, outcome: Outcome, others: list[tuple[Statement, Outcome]]
    ) -> Agreement:
        """A change must go the way that its verb does. So must a level, from the one that it is set against."""
        if not said.move.value:
            return True
        if said.move.value in ("better", "worse") and (
            ADVERSE_FIELD.search(source.measure) or (source.fact.number or 0) < 0
        ):
            return None
        wanted, value = DIRECTIONS[said.move.value], outcome.value * source.sign
        if "direction" not in said.kinds:
            alike = (o for s, o in others if s.is_base != said.is_base and _is_alike(subject_of(o.formula), source))
            partner = next(alike, None)
            other = partner or self._year_before(outcome)
            if other is None or (said.is_base and not partner):
                return said.is_base or None
            value = (value - other.value) * (-1 if said.is_base else 1)
            is_certain = bool(partner) and min(outcome.value, other.value) > 0
        else:
            is_certain = all(field.value > 0 for field in outcome.fields if not isinstance(field.value, str))
        is_plain = said.move.value in ("up", "down") or "direction" not in said.kinds
        return wanted * value > 0 or (
            False if is_certain and is_plain and said.move.value not in ("better", "worse") else None
        )

    def _year_before(self, outcome: Outcome) -> Outcome | None:
        with suppress(Dangling, UnitError):
            earlier = with_years_moved(outcome.reference, -1)
            return evaluate(earlier, self._fields) if earlier != outcome.reference else None
        return None


def _is_a_rate(source: Subject) -> bool:
    return source.fact.unit.kind != "money" or bool(source.over)


def _is_alike(one: Subject | None, other: Subject) -> bool:
    return one is not None and one.what == other.what


def _form(written: Written, sources: list[Subject | None]) -> str:
    numeral, source = written.numeral, sources[0] if sources else None
    if numeral.form == "basis points" and source and not (source.change and _is_a_rate(source)):
        return "percent"  # Where no two rates are compared, a basis point is only a hundredth of a percent.
    if _IN_POINTS.search(numeral.suffix) or POINTS.match(written.text, numeral.end):
        return "points"
    form = written.heading.form if numeral.bare else numeral.form
    if (
        form == "percent"
        and written.cell
        and re.search(r"\b(?:pp|pts|points)\b", written.cell.column + written.cell.row)
    ):
        return "points"
    return {"plain": "amount", "basis points": "points"}.get(form, form)


def _read_with_source(phrase: Phrase, source: Subject) -> None:
    """Words that the vocabulary lacks may be the source's own: its label, its title, or what it was run with."""
    evidence = source.fact.evidence
    is_labelled = source.measure not in MEASURES or not any(term.kind == "measure" for term in phrase.own)
    wanted = set(_stems(label(source.measure))) if is_labelled else set()
    in_label = [term for term in phrase.own if (stems := set(_stems(term.text))) and stems <= wanted]
    in_label *= {stem for term in in_label for stem in _stems(term.text)} == wanted
    given = [] if source.period else [*evidence.result.values.values(), *evidence.arguments.values()]
    given += [item for value in given if isinstance(value, list) for item in value[:20]]
    texts = [evidence.result.title, *(value for value in given if isinstance(value, str))] if given else []
    own_words = {stem for text in texts for stem in _stems(text[:200])}

    def reread(term: Term) -> list[Term]:
        if term in in_label:
            return [Term("measure", {source.measure}, term.text, True)]
        if term.kind == "setting" and (term.value in given or term.value / 100 in given):
            return []
        if (
            (term.kind == "unknown" or (in_label and term.kind == "measure"))
            and own_words
            and own_words.issuperset(_stems(term.text))
        ):
            return []
        is_a_return = source.change and term.kind == "measure" and "total_return" in term.value
        if source.measure == "price" and (is_a_return or term.text.lower().endswith(("stock", "shares"))):
            return [Term("measure", {"price"}, term.text, True), *[Term("rate", text=term.text)] * bool(is_a_return)]
        return [term]

    for terms in (phrase.lead, phrase.before, phrase.after):
        terms[:] = [each for term in terms for each in reread(term)]


def _stems(text: str) -> Iterator[str]:
    return (
        word.removesuffix("s") for word in words_of(text.replace("_", " ")) if word[:1].isalnum() and word not in _IDLE
    )
