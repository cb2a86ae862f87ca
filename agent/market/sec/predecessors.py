"""The history of a company whose ticker has moved to a new filer number, as after a new holding company is formed."""

from __future__ import annotations

from agent.evidence.result import ToolError
from agent.market.sec.books import Books
from agent.market.sec.client import Edgar
from agent.market.sec.companies import Company
from agent.market.sec.concepts import ANCHORS
from agent.market.sec.facts import ANNUAL_FORMS, Facts
from sandbox.vocabulary.notes import Note

NO_HISTORY = (
    "This filer has made no annual report yet, so its history is short and may have gaps. If it succeeded another "
    "company, the earlier periods are under that one's filer number."
)


def with_predecessor(edgar: Edgar, company: Company, books: Books) -> tuple[Books, list[str]]:
    """An accession number begins with the number of whoever sent the filing, which is often the old company.

    It is taken for the predecessor only if it reported the same figures for a period that both cover.
    """
    filed = [fact for line in ANCHORS for versions in books.facts.line(line).values() for fact in versions]
    if not filed or any(fact.form in ANNUAL_FORMS for fact in filed):
        return books, []
    for sender in sorted({int(fact.accession[:10]) for fact in filed} - {company.cik}):
        try:
            document = edgar.company_facts(sender, "predecessor").json()
        except ToolError:
            continue
        if _same_history(books.facts, Facts(document, edgar.cutoff)):
            text = f"Earlier periods are those of its predecessor, {document.get('entityName')} (CIK{sender:010d})."
            return Books(books.facts.joined(document["facts"], filer=sender)), [Note(text, "caveat")]
    return books, [Note(NO_HISTORY, "missing")]


def _same_history(successor: Facts, other: Facts) -> bool:
    same = [
        versions[-1].value == other.line(line)[span][-1].value != 0
        for line in ANCHORS
        for span, versions in successor.line(line).items()
        if span in other.line(line)
    ]
    return sum(same) >= 2 and sum(same) > len(same) / 2
