"""The check of a report's numbers against the evidence that each one cites."""

from __future__ import annotations

import re

from agent.checking import comparison, placing
from agent.checking.arithmetic import Outcome, evaluate, outcome_of
from agent.checking.comparison import ADVERSE_FIELD, Written
from agent.checking.meaning import Cited, Meanings
from agent.checking.numerals import Numeral, find_numerals, set_apart
from agent.checking.passages import PassageIndex
from agent.checking.printed import passages_of
from agent.checking.quotes import OWN_WORDS
from agent.checking.unsourced import is_financial, is_label, is_setting
from agent.checking.writing import number_text
from agent.evidence.facts import Fact
from agent.evidence.fields import REFERENCE, Dangling, Fields
from agent.evidence.printed_tables import cells_by_size
from agent.evidence.result import Evidence, Passage, Row
from reports.document import Claim, Figure
from reports.markdown import Block, Cell, Citation, Mark, Table
from sandbox.vocabulary.period_mentions import days_in
from sandbox.vocabulary.providers import MEMORY
from sandbox.vocabulary.units import UNKNOWN, UnitError

MOST_LIKE_CELLS = 40
_WHOLE_EVIDENCE = re.compile(r"[Ee]\d{1,9}")
_SEPARATOR = re.compile(r", ?(?:ev:)?(?=[-(\d]*[Ee]\d+\b(?![^\[]*\]))")


