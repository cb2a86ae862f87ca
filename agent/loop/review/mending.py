"""Send flagged passages back to their author, and take the edits that make them better. Nothing here makes a call."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from agent.evidence.digest import clip
from agent.loop.review.passages import Passage, passages_of
from agent.progress.edits import Edit
from reports.document import Claim, Report, Status

MOST_PASSAGES = 30
LONGEST_PASSAGE = 8_000
MOST_GROWTH_FOR_A_NUMBER = 300
FLAGGED: tuple[Status, ...] = ("mismatch", "unsourced")
# A heading, a table row or a placement is one line. Anything else runs on until a blank line or the next such start.
_STARTS = r"[ \t>]*(?:#{1,6} |\||!\[)"
STRETCH = re.compile(
    rf"^{_STARTS}.*|^.*\S.*(?:\n(?!{_STARTS}|[ \t>]*(?:[-*+•] |\d+[.)] |\[\^|$)|.* \| ).+)*", re.MULTILINE
)
ITEM_NUMBER = re.compile(r"^[ \t>]*\d+[.)] ")
EDIT = re.compile(r'<edit passage="(\d{1,3})">\s*<old>([^\n]{1,8000}?)</old>\s*<new>([^\n]{0,8000}?)</new>\s*</edit>')
# An edit may not hide a number from the check in code or mathematics, add a link, or change a table's shape.
STRUCTURE = re.compile(r"[`|]|\\[(\[]|\$\$|!\[|\]\((?!ev:)|://|~~~")


@dataclass(frozen=True)
class Flagged:
    """A passage with flagged claims, as its author wrote it: `source` begins at `start` in that part of the answer."""

    part: int
    start: int
    source: str
    under: str
    claims: list[Claim]


def flagged_claims(report: Report) -> list[Claim]:
    return [claim for claim in report.claims if claim.status in FLAGGED and not claim.placed]


def flagged_passages(report: Report, parts: Sequence[str]) -> list[Flagged]:
    """`report` was read from `parts`. It keeps no positions, so each passage is found again by its words."""
    stretches = [(number, match) for number, part in enumerate(parts) for match in STRETCH.finditer(part)]
    found: dict[tuple[int, int], Flagged] = {}
    twins: Counter[tuple[str, ...]] = Counter()
    for passage in passages_of(report):
        identity = (passage.text, *(claim.reference for claim in passage.claims))
        twins[identity] += 1
        claims = [claim for claim in passage.claims if claim.status in FLAGGED]
        if not claims or len(found) == MOST_PASSAGES or not (likeliest := _likeliest(passage, stretches)):
            continue
        part, match = likeliest[(twins[identity] - 1) % len(likeliest)]
        under = " › ".join(above.text for above in (*passage.headings, passage.header) if above)
        flagged = found.setdefault((part, match.start()), Flagged(part, match.start(), match[0], clip(under, 300), []))
        flagged.claims.extend(claims)
    return list(found.values())


def _likeliest(passage: Passage, stretches: list[tuple[int, re.Match[str]]]) -> list[tuple[int, re.Match[str]]]:
    """The stretches of Markdown that are most like the passage. There are several where the text repeats itself."""
    references = [claim.reference for claim in passage.claims if claim.reference]
    words = _words(" ev:".join([passage.text, *references]))
    likeness = {}
    for part, match in stretches:
        if len(match[0]) <= LONGEST_PASSAGE and all(reference in match[0] for reference in references):
            own = _words(ITEM_NUMBER.sub("", match[0]))
            likeness[part, match] = (words & own).total() / max((words | own).total(), 1)
    best = max(likeness.values(), default=0)
    return [stretch for stretch, share in likeness.items() if share == best > 0]


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", text))


def listing(passages: list[Flagged]) -> str:
    """The passages as they go into the prompt named `mend`."""
    return "\n".join(
        f'<passage id="{number}">\nUnder: {passage.under}\n<text>{passage.source}</text>\n'
        + "".join(f"Flagged: {fault(claim)}\n" for claim in passage.claims)
        + "</passage>"
        for number, passage in enumerate(passages, 1)
    )


def fault(claim: Claim) -> str:
    source = f" Source: {claim.source_text}." if claim.source_text else ""
    about = f" It cites {claim.about}." if claim.about and claim.about not in source else ""
    return clip(f"{claim.text}: {claim.reason}{source}{about}", 500)


def edits_in(reply: str, passages: list[Flagged]) -> Iterator[tuple[Flagged, str]]:
    """Each passage that the reply changes, with its new text. An edit that fits no place, or several, is dropped."""
    texts = {number: passage.source for number, passage in enumerate(passages, 1)}
    for number, old, new in EDIT.findall(reply):
        if texts.get(int(number), "").count(old) == 1:
            texts[int(number)] = texts[int(number)].replace(old, new)
    for passage, text in zip(passages, texts.values(), strict=True):
        room = MOST_GROWTH_FOR_A_NUMBER * len(passage.claims)
        same_structure = STRUCTURE.findall(text) == STRUCTURE.findall(passage.source)
        if text != passage.source and same_structure and len(text) <= len(passage.source) + room:
            yield passage, text


def improvements(
    reply: str,
    passages: list[Flagged],
    report: Report,
    check: Callable[[list[Edit]], Report],
    plain: Callable[[str], str],
) -> tuple[list[Edit], Report]:
    """The reply's edits that pass the check, and the report with them.

    `check` reads the whole answer with some edits made, and `plain` gives a stretch of Markdown as it reads.
    """
    taken: list[Edit] = []
    for passage, text in edits_in(reply, passages):
        edit = Edit(passage.part, passage.start, passage.source, text)
        edited = check([*taken, edit])
        if _is_better(edited, report, passage):
            reasons = [f"{claim.text}: {claim.reason}" for claim in passage.claims]
            taken.append(replace(edit, was=plain(passage.source), now=plain(text), reasons=reasons))
            report = edited
    return taken, report


def _is_better(edited: Report, report: Report, passage: Flagged) -> bool:
    """Fewer flags, no sound number lost, and no number that failed its source passed off as an assumption."""
    now, was = (Counter(claim.status for claim in each.claims) for each in (edited, report))
    uncited = sum(not claim.reference for claim in passage.claims)
    return (
        sum(now[status] - was[status] for status in FLAGGED) < 0
        and now["verified"] >= was["verified"]
        and now["assumed"] <= was["assumed"] + uncited
    )


def note_for_the_author(edits: list[Edit], report: Report) -> str:
    """What the history must add to the answer as written, so that a follow-up does not repeat its mistakes."""
    lines = [f"<was>{edit.before}</was>\n<now>{edit.after}</now>" for edit in edits]
    lines += [f"Still flagged: {fault(claim)}" for claim in flagged_claims(report)[:MOST_PASSAGES]]
    if not lines:
        return ""
    return (
        "<review>\nFrom the server, not the user: your answer above was checked, and the user has it with the changes "
        "and flags below. Build on the corrected text, and repeat no flagged number as it stands.\n"
        + "\n".join(lines)
        + "\n</review>"
    )
