"""What an attached file holds."""

from __future__ import annotations

from agent.analyst.citing import blocks, cite, day, facts, listed, plain, remark, sentences, table
from agent.analyst.fetcher import Fetcher
from agent.analyst.subjects import Subject
from agent.analyst.understanding.request import Request

ROWS_SHOWN = 10


def contents(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    read = subject.file and subject.file.evidence
    if not read:
        return f"{subject} could not be read. {remark(subject.file and subject.file.error)}"
    values = read.result.values
    if subject.kind == "text":
        return f"{subject} is a document of {cite(read, 'words')} words. Reading prose takes a language model."
    if subject.kind == "positions":
        worth = facts(read, invested_value="holdings worth {}", cash="cash of {}")
        whole = facts(
            read,
            net_asset_value="net asset value is {}",
            gross_exposure="gross exposure is {}",
            net_exposure="net exposure is {}",
        )
        return blocks(
            sentences(
                f"{subject} lists {cite(read, 'positions')} positions{f', with {worth}' if worth else ''}.",
                whole and f"Its {whole}.",
            ),
            table("Positions", read, ("quantity", "market_value", "converted_value", "nav_weight")),
        )
    dates = f" from {day(values['first_date'])} to {day(values['last_date'])}" if "first_date" in values else ""
    if subject.kind == "prices":
        count, close = cite(read, "row_count"), cite(read, "last_close")
        return f"{subject} holds {count} rows of prices{dates}. The last close is {close}."
    series = [plain(name) for name in values.get("series", [])[:20]]
    return blocks(
        sentences(
            f"{subject} is a table of {cite(read, 'row_count')} rows{dates}.",
            series and f"To use one of its series as prices, name it in the question: {listed(series)}.",
        ),
        f"![Its last rows](table:{read.id}?fields={','.join(values['columns'][:8])}&last={ROWS_SHOWN})",
    )
