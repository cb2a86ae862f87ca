from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from agent import disk
from vquant.accounts.urls import admin_urlpatterns


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    if disk.is_full():
        return HttpResponse(disk.FULL, status=503, content_type="text/plain")
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok", content_type="text/plain")


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("accounts/", include("vquant.accounts.urls")),
    path("admin/", include(admin_urlpatterns)),
    path("admin/", include("agent.web.dashboard.urls")),
    path("", include("agent.web.urls")),
    path("", include("agent.web.companies.urls")),
    path("", include("agent.web.watchlist.urls")),
    path("", include("agent.web.schedules.urls")),
    path("", include("agent.web.alerts.urls")),
    path("", include("agent.web.portfolios.urls")),
    path("", include("reports.urls")),
]
handler400 = "vquant.error_pages.bad_request"
handler500 = "vquant.error_pages.server_error"
