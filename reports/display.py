"""A report's body for a page: figures at the caller's addresses, ids of its own, and numbers that open their source."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from html import escape

from reports.document import Report

# The body has been sanitised and written out again, so its markup has one spelling and its text holds no "<".
_CLAIM = re.compile(r'([(\[“]?)<span class="claim claim-\w+" data-claim="(\d+)">([^<]*)</span>([.,;:!?)\]”]{0,3})')
_FIGURE = re.compile(r'<img src="figures/([\w.-]+)"')
_NOTE_ID = re.compile(r'<(?:a href="#|li id=")fn\d+"[^<>]*>')
_EMPTY_HEADER = re.compile(r"<th((?: align=\"\w+\")?)></th>")
_DISPLAYED = re.compile(r'<math [^<>]*display="block">.*?</math>', re.DOTALL)
_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)


def body_html(report: Report, prefix: str, figure_url: Callable[[str], str], interactive: bool = True) -> str:
    """`prefix` keeps ids apart where a page holds several reports. An interactive body needs its source cards."""
    prefix = escape(prefix)
    claims = {str(claim.id): claim for claim in report.claims}

    def number(match: re.Match[str]) -> str:
        before, claim_id, text, after = match.groups()
        claim = claims[claim_id]
        attributes = f'class="claim claim-{claim.status}" data-claim="{claim_id}"'
        if interactive:
            marked = f'<button type="button" {attributes} popovertarget="{prefix}-claim-{claim_id}">{text}</button>'
        else:
            marked = f"<span {attributes}>{text}</span>"
        if claim.status == "mismatch":
            return f'{before}{marked} <span class="claim-correction">{escape(claim.correction)}</span>{after}'
        # A line may break on either side of a button, which would strand the punctuation.
        return f'<span class="unbroken">{before}{marked}{after}</span>' if before or after else marked

    def note(match: re.Match[str]) -> str:
        return match[0].replace("fn", f"{prefix}-fn").replace(' role="doc-endnote"', "")

    html = _CLAIM.sub(number, report.html)
    html = _FIGURE.sub(lambda match: f'<img src="{escape(figure_url(match[1]))}"', html)
    html = _NOTE_ID.sub(note, html).replace(
        '<section class="footnotes" role="doc-endnotes">', '<section class="footnotes">'
    )
    html = _EMPTY_HEADER.sub(r"<td\1></td>", html)
    html = _DISPLAYED.sub(
        r'<span class="report-formula" tabindex="0" role="group" aria-label="Formula">\g<0></span>', html
    )
    html = html.replace("<table>", '<div class="report-table" tabindex="0" role="group" aria-label="Table"><table>')
    html = html.replace("</table>", "</table></div>").replace("<pre>", '<pre tabindex="0">')
    html = html.replace('<a href="http', '<a rel="noopener noreferrer nofollow" href="http')
    return _without_skipped_levels(html)


def embedded_figures(report: Report) -> Callable[[str], str]:
    """A `figure_url` for a page that must stand alone."""
    figures = {figure.name: figure for figure in report.figures}
    return lambda name: f"data:{figures[name].media_type};base64,{base64.b64encode(figures[name].data).decode()}"


def _without_skipped_levels(html: str) -> str:
    """Screen readers move by heading level, and models go from a title straight to a third-level heading."""
    open_headings: list[tuple[int, int]] = []

    def heading(match: re.Match[str]) -> str:
        written = int(match[1])
        while open_headings and open_headings[-1][0] >= written:
            open_headings.pop()
        level = open_headings[-1][1] + 1 if open_headings else min(written, 2)
        open_headings.append((written, level))
        return f"<h{level}>{match[2]}</h{level}>"

    return _HEADING.sub(heading, html)
