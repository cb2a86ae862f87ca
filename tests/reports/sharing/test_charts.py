from django.core.files.storage import default_storage

from agent.evidence import session_store
from agent.evidence.result import Artifact
from agent.publishing import publish
from reports.models import Share
from sandbox.chart import Points, chart_of
from tests.support.evidence import make, picture
from tests.support.sharing import finished, visitor

CHART = chart_of("Value", [Points("Value", "USD", {"FY2025": 918273.5})]).model_dump_json().encode()
FIGURE = Artifact(name="a.png", media_type="image/png", data=picture("red"), interactive=True, chart=CHART)
ANSWER = "# Value\n\n![Value](figure:E10.1)\n\n![Closes](figure:E7.1)"
UPLOAD = make("E9", "read_file", "file", values={"total": 1250.0})


def charted(inputs=()):
    return finished(ANSWER, [UPLOAD, make("E10", "draw_chart", "calculation", inputs=list(inputs), figures=[FIGURE])])


def test_a_description_is_kept_with_its_evidence_and_is_for_the_owner_alone():
    address = f"/sessions/{charted().session_id}/evidence/E10/figures/1?chart"
    session_store._recent.clear()
    assert visitor("owner").get(address).getvalue() == CHART
    assert visitor("reader").get(address).status_code == 404


def test_a_shared_chart_is_served_continued_and_deleted_with_its_picture():
    share = publish(charted())
    figures = f"/s/{share.id}/figures"
    assert visitor().get(f"/s/{share.id}/").text.count("<vquant-chart") == 1
    assert visitor().get(f"{figures}/E10-1.png?chart").content == CHART
    assert visitor().get(f"{figures}/E7-1.png?chart").status_code == 404

    reader = visitor("reader")
    session = reader.post(f"/s/{share.id}/continue/").url
    assert reader.get(f"{session}evidence/E10/figures/1?chart").getvalue() == CHART

    stored = f"{share.folder}/E10-1.png.json"
    assert default_storage.exists(stored)
    share.revoke()
    assert not default_storage.exists(stored)


def test_a_chart_of_an_upload_is_shared_only_as_a_picture():
    run, owner = charted(inputs=["E9"]), visitor("owner")
    preview = owner.post(f"/runs/{run.id}/share/preview/", {"with_file_figures": "on"})
    page = owner.post(f"/runs/{run.id}/share/", {"with_file_figures": "on"}, follow=True)
    share = Share.objects.get()
    assert (preview.status_code, share.figure("E10-1.png")) == (200, picture("red"))
    assert "vquant-chart" not in preview.text + page.text
    assert visitor().get(f"/s/{share.id}/figures/E10-1.png?chart").status_code == 404
