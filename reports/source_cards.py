"""Where each number came from, as native popovers that need no script, and the list of sources."""

from __future__ import annotations

import json
from html import escape
from urllib.parse import urlencode

from reports.claims import Excerpt
from reports.document import CitedValue, Claim, Dataset, Report
from reports.html_writer import element
from reports.notes import caveats_on, doubt_on, used_notes
from reports.summary import describe, provenance, verdict_word, web_address
from sandbox.vocabulary.note_wording import for_readers

_ARGUMENT_CHARACTERS = 200
# Every number's card repeats them, so the full list would make a large portfolio's page grow with its square.
_INPUTS_ON_A_CARD = 12


def cards_html(report: Report, prefix: str, filing_url: str = "", alert_url: str = "") -> str:
    """`filing_url` opens a filing at a place, and `alert_url` sets an alert on a number, for readers who may."""
    cards = _Cards(report, escape(prefix), filing_url, alert_url)
    return "".join([*map(cards.claim, report.claims), *map(cards.calculation, report.datasets)])


def sources_html(report: Report, prefix: str) -> str:
    cards = _Cards(report, escape(prefix))
    filings: dict[str, dict[str, str]] = {dataset.id: {} for dataset in report.datasets}
    for cited in (cited for claim in report.claims for cited in claim.cited if cited.form):
        filings.get(cited.evidence_id, {}).setdefault(f"{cited.filed} {cited.form}", _filing(cited))
    items, used = [], used_notes(report)
    doubted = {cited.evidence_id for claim in report.claims for cited in claim.cited if cited.doubt}
    for dataset in report.datasets:
        links = [link for _, link in sorted(filings[dataset.id].items(), reverse=True)]
        links = [*(links or [_address(dataset)]), cards.opener(dataset)]
        notes = "".join(f"<p>{escape(note)}</p>" for note in used[dataset.id])
        if notes and not dataset.fell_back and dataset.id not in doubted:
            notes = f"<details><summary>Notes on {escape(dataset.id)}</summary>{notes}</details>"
        items.append(
            f'<li><span class="source-id">{escape(dataset.id)}</span><div><b>{escape(dataset.title)}</b>'
            f"<p>{escape(provenance(dataset))}. {' · '.join(filter(None, links))}</p>{notes}</div></li>"
        )
    return f"<ul>{''.join(items)}</ul>" if items else ""


class _Cards:
    def __init__(self, report: Report, prefix: str, filing_url: str = "", alert_url: str = "") -> None:
        self.alert_urls = {each.id: f"{alert_url}?claim={each.id}" for each in report.watchable_claims if alert_url}
        self.prefix = prefix
        self.filing_url = filing_url
        self.datasets = {dataset.id: dataset for dataset in report.datasets}
        self._origins = {dataset.id: self._origin(dataset) for dataset in report.datasets}

    def claim(self, claim: Claim) -> str:
        verdict = f'<b class="verdict verdict-{claim.verdict}">{verdict_word(claim)}</b>'
        parts = [f'<p class="source-about">{escape(claim.about)}</p>'] if claim.about else []
        if claim.verdict == "unconfirmed":
            parts.append("<p>The digits equal this source. Check that the words around the number describe it.</p>")
        elif claim.second_reader and claim.meaning == "confirmed":
            parts.append("<p>A language model confirmed that the words describe this source.</p>")
        if claim.reason:
            parts.append(f"<p>{escape(claim.reason)}</p>")
        if claim.status == "mismatch" and claim.source_text:
            parts.append(f"<p>Source: <b>{escape(claim.source_text)}</b></p>")
        if claim.computed:
            result = "" if claim.value is None else f" = {claim.value:,.10g}"
            parts.append(f'<p class="source-formula"><code>{escape(claim.reference)}</code>{result}</p>')
        elif claim.status == "unsourced" and claim.reference:
            parts.append(f"<p>It cites <code>{escape(claim.reference)}</code>.</p>")
        for cited, following in zip(claim.cited, [*claim.cited[1:], None], strict=False):
            parts.append(_value(cited, self.filing_url))
            if dataset := self.datasets.get(cited.evidence_id):
                caveats = for_readers(caveats_on(cited, dataset), [cited.field])
                parts += [f"<p>{escape(note)}</p>" for note in caveats]
            if following is None or following.evidence_id != cited.evidence_id:
                parts.append(self._origins.get(cited.evidence_id, ""))
        if url := self.alert_urls.get(claim.id):
            parts.append(f'<p class="source-filing"><a href="{escape(url)}">Set an alert</a></p>')
        return self._card(f"claim-{claim.id}", f"Source of {claim.text}", f"{escape(claim.text)} {verdict}", parts)

    def calculation(self, dataset: Dataset) -> str:
        if not _is_calculation(dataset):
            return ""
        parts = [f"<p>{escape(dataset.method)}</p>"] if dataset.method else []
        if dataset.code:
            parts.append(f'<pre tabindex="0"><code>{escape(dataset.code)}</code></pre>')
        settings = {**dataset.arguments, **({} if dataset.seed is None else {"seed": dataset.seed})}
        facts = [(name, value if isinstance(value, str) else json.dumps(value)) for name, value in settings.items()]
        facts = [(name, text[:_ARGUMENT_CHARACTERS]) for name, text in facts]
        facts += [(s.id, f"{s.title}. {provenance(s)}.") for s in filter(None, map(self.datasets.get, dataset.inputs))]
        if facts:
            parts.append(
                f"<dl>{''.join(f'<dt>{escape(name)}</dt><dd>{escape(text)}</dd>' for name, text in facts)}</dl>"
            )
        title = f"{dataset.id} {dataset.title}"
        return self._card(f"how-{escape(dataset.id)}", f"How {dataset.id} was calculated", escape(title), parts)

    def opener(self, dataset: Dataset) -> str:
        if not _is_calculation(dataset):
            return ""
        target = f"{self.prefix}-how-{escape(dataset.id)}"
        what = "Code" if dataset.code else "Method"
        return f'<button type="button" class="source-link" popovertarget="{target}">{what} and inputs</button>'

    def _origin(self, dataset: Dataset) -> str:
        method = f"<br>{escape(dataset.method)}" if dataset.method else ""
        if dataset.assumptions:
            method += f"<br><b>Assumes:</b> {escape('; '.join(dataset.assumptions))}."
        origin = provenance(dataset, _INPUTS_ON_A_CARD)
        return (
            f'<p class="source-origin">{escape(dataset.id)} {escape(dataset.title)}<br>{escape(origin)}.'
            f"{method} {self.opener(dataset) or _address(dataset)}</p>"
        )

    def _card(self, name: str, label: str, title: str, parts: list[str]) -> str:
        identity = f"{self.prefix}-{name}"
        return (
            f'<div id="{identity}" class="source-card" popover role="dialog" aria-label="{escape(label)}">'
            f'<p class="source-title">{title}<button type="button" class="source-close" popovertarget="{identity}"'
            f' popovertargetaction="hide" aria-label="Close">×</button></p>{"".join(parts)}</div>'
        )


