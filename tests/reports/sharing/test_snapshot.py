import json
import uuid

import pytest

from agent.evidence.result import Calculation, Passage
from agent.publishing import publish
from reports.models import Share
from tests.support.evidence import make
from tests.support.exports import pdf_text
from tests.support.sharing import REPORT, finished, person, visitor

PRIVATE = [
    make(
        "E9",
        "read_file",
        "file",
        arguments={"name": "private-file.csv"},
        title="private-file.csv",
        values={"total": 1250.0},
        rows=[{"key": "private-holding", "quantity": 7}],
        notes=["private-note"],
        passages=[Passage(text="The private-memo allows 4,321 trucks.", title="private-heading")],
    ),
    make(
        "E10",
        "run_python",
        "python",
        arguments={"code": "", "context": {"private-variable": 1}},
        values={"beta": 1.37, "private-value": 2},
        output="private-output",
        calculation=Calculation(code="# private-comment"),
    ),
    make("E11", "get_news", arguments={"query": "private-search"}, values={"count": 12}),
    make("E12", title="private-unused"),
]
ANSWER = f"""{REPORT}
<!-- draft -->

[unused]: https://example.com/private-link

The total is [1,250](ev:E9.total), with [4,321](ev:E9) trucks, [12](ev:E11.count) items and beta [1.37](ev:E10.beta).
"""
# From rows and passages that the report's evidence holds and the report does not cite.
UNCITED = ("26974", "26,974", "97858", "97,858", "45.23", "62.5", "refrigerated")


@pytest.mark.needs("chromium", "pdftotext")
def test_the_snapshot_the_page_and_the_pdf_hold_only_what_the_report_cites():
    run = finished(ANSWER, PRIVATE)
    run.events.create(type="thinking", data={"text": "private-reasoning"})
    run.attachments.create(name="private-file.csv", path="none")
    run.session.runs.create(question="private-follow-up", answer="private-answer", status="done")
    share = publish(run)
    page, pdf = (visitor().get(share.get_absolute_url() + part) for part in ("", "report.pdf"))
    for text in (str(Share.objects.values("snapshot", "title", "preview").get()), page.text, pdf_text(pdf.content)):
        assert "1,250" in text
        assert [word for word in ("private-", str(run.id), str(run.session_id), *UNCITED) if word in text] == []


def test_code_is_shown_only_when_the_owner_asks():
    page = visitor("owner").post(f"/runs/{finished(ANSWER, PRIVATE).id}/share/", {"with_code": "on"}, follow=True)
    assert "# private-comment" in page.text
    assert "private-variable" not in page.text


def test_a_snapshot_does_not_follow_its_run():
    run = finished()
    share = publish(run)
    run.session.evidence.all().delete()
    run.session.runs.update(answer="Changed")
    assert "130,497,000,000" in visitor().get(share.get_absolute_url()).text
    assert json.loads(share.snapshot)["version"] == 2


def test_a_snapshot_of_version_1_still_opens():
    cited = {"evidence_id": "E1", "field": "price", "value": 50.0, "unit": "USD", "label": "Price", "exact": "$50.00"}
    report = {
        "title": "Old",
        "markdown": "",
        "html": '<h1>Old</h1><p>At <span class="claim claim-verified" data-claim="1">$50</span>.</p>',
        "claims": [{"id": 1, "text": "$50", "status": "verified", "reference": "E1.price", "cited": [cited]}],
        "datasets": [{"id": "E1", "tool": "get_quote", "title": "Quote", "provider": "yahoo"}],
    }
    snapshot = json.dumps({"version": 1, "report": report, "date": "2025-03-01"})
    share = Share.objects.create(owner=person("owner"), session_id=uuid.uuid4(), run_id=uuid.uuid4(), snapshot=snapshot)
    assert "$50.00" in visitor().get(share.get_absolute_url()).text
    assert "claim-verified" in visitor("reader").post(f"/s/{share.id}/continue/", follow=True).text