class EvidenceChecker:
    """`unplaced` says why each table or figure that could not be filled in was not."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.unplaced: list[str] = []
        self._indexes: dict[str, PassageIndex] = {}
        self._meanings = Meanings(fields)
        self._cited_in_block: dict[int, Cited] = {}
        self._cells: dict[str, dict[float, list[tuple[Row, str]]]] = {}
        self._placed_cells = 0

    def place(self, target: str, caption: str) -> Table | Figure | None:
        try:
            if self._placed_cells > placing.MAX_CELLS_IN_REPORT:
                raise Dangling(f"A report holds at most {placing.MAX_CELLS_IN_REPORT:,} placed cells.")
            placed = placing.place(target, caption, self.fields)
        except Dangling as dangling:
            self.unplaced.append(f"A {target.partition(':')[0]} could not be shown. {dangling}")
            return None
        self._placed_cells += len(placed.rows) * len(placed.header) if isinstance(placed, Table) else 0
        return placed

    def write(self, reference: str, before: str, after: str, cell: Cell | None) -> str | Claim:
        try:
            return number_text(evaluate(reference, self.fields), before, after, cell)
        except (Dangling, UnitError) as error:
            return Claim(id=0, text="", status="unsourced", reference=reference, reason=str(error))

    def check(self, block: Block) -> list[Mark]:
        marks: list[Mark] = []
        block = block._replace(text=set_apart(block.text))
        self._cited_in_block = {}
        numerals = find_numerals(block.text)[::-1]
        for citation in [*block.citations, Citation(len(block.text), len(block.text), "")]:
            inside = []
            while numerals and numerals[-1].first < citation.end:
                numeral = numerals.pop()
                if numeral.first >= citation.start:
                    inside.append(numeral)
                elif is_financial(block.text, numeral, block.cell):
                    marks.append(_uncited(block, numeral, marks[-1].end if marks else 0, citation.start))
            if citation.end > citation.start:
                marks += self._cited(block, citation, inside)
        self._meanings.check(block, marks, self._cited_in_block)
        return marks

    def _cited(self, block: Block, citation: Citation, numerals: list[Numeral]) -> list[Mark]:
        text, (start, end, reference) = block.text, citation
        measures = numerals
        if len(numerals) != 1 or numerals[0].start > start or numerals[0].end < end:
            measures = [n for n in numerals if not is_label(text, n) or (n.start == start and n.step < 1)]
            if not measures:
                self._note_use(reference)
                claim = self._check_date(text[start:end], reference)
                return [Mark(start, end, claim)] if claim else []
            numerals = [n for n in measures if not is_setting(text, n)] or measures
            numerals = [n for n in numerals if not n.bare or is_financial(text, n, None)] or numerals
        references = _SEPARATOR.split(reference) if "," in reference else [reference]
        if len(measures) == 1:
            claims = [self._claim(_written(block, citation, numerals[0]), each) for each in references]
            return [Mark(start, end, next((claim for claim in claims if claim.status != "mismatch"), claims[0]))]
        paired = references if len(references) == len(numerals) else [reference] * len(numerals)
        claims = [self._claim(_written(block, citation, n), each) for n, each in zip(numerals, paired, strict=True)]
        if (
            len(references) == 1
            and not _WHOLE_EVIDENCE.fullmatch(reference)
            and any(c.status == "verified" for c in claims)
        ):
            for claim in (claim for claim in claims if claim.status == "mismatch"):
                claim.status, claim.reason = "unsourced", "The citation covers another number in the same phrase."
                claim.cited, claim.source_text, claim.value = [], "", None
        return [Mark(max(n.start, start), min(n.end, end), claim) for n, claim in zip(numerals, claims, strict=True)]

    def _note_use(self, reference: str) -> None:
        self.fields.lineage(*(match[1] for match in REFERENCE.finditer(reference)))

    def _check_date(self, label: str, reference: str) -> Claim | None:
        days = days_in(label)
        if len(days) != 1 or not REFERENCE.fullmatch(reference):
            return None
        try:
            field = self.fields.find(reference)
        except Dangling:
            return None
        if not re.match(r"\d{4}-\d\d-\d\d", held := str(field.value)):
            return None
        claim = Claim(
            id=0, text=label, status="verified", reference=reference, source_text=held[:10], cited=[field.cited]
        )
        if held[:10] != days[0].isoformat():
            claim.status, claim.reason = "mismatch", "The source holds a different date."
        elif field.assumed:
            claim.status, claim.reason = "assumed", "The date was given to the calculation, or is its own text."
        return claim

    def _claim(self, written: Written, reference: str) -> Claim:
        claim = Claim(id=0, text="", status="unsourced", reference=reference, cited=[])
        self._cited_in_block[id(claim)] = Cited(claim, written, [])
        try:
            if reference.lower() in ("assumed", "assumption"):
                claim.status, claim.reason = "assumed", "The author chose this number. No source stands behind it."
            elif _WHOLE_EVIDENCE.fullmatch(reference):
                self._check_text(written, claim, self.fields.evidence(reference))
            elif REFERENCE.fullmatch(reference) and (field := self.fields.find(reference)).number is None:
                self._check_text(written, claim, field.evidence, field)
            else:
                self._check_value(written, claim, evaluate(reference, self.fields))
        except Dangling as dangling:
            claim.reason = str(dangling)
        except UnitError as error:
            claim.status, claim.reason, claim.computed = "mismatch", str(error), True
            claim.cited = [self.fields.find(match[0]).cited for match in REFERENCE.finditer(reference)]
        return claim

    def _check_text(self, written: Written, claim: Claim, evidence: Evidence, field: Fact | None = None) -> None:
        if evidence.result.calculation and evidence.result.calculation.code is not None:
            raise Dangling("Python can print or write any text, so only the numbers that it returns can be cited.")
        if evidence.result.source.provider == MEMORY:
            raise Dangling(OWN_WORDS)
        if claim.reference not in self._indexes:
            if field:
                held = (field.row or evidence.result.values).get(field.name, field.value)
                passages = [Passage(text=str(held), title=field.label)]
            elif not (passages := passages_of(evidence)) or (
                evidence.result.calculation and not evidence.result.passages
            ):
                raise Dangling(f"The citation names no field of {evidence.id}, which holds no text.")
            self._indexes[claim.reference] = PassageIndex(evidence, passages)
        number = self._indexes[claim.reference].check(written, claim)
        if number and number.in_table and claim.status == "verified":
            self._cited_in_block[id(claim)].outcomes.extend(self._cells_like(claim, evidence))

    def _cells_like(self, claim: Claim, evidence: Evidence) -> list[Outcome]:
        """Digits that were found in a table are right only if some cell with them is what the words name."""
        if evidence.id not in self._cells:
            self._cells[evidence.id] = cells_by_size(evidence.result)
        cells = self._cells[evidence.id].get(round(abs(claim.value or 0), 6), [])[:MOST_LIKE_CELLS]
        return [outcome_of(self.fields.fact(evidence, name, row[name], row)) for row, name in cells]

    def _check_value(self, written: Written, claim: Claim, outcome: Outcome) -> None:
        unit, first = outcome.unit, outcome.fields[0]
        claim.cited, claim.computed = [field.cited for field in outcome.fields], outcome.computed
        claim.value = outcome.value if outcome.computed else outcome.literal
        claim.unit = (
            (unit.name or ("fraction" if written.numeral.form == "percent" else None))
            if outcome.computed
            else first.unit_name
        )
        claim.unit = "fraction" if outcome.computed and claim.unit in ("percent", "bps") else claim.unit
        possible: set[str] = set()
        if unit.kind == "unknown" and written.numeral.currencies:
            possible = possible.union(*(self.fields.currencies(field.evidence) for field in outcome.fields))
        readings = comparison.readings(written, unit)
        faults = [comparison.fault(written, reading, outcome, outcome.value, possible) for reading in readings]
        reading = readings[faults.index("")] if "" in faults else readings[0]
        claim.status, claim.reason = ("verified", "") if "" in faults else ("mismatch", faults[0])
        claim.source_text = comparison.in_format(written, reading, outcome.value, unit)
        if claim.reason and outcome.literal != outcome.value:
            self._retry_as_typed(written, claim, outcome, possible)
        self._cited_in_block[id(claim)].outcomes.append(outcome)
        claim.about = self._meanings.about(outcome)
        if claim.status == "verified" and (reason := _assumption(outcome)):
            claim.status, claim.reason = "assumed", reason

    def _retry_as_typed(self, written: Written, claim: Claim, outcome: Outcome, possible: set[str]) -> None:
        """A bare number may repeat a stored percentage or price in pence, and a power of ten may be a real quantity."""
        bare = written.numeral.bare and written.heading.scale == 1 and not written.heading.currencies
        if not outcome.rescaled and (outcome.computed or not bare):
            return
        reading = comparison.readings(written, UNKNOWN)[0]
        if not comparison.fault(written, reading, outcome, outcome.literal, possible):
            claim.value, claim.source_text = (
                outcome.literal,
                comparison.in_format(written, reading, outcome.literal, outcome.unit),
            )
            claim.status, claim.reason = "verified", ""
            if outcome.rescaled:
                claim.status, claim.reason = "assumed", "It rests on a power of ten that was typed into the formula."


def _written(block: Block, citation: Citation, numeral: Numeral) -> Written:
    """Parentheses mean a negative inside the citation, or around all of a cell. Elsewhere they are an aside."""
    bracketed = numeral.bracketed and (
        block.text[numeral.start] != "("
        or block.text[numeral.end - 1] != ")"
        or numeral.start >= citation.start
        or (block.cell is not None and len(block.text) == numeral.end - numeral.start)
    )
    aside = numeral.start > citation.start and block.text[numeral.start] == "(" and block.text[numeral.end - 1] == ")"
    return Written.at(numeral, block.text, block.cell, bracketed and not aside)


def _uncited(block: Block, numeral: Numeral, floor: int, ceiling: int) -> Mark:
    start, end = max(numeral.start, floor), min(numeral.end, ceiling)
    if block.cell is None and block.text[start] == "(" and block.text[end - 1] == ")":
        start, end = start + 1, end - 1
    return Mark(start, end, Claim(id=0, text="", status="unsourced", reason="No source is cited for it.", cited=[]))


def _assumption(outcome: Outcome) -> str:
    if outcome.typed:
        return f"It rests on {', '.join(f'{constant:,.6g}' for constant in outcome.typed)}, typed into the formula."
    if given := [field.label for field in outcome.fields if field.assumed]:
        subject = f"It rests on “{given[0]}”, which" if outcome.computed else "It"
        return f"{subject} was given to the calculation or typed into its code. No data stands behind it."
    if outcome.negated and not ADVERSE_FIELD.search(outcome.fields[0].name) and outcome.value < 0:
        return "The formula reverses the source's sign."
    return ""