def _is_calculation(dataset: Dataset) -> bool:
    return bool(dataset.code or dataset.method or dataset.inputs)


def _value(cited: CitedValue, filing_url: str) -> str:
    if cited.value is None:
        return ""
    given = " (given, not computed)" if cited.assumed else ""
    exact = escape(cited.exact or str(cited.value))
    parts = [f'<p class="source-value"><span>{escape(describe(cited))}{given}</span> <b>{exact}</b></p>']
    if cited.doubt:
        parts.append(f'<p class="source-doubt"><b>Failed a check.</b> {escape(doubt_on(cited))}</p>')
    if cited.passage:
        parts.append(f"<blockquote>{escape(cited.passage)}</blockquote>")
    if cited.excerpt:
        parts.append(_excerpt(cited.excerpt))
    opener = _filing_opener(cited, filing_url) if filing_url else ""
    if cited.form or cited.note or opener:
        parts.append(f'<p class="source-filing">{opener}{_filing(cited)} {escape(cited.note or "")}</p>')
    return "".join(parts)


def _filing_opener(cited: CitedValue, filing_url: str) -> str:
    if not cited.place:
        return ""
    attributes = {
        "class": "filing-link",
        "href": f"{filing_url}?{urlencode(cited.place | {'url': cited.url or ''})}#cited",
        "target": "_blank",
        "data-title": cited.filing or cited.place.get("file", ""),
        "data-url": web_address(cited.url) or "",
    }
    return f"{element('a', 'Show in the filing', attributes)} · "


def _excerpt(excerpt: Excerpt) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" if heading else "<td></td>" for heading in excerpt.headings)
    cells = "".join(
        element("td", element("mark", escape(cell)) if column == excerpt.marked else escape(cell))
        for column, cell in enumerate(excerpt.cells)
    )
    table = f"<table><caption>{escape(excerpt.title)}</caption><tr>{head}</tr><tr>{cells}</tr></table>"
    return f'<div class="source-excerpt" tabindex="0" role="group" aria-label="As the filing prints it">{table}</div>'


def _filing(cited: CitedValue) -> str:
    return _link(cited.filing, cited.url)


def _address(dataset: Dataset) -> str:
    url = web_address(dataset.url)
    return _link(url.split("/")[2], url) if url else ""


def _link(text: str, url: str | None) -> str:
    if not text or not (address := web_address(url)):
        return escape(text)
    return f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">{escape(text)}</a>'
