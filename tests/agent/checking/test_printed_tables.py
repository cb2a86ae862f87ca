"""Citing the cells of a printed table. The figures are those of Apple's 10-K for fiscal 2024."""

import pytest

from agent.checking.reading import read
from agent.publishing.extracts import extracts
from tests.support.printed import Session, page, table

FILING = page(
    "<h3>Segments</h3>",
    "Net sales by segment were as follows (dollars in millions):",
    table(
        "| Year ended*2",
        "| September 28, 2024 | September 30, 2023",
        "Europe:",
        ">Net sales | $101,328 | $94,294",
        ">Operating income | 41,790 | 36,098",
        "Japan:",
        ">Net sales | $25,052 | $24,257",
        ">Operating income | 12,454 | 11,888",
        "Research and development expense | (31,370) | (29,915)",
    ),
    "<h3>Margins</h3>",
    table("| Fiscal 2024", "Gross margin percentage:", ">Products | 37.2%", ">Services | 73.9%"),
    "During 2024, the Company repurchased $95.0 billion of its stock. It had 164,000 employees.",
)
EUROPE, BEFORE = "E1.FY2024[t1:europe_net_sales]", "E1.FY2023[t1:europe_net_sales]"
JAPAN = "E1.FY2024[t1:japan_net_sales]"


@pytest.fixture
def session():
    session = Session(filing=FILING)
    session.call("read_file", name="filing.html")
    return session


@pytest.mark.parametrize(
    "text",
    [
        f"Europe's net sales were [$101,328M](ev:{EUROPE}) in FY2024.",
        f"Europe grew [7%](ev:{EUROPE}/{BEFORE}-1) year over year to [$101.3B](ev:{EUROPE}).",
        f"Europe and Japan had [$101.3B](ev:{EUROPE}) and [$25.1B](ev:{JAPAN}).",
        f"Japan and Europe had [$25.1B](ev:{JAPAN}) and [$101.3B](ev:{EUROPE}), respectively.",
        f"Four times as large as Japan at [$101.3B](ev:{EUROPE}), it is the second market.",
        f"Europe's operating margin was [41.2%](ev:E1.FY2024[t1:europe_operating_income]/{EUROPE}).",
        "R&D expense was [$31.4B](ev:E1.FY2024[t1:research_and_development_expense]).",
        "Europe's sales were [$101,328M](ev:E1), and Services' margin was [73.9%](ev:E1).",
        f"Buybacks were [94%](ev:E1.quote[$95.0B]/{EUROPE}) of Europe's sales.",
        f"That is [$617,854](ev:{EUROPE}/E1.quote[164,000]) for each employee.",
        f"| Segment | FY2024 |\n|---|---|\n| Japan | [$25,052M](ev:{JAPAN}) |",
    ],
)
def test_right_numbers_are_verified(session, text):
    assert set(session.statuses(text)) == {"verified"}


@pytest.mark.parametrize(
    "text",
    [
        f"Europe's sales were [$101,328M](ev:{JAPAN}).",
        f"Japan's sales were [$101,328M](ev:{EUROPE}).",
        f"Sales were [$101,328M](ev:{EUROPE}) in Japan.",
        "In FY2024, sales in Japan rose to [$101,328M](ev:E1).",
        "Services' gross margin was [37.2%](ev:E1).",
        "Services' gross margin was [37.2%](ev:E1.FY2024[t2:products]).",
        f"Europe's operating income was [$101.3B](ev:{EUROPE}).",
        f"Europe's FY2023 sales were [$101.3B](ev:{EUROPE}).",
        "Europe's FY2023 sales were [$101.3B](ev:E1).",
        f"Japan grew [7%](ev:{EUROPE}/{BEFORE}-1).",
        f"Europe fell [7%](ev:{EUROPE}/{BEFORE}-1).",
        f"Europe grew [6.9%](ev:({EUROPE}-{BEFORE})/{EUROPE}).",
        f"| Segment | FY2024 |\n|---|---|\n| Japan | [$101,328M](ev:{EUROPE}) |",
    ],
)
def test_the_right_digits_under_the_wrong_words_are_flagged(session, text):
    assert session.statuses(text) == ["mismatch"]


@pytest.mark.parametrize("quote", ["$96B", "$95M", "€95.0B", "95%", "2024", "lots"])
def test_a_quotation_must_stand_in_the_text(session, quote):
    assert session.statuses(f"It was [94%](ev:E1.quote[{quote}]/{EUROPE}).") == ["unsourced"]


def test_a_quotation_shows_its_sentence(session):
    (claim,) = session.report(f"[94%](ev:E1.quote[$95B]/{EUROPE})").claims
    assert claim.cited[0].passage == "During 2024, the Company repurchased $95.0 billion of its stock."


def test_a_table_is_placed_with_its_labels_and_digits(session):
    report = session.report("![Segments](table:E1.1?fields=FY2024)\n\n![Margins](table:E1.2?rows=services)")
    texts = ["$101,328M", "$41,790M", "$25,052M", "$12,454M", "−$31,370M", "73.9%"]
    assert [claim.text for claim in report.claims] == texts
    assert "Japan:" in report.html and "europe_net_sales<" not in report.html
    assert "holds 2 tables" in session.report("![All](table:E1)").notices[0]


def test_python_and_a_download_get_every_cell(session):
    code = (
        "def main():\n    cells = evidence('E1')\n    return {'sales': cells[cells.label == 'Net sales'].FY2024.sum()}"
    )
    assert session.call("run_python", code=code).result.values == {"sales": (101_328 + 25_052) * 10**6}
    table_id = session.call("get_filing_table", symbol="filing.html", query="segments").id
    (file,) = session.call("download", evidence=table_id, format="csv").result.files
    assert "japan_net_sales,Net sales,Japan,USD,25052000000,24257000000" in file.data.decode()


def test_cells_and_quotations_can_be_cited_again_from_a_share(session):
    text = f"Europe had [$101.3B](ev:{EUROPE}), [7%](ev:{EUROPE}/E1.quote[$95B]-1) above the buyback."
    assert [claim.status for claim in read(text, extracts(session.report(text)).get).claims] == ["verified"] * 2


@pytest.mark.parametrize("compared", ["q/q", "QoQ", "quarter on quarter", "sequentially"])
def test_growth_on_the_quarter_is_found_in_a_text_that_says_sequentially(compared):
    """The sentences are from NVIDIA's 10-Q for the second quarter of fiscal 2026."""
    filing = page(
        "We continue to ramp our Blackwell architecture, which grew 17% sequentially.",
        "Revenue from Data Center computing grew 62% year-on-year, driven by demand for our Blackwell platform.",
        *(f"Office {number} has {number + 100} desks." for number in range(30, 60)),
    )
    session = Session(filing=filing)
    session.call("read_file", name="filing.html")
    assert session.statuses(f"Data Center: Blackwell revenue grew [17%](ev:E1) {compared}.") == ["verified"]
