"""What a request is told when no view could answer it."""

from __future__ import annotations

import sys

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from agent import disk
from agent.runs.operations import LONGEST_QUESTION, TOO_MANY_FILES

CAUSES: dict[type[Exception], str] = {
    RequestDataTooBig: (
        f"The text is too long. A question can have {LONGEST_QUESTION:,} characters; attach long text as a file."
    ),
    TooManyFilesSent: TOO_MANY_FILES,
    TooManyFieldsSent: "The form has too many fields. Reload the page, and send it again.",
}
UNREADABLE = "The request could not be read, or names a host that this site does not answer to. The log has the cause."


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _explained(request, 400, "This could not be accepted", CAUSES.get(type(exception), UNREADABLE))


def server_error(request: HttpRequest) -> HttpResponse:
    if disk.caused(sys.exception()):
        return _explained(request, 507, "Out of disk space", disk.FULL)
    return defaults.server_error(request)


def _explained(request: HttpRequest, status: int, heading: str, sentence: str) -> HttpResponse:
    """A page shows plain text beside its form. The template gets no request, since the database may be unusable."""
    if "HX-Request" in request.headers:
        return HttpResponse(sentence, status=status, content_type="text/plain; charset=utf-8")
    return HttpResponse(render_to_string("error.html", {"heading": heading, "sentence": sentence}), status=status)
