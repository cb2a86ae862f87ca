from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from agent import runs
from agent.models import Session
from agent.publishing import publish
from reports import exports
from reports.models import Share
from tests.support.exports import pdf_text
from tests.support.sharing import REPORT, cached_exports, finished, person, visitor


def test_a_report_has_one_link_however_often_it_is_published():
    run, owner = finished(), visitor("owner")
    first, second = (owner.post(f"/runs/{run.id}/share/", {"expires": "7", "listed": "on"}) for _ in range(2))
    share = Share.objects.get()
    assert first.url == second.url == share.get_absolute_url()
    assert share.listed
    assert timedelta(days=6.99) < share.expires_at - timezone.now() < timedelta(days=7)


@pytest.mark.parametrize("fields", [{"answer": ""}, {"status": "running"}])
def test_a_run_with_no_finished_answer_cannot_be_shared(fields):
    assert visitor("owner").post(f"/runs/{finished(**fields).id}/share/").status_code == 404


def test_a_stopped_report_says_so_to_its_readers():
    run = finished(status="cancelled")
    assert runs.UNFINISHED in visitor("owner").post(f"/runs/{run.id}/share/", follow=True).text


@pytest.mark.parametrize("expires", ["0", "-1", "soon", "99999999999"])
def test_an_impossible_expiry_is_refused(share, expires):
    assert visitor("owner").post(f"/shares/{share.id}/", {"expires": expires}).status_code == 422


def test_the_owner_keeps_an_expiry_or_brings_an_expired_link_back(share):
    Share.objects.update(expires_at=timezone.now())
    owner = visitor("owner")
    assert "Expired" in owner.get("/shares/").text
    owner.post(f"/shares/{share.id}/", {"expires": "", "listed": "on"})
    assert (Share.objects.get().listed, Share.objects.get().expired) == (True, True)
    owner.post(f"/shares/{share.id}/", {"expires": "never"})
    assert visitor().get(share.get_absolute_url()).status_code == 200


def test_nobody_else_sees_changes_or_revokes_a_link(share):
    other = visitor("other")
    assert share.id not in other.get("/shares/").text
    for path in (f"/shares/{share.id}/", f"/shares/{share.id}/revoke/", f"/runs/{share.run_id}/share/"):
        assert other.post(path, {"listed": "on"}).status_code == 404
    assert not Share.objects.get().listed


@pytest.mark.parametrize(
    "remove",
    [
        lambda share: visitor("owner").post(f"/shares/{share.id}/revoke/"),
        lambda share: runs.delete_session(Session.objects.get()),
        lambda share: person("owner").delete(),
    ],
    ids=["revoking", "deleting the session", "deleting the user"],
)
def test_removal_takes_the_figures_and_the_cached_exports_too(share, home, remove):
    exports.export(share.read(with_figures=True).report, "html")
    assert (default_storage.exists(f"{share.folder}/E7-1.png"), cached_exports(home)) == (True, 1)
    remove(share)
    assert (Share.objects.count(), default_storage.exists(share.folder), cached_exports(home)) == (0, False, 0)


def test_a_pdf_that_was_being_made_during_revocation_is_neither_sent_nor_kept(share, home, monkeypatch):
    def overtaken(report, format, **options):
        Share.objects.get().revoke()
        return exports.export(report, "html", **options)

    monkeypatch.setattr("reports.sharing.reader.export", overtaken)
    assert visitor().get(f"/s/{share.id}/report.pdf").status_code == 404
    assert cached_exports(home) == 0


def test_a_change_leaves_every_other_setting_alone(share):
    owner, path = visitor("owner"), f"/shares/{share.id}/"
    for change in ({"listed": "true"}, {"expires": "7"}, {"title": "Renamed"}):
        owner.post(path, change)
    assert Share.objects.filter(listed=True, title="Renamed", expires_at__isnull=False).exists()
    owner.post(path, {"listed": "false"})
    assert Share.objects.filter(listed=False, title="Renamed", expires_at__isnull=False).exists()


def test_sharing_again_from_an_old_tab_says_that_its_choices_were_not_applied(share):
    answer = visitor("owner").post(f"/runs/{share.run_id}/share/", {"title": "Other"}, headers={"HX-Request": "true"})
    assert "were not applied" in answer.text


@pytest.mark.needs("chromium", "pdftotext")
def test_a_new_title_replaces_the_old_one_everywhere(home):
    share = publish(finished(REPORT.replace("NVIDIA and Halvern", "Jones owes $9.99")), listed=True)
    paths = [share.get_absolute_url(), "/gallery/", f"/s/{share.id}/report.pdf"]
    assert "Jones" in pdf_text(visitor().get(paths[-1]).content)
    visitor("owner").post(f"/shares/{share.id}/", {"title": " R&D <b>\nreview\x07 "})
    assert cached_exports(home) == 0
    page, gallery, pdf = map(visitor().get, paths)
    assert "<h1>R&amp;D &lt;b&gt; review</h1>" in page.text
    assert "R&D <b> review" in pdf_text(pdf.content)
    everything = page.text + gallery.text + pdf_text(pdf.content) + pdf["Content-Disposition"]
    assert [word for word in ("jones", "9.99") if word in everything.lower()] == []


def test_an_overlong_title_is_refused_with_its_limit(share):
    assert "200 characters" in visitor("owner").post(f"/shares/{share.id}/", {"title": "x" * 201}).text
