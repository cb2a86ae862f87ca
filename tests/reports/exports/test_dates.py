"""A report made as of a past day says so at its top, with its data's dates, however it leaves VQuant."""

import json
from datetime import date

import pytest

from agent import publishing, runs
from reports.exports import FORMATS
from reports.models import Share
from tests.support.exports import CHECKED, evidence, exported, members, pdf_text, text_of, workbook
from tests.support.processes import vquant
from tests.support.sharing import finished, visitor

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.needs("chromium", "pdflatex", "pdftotext")]

AS_OF = "As of 2025-03-01"
DATA = "Data: SEC EDGAR as of 2025-02-26; Sample data as of 2025-02-14."
SHIFTS = "2*12 hour shifts on 3*7 day rosters, so (a)_i is r_(t)"


@pytest.fixture
def pinned():
    renamed = [each.model_copy(update={"id": f"E10{id[1:]}"}) for id, each in evidence().items()]
    answer = CHECKED.replace("E1", "E101").replace("E2", "E102") + f"\nIt runs {SHIFTS}.\n"
    return finished(answer, more=renamed, as_of=date(2025, 3, 1))


def top(text):
    return text.partition("Revenue was")[0]


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_from_the_page_opens_with_its_dates_and_keeps_its_arithmetic(pinned, format):
    text = text_of(visitor("owner").post(f"/runs/{pinned.id}/export/{format}/").content, format)
    assert AS_OF in top(text) and DATA in top(text) and "Written " in top(text)
    assert SHIFTS in text or format == "tex"  # Its source spells the signs as commands, and beamer shows the result.


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_of_the_present_gives_its_datas_dates_and_claims_no_past_day(format):
    text = text_of(exported("checked", format).data, format)
    assert DATA in top(text) and "withheld" not in text


def test_every_slide_and_table_sheet_carries_the_day(pinned):
    slides, book = (visitor("owner").post(f"/runs/{pinned.id}/export/{name}/").content for name in ("beamer", "xlsx"))
    assert all(AS_OF in slide for slide in pdf_text(slides).split("\f")[:-1])
    assert AS_OF in workbook(book)["Income"]["A2"].value


def test_a_share_gives_the_day_in_its_pdf_and_preview_from_the_stored_shape_of_the_first_release(pinned):
    share = Share.objects.get(id=publishing.publish(pinned).id)
    assert "as_of" not in json.loads(share.snapshot)["report"]
    text = text_of(visitor().get(f"/s/{share.id}/report.pdf").content, "pdf")
    assert AS_OF in top(text) and DATA in top(text) and share.preview.startswith(AS_OF)


def test_the_accounts_zip_and_the_bundle_hold_a_dated_report_with_its_tables_and_figures(pinned):
    account = members(visitor("owner").post("/accounts/export/").getvalue())
    of_run = {name.partition("run-1/")[2]: data for name, data in account.items()}
    for files in (of_run, members(runs.bundle_of(pinned))):
        text = files["report.md"].decode()
        assert AS_OF in top(text) and DATA in top(text)
        assert [reference for reference in ("(ev:", "(table:", "(figure:") if reference in text] == []
        assert "| Revenue ($M) | 60,922 | 130,497 |" in text and "![Price chart](figures/E102-1.png)" in text
        assert files["figures/E102-1.png"].startswith(b"\x89PNG")
    assert json.loads(of_run["run.json"])["answer"] == pinned.answer


def test_the_markdown_owns_up_whatever_headings_the_answer_has():
    run = finished("# T\n\nText\n\n## Sources and checks\n\nMine.", status="cancelled", as_of=date(2025, 3, 1))
    opening, _, rest = runs.report_of(run).markdown.partition("Text")
    assert AS_OF in opening and runs.UNFINISHED in opening and "Mine." in rest


def test_the_command_line_dates_its_report_and_what_is_later_made_from_it(tmp_path):
    vquant("ask", "What is the price of NVDA?", "--as-of", "2024-03-08", "--out", ".", "--format", "html", cwd=tmp_path)
    vquant("export", "report.md", "--to", "docx", cwd=tmp_path)
    texts = [text_of((tmp_path / f"report.{format}").read_bytes(), format) for format in ("html", "docx")]
    for text in [*texts, (tmp_path / "report.md").read_text()]:
        assert "As of 2024-03-08:" in text[:300] and "Sample data as of 2024-03-08" in text[:300]
        assert text.count("was withheld.") == 1
