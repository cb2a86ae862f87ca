"""What anyone with a link may see. All of it comes from the snapshot, so none of it can reach a session or a model."""

from __future__ import annotations

import logging
import mimetypes

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from reports.exports import FORMATS, ExportError, export, forget
from reports.models import Share
from reports.sharing.downloads import attachment, release_database
from reports.sharing.gate import PDFS, apology, by_link, gone, unindexed

logger = logging.getLogger(__name__)
GALLERY_PAGE = 24


@login_not_required
@require_safe
@by_link
def page(request: HttpRequest, share: Share) -> HttpResponse:
    snapshot = share.read()
    if request.method == "GET" and share.owner_id != request.user.pk:
        Share.objects.filter(id=share.id).update(views=F("views") + 1)

    def figure_url(name: str) -> str:
        return reverse("share_figure", args=[share.id, name])

    context = {"share": share, "snapshot": snapshot, "report": snapshot.report, "figure_url": figure_url}
    return render(request, "reports/sharing/page.html", context)


@login_not_required
@require_safe
@by_link
def figure(request: HttpRequest, share: Share, name: str) -> HttpResponse:
    if "chart" in request.GET:
        data, media_type = share.chart(name), "application/json"
    else:
        data, media_type = share.figure(name), mimetypes.guess_type(name)[0] or ""
    return HttpResponse(data, content_type=media_type) if data else gone(request)


@login_not_required
@require_safe
@by_link
def pdf(request: HttpRequest, share: Share) -> HttpResponse:
    """Under ASGI a request has a thread of its own, so waiting here holds up no other."""
    if not PDFS.take(request):
        return PDFS.refusal(request)
    snapshot = share.read(with_figures=True)
    release_database()
    try:
        exported = export(snapshot.report, "pdf", author=snapshot.author, firm=snapshot.firm, date=snapshot.date)
    except ExportError as error:
        # Its message can name paths on the server.
        logger.error("The PDF of a shared report could not be made. %s", error)
        detail = str(error) if share.owner_id == request.user.pk else "Try again later, or print the page."
        return apology(request, "The PDF could not be made", detail, 503)
    title_now = Share.objects.filter(id=share.id).values_list("title", flat=True).first()
    if title_now != share.title:
        # The link was revoked or retitled while the PDF was being made.
        forget(snapshot.report)
        return gone(request) if title_now is None else redirect("share_pdf", share.id)
    return attachment(exported.data, FORMATS["pdf"], share.title, exported.warnings)


@login_not_required
@require_safe
@unindexed
def gallery(request: HttpRequest) -> HttpResponse:
    listed = Share.objects.live().filter(listed=True).defer("snapshot")
    shares = Paginator(listed, GALLERY_PAGE).get_page(request.GET.get("page"))
    return render(request, "reports/sharing/gallery.html", {"shares": shares})
