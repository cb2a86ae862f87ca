"""Changes to a report's body on its way to being shared.

The body was sanitised and written out again, so its markup has one spelling, which these changes rely on and keep.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from html import escape

from reports.document import Report

WITHHELD_FIGURE = "<p><em>A figure drawn from an uploaded file is not shared.</em></p>"
_CLAIM_ID = re.compile(r'<span class="claim claim-\w+" data-claim="(\d+)">')
_FIGURE = re.compile(r'<figure><img src="figures/([\w.-]+)".*?</figure>', re.DOTALL)
_TITLE = re.compile(r"<h1>.*?</h1>\n?", re.DOTALL)


def with_body(report: Report, html: str) -> Report:
    """A copy with this body. A claim that left the body leaves the tally and the source cards too."""
    removed = set(_CLAIM_ID.findall(report.html)) - set(_CLAIM_ID.findall(html))
    claims = [claim for claim in report.claims if str(claim.id) not in removed]
    return report.model_copy(update={"html": html, "claims": claims})


def retitled(report: Report, title: str) -> Report:
    html = f"<h1>{escape(title, quote=False)}</h1>\n{_TITLE.sub('', report.html, count=1)}"
    return with_body(report, html).model_copy(update={"title": title})


def without_figures(report: Report, names: Collection[str]) -> Report:
    html = _FIGURE.sub(lambda figure: WITHHELD_FIGURE if figure[1] in names else figure[0], report.html)
    figures = [figure for figure in report.figures if figure.name not in names]
    return with_body(report, html).model_copy(update={"figures": figures})
