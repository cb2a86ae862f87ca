from django.urls import path, re_path

from reports.sharing import owner, reader

urlpatterns = [
    path("s/<slug:share_id>/", reader.page, name="share"),
    re_path(
        r"^s/(?P<share_id>[-a-zA-Z0-9_]+)/figures/(?P<name>[-a-zA-Z0-9_]{1,80}\.[a-z]{3,4})$",
        reader.figure,
        name="share_figure",
    ),
    path("s/<slug:share_id>/report.pdf", reader.pdf, name="share_pdf"),
    path("gallery/", reader.gallery, name="gallery"),
    path("shares/", owner.links, name="shares"),
    path("shares/<slug:share_id>/", owner.change, name="share_change"),
    path("shares/<slug:share_id>/revoke/", owner.revoke, name="share_revoke"),
]
