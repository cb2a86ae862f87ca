"""A filing, opened at the place where it prints a figure. Pages show it in a frame beside the report."""

from __future__ import annotations

from typing import Any
from uuid import UUID

from csp.constants import NONE, SELF, UNSAFE_INLINE
from csp.decorators import csp
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe
from pydantic import ValidationError

from agent.evidence.result import Place, ToolError
from agent.loop.attachments import SessionFiles
from agent.market.routing import Market
from agent.market.sec.documents import parsed
from agent.market.sec.facsimile import facsimile
from agent.market.sec.locating import Located, find, locate
from agent.web.access import own_session

REMARKS = {
    "input": "This figure was worked out from filed ones. The highlight is the filed number that it starts from.",
    "digits": "This filing has no tags. The highlight is the first cell that prints the figure's digits.",
    "none": "The figure's place in this document could not be found, so nothing is highlighted.",
}
# A filing's layout is all in style attributes. Should anything get past the cleaning, it can neither run nor load.
confined: Any = csp(
    {
        "default-src": [NONE],
        "style-src": [UNSAFE_INLINE],
        "form-action": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [SELF],
        "sandbox": True,
    }
)


@require_safe
@confined
@xframe_options_sameorigin
@cache_control(private=True, no_cache=True)
def show(request: HttpRequest, session_id: UUID | None = None) -> HttpResponse:
    """The query holds a Place's fields, and `url` for a filed document unless the Place names an attached file.

    A company's page has no session, and with no Place it opens the whole filing.
    """
    session, url = own_session(request, session_id) if session_id else None, request.GET.get("url", "")
    try:
        place = Place.model_validate(request.GET.dict())
        found = _in_attachment(session.id, place) if session and place.file else locate(Market(), url, place)
    except (ToolError, ValidationError) as failure:
        cause = str(failure) if isinstance(failure, ToolError) else "This address names no place in a filing."
        return render(request, "agent/filing.html", {"failure": cause}, status=404)
    body = mark_safe(facsimile(found.document.root, found.element, place.digits))
    return render(request, "agent/filing.html", {"body": body, "remark": place.query and REMARKS.get(found.match)})


def _in_attachment(session_id: UUID, place: Place) -> Located:
    if not (body := SessionFiles(session_id).get(place.file or "")):
        raise ToolError("That file is not attached to this session.")
    document = parsed(body)
    return Located("", document, *find(document, place))
