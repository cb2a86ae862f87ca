import unicodedata

import pytest

from agent.analyst.citing import plain
from agent.evidence.result import Artifact, Calculation
from agent.publishing import publish
from reports.models import Share
from tests.support.evidence import make, picture
from tests.support.exports import pdf_text
from tests.support.sharing import REPORT, finished, visitor

NAME = "Jones_IRA_5512.csv"
EVIDENCE = [
    make("E9", "read_file", "file", title=f"Prices in {NAME}", values={"total": 1250.0}),
    make(
        "E10",
        "calculate_risk",
        "calculation",
        inputs=["E9"],
        title=f"Risk of {NAME}",
        rows=[{"key": NAME, "beta": 1.37, NAME: 1.0}],
        figures=[Artifact(name="risk.png", media_type="image/png", caption=f"{NAME}: returns", data=picture("red"))],
    ),
    make("E11", "run_python", "python", values={"count": 12}, calculation=Calculation(code=f"# as in {NAME}")),
]
ANSWER = f"""# {NAME}: risk

`{NAME}` holds [1,250](ev:E9.total) in [12](ev:E11.count) lots.[^1]

## JONES_IRA_5512, or Jones IRA 5512

Its beta is [1.37](ev:E10.beta[{NAME}]), not [2.5](ev:E10.alpha[{NAME}]). \\(\\text{{{NAME}}}\\)

![](table:E10)

![](figure:E10.1)

![Beside {NAME}](figure:E7.1)

[^1]: From {NAME}.
"""


def with_files(answer, *names, more=()):
    run = finished(answer, more)
    for name in names:
        run.attachments.create(name=name, path="none")
    return run


def leaks(text):
    return [word for word in ("jones", "5512") if word in text.lower()]


@pytest.mark.needs("chromium", "pdftotext")
def test_by_default_a_files_name_is_nowhere_that_a_reader_can_reach():
    run = with_files(ANSWER, NAME, more=EVIDENCE)
    page = visitor("owner").post(f"/runs/{run.id}/share/", {"listed": "on", "with_code": "on"}, follow=True)
    share = Share.objects.get()
    pdf = visitor().get(f"/s/{share.id}/report.pdf")
    continued = visitor("reader").post(f"/s/{share.id}/continue/", follow=True)
    assert share.title == "Uploaded file: risk"
    for text in (share.snapshot, page.text, pdf_text(pdf.content), continued.text):
        assert ("1.37" in text, leaks(text)) == (True, [])
    assert leaks(visitor().get("/gallery/").text + pdf["Content-Disposition"]) == []
    assert [figure.name for figure in share.read().report.figures] == ["E7-1.png"]
    assert visitor().get(f"/s/{share.id}/figures/E10-1.png").status_code == 404
    assert "A figure drawn from an uploaded file is not shared" in page.text


def test_the_owner_can_put_names_and_figures_in():
    run = with_files(ANSWER, NAME, more=EVIDENCE)
    visitor("owner").post(f"/runs/{run.id}/share/", {"with_file_names": "on", "with_file_figures": "on"})
    share = Share.objects.get()
    assert (share.title, share.figure("E10-1.png")) == (f"{NAME}: risk", picture("red"))


@pytest.mark.parametrize("write", [str, plain, str.upper, lambda name: unicodedata.normalize("NFC", name)])
@pytest.mark.parametrize(
    "name",
    [
        "Jones & O'Neil (2).xlsx",
        "5512 Jones $1.5M.pdf",
        "Jones  45.5% *final* v2.csv",
        "Jones <draft> [old].png",
        unicodedata.normalize("NFD", "Jonés équipe.csv"),
    ],
)
def test_a_name_is_found_however_it_is_written(name, write):
    report = publish(with_files(f"It is in {write(name)}, as sent.", name)).read().report
    assert (report.text, report.claims) == ("It is in Uploaded file, as sent.", [])


@pytest.mark.parametrize("name", ["NVIDIA.csv", "fair value.xlsx", "fair_value.csv", "FY2025 revenue.pdf", "E7-1.png"])
def test_words_that_only_resemble_a_name_stay(name):
    assert publish(with_files(REPORT, name)).read().report.html == publish(finished()).read().report.html


def test_several_files_stay_apart():
    share = publish(with_files("# data.csv against a.csv and old a.csv", "a.csv", "data.csv", "old a.csv"))
    assert share.title == "Uploaded file 2 against Uploaded file 1 and Uploaded file 3"


def test_a_file_from_an_earlier_question_that_was_never_read_is_warned_of_and_kept_out():
    earlier = with_files("It failed.", NAME)
    run = earlier.session.runs.create(question="Again", answer=f"# {NAME}\n\nIt cannot be read.", status="done")
    form = visitor("owner").get(f"/runs/{run.id}/share/").text
    assert ("files of yours" in form, 'value="Uploaded file"' in form) == (True, True)
    assert "files of yours" not in visitor("owner").get(f"/runs/{finished().id}/share/").text
