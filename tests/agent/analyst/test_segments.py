"""Questions on segments, products and regions. The figures are typed from NVIDIA's 10-K for fiscal 2025."""

import pytest

from tests.support.analyst import ask
from tests.support.inline import PRODUCT, PROFIT, REGION, SEGMENT, Report, serve_reports

YEARS = ["2024-01-29/2025-01-26", "2023-01-30/2024-01-28", "2022-01-31/2023-01-29", "2021-02-01/2022-01-30"]
PRODUCTS = {
    "Data Center": [115_186, 47_525],
    " Compute": [102_196, 38_950],
    " Networking": [12_990, 8_575],
    "Gaming": [11_350, 10_447],
    "Professional Visualization": [1_878, 1_553],
    "Automotive": [1_694, 1_091],
    "OEM and Other": [389, 306],
}
REGIONS = {
    "United States": [61_257, 26_966],
    "Singapore": [23_684, 6_831],
    "Taiwan": [20_573, 13_405],
    "China (including Hong Kong)": [17_108, 10_306],
    "Other": [7_875, 3_414],
}


@pytest.fixture(autouse=True)
def nvidia(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    report = Report("10-K", "2025-02-26", YEARS[:2]).breakdown(PRODUCT, PRODUCTS).breakdown(REGION, REGIONS)
    report.breakdown(SEGMENT, {"Compute & Networking": [116_193, 47_405], "Graphics": [14_304, 13_517]})
    report.breakdown(SEGMENT, {"Compute & Networking": [82_875], "Graphics": [5_085]}, [81_453], PROFIT)
    regions = {"United States": [26_966, 8_292], "Taiwan": [13_405, 6_986], "Other": [20_551, 11_696]}
    earlier = Report("10-K", "2024-02-21", YEARS[1:3]).breakdown(REGION, regions)
    serve_reports(mirror, report, earlier, cik=1045810, name="NVIDIA CORP")


@pytest.mark.parametrize(
    ("question", "first_number"),
    [
        ("NVDA data center revenue in FY2025", "$115,186 million"),
        ("What was Nvidia Gaming revenue in fiscal 2024?", "$10,447 million"),
        ("NVDA's compute and networking operating income", "$82,875 million"),
        ("NVDA's compute revenue", "$102,196 million"),
        ("NVDA US revenue", "$61,257 million"),
        ("NVDA OEM and Other revenue", "$389 million"),
        ("NVDA's gaming and automotive revenue", "$11,350 million"),
        ("How much of NVDA's revenue comes from China?", "$17,108 million"),
        ("NVDA automotive revenue growth", "55.27%"),
        ("NVDA Graphics operating margin", "35.55%"),
        ("NVDA revenue by product", "$115,186 million"),
        ("Break down NVDA's revenue by geography for FY2024", "$26,966 million"),
        ("Which of NVDA's segments grew fastest?", "145.1%"),
        ("NVDA segment profit", "$82,875 million"),
        ("Where does NVDA's revenue come from?", "$116,193 million"),
    ],
)
def test_the_first_number_answers_the_question_and_all_are_verified(question, first_number):
    answer = ask(question)
    assert answer.claims[0].text == first_number
    assert answer.unconfirmed == [] and "not answered" not in answer.text


@pytest.mark.parametrize(
    ("question", "first_number"), [("What about gaming?", "$11,350 million"), ("And FY2024?", "$47,525 million")]
)
def test_a_follow_up_changes_the_member_or_the_period(question, first_number):
    assert ask(question, earlier=["NVDA data center revenue in FY2025"]).claims[0].text == first_number


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("NVDA cloud revenue", "did not understand `cloud`"),
        ("NVDA revenue in Japan by segment", "did not understand `Japan`"),
        ("Which country is NVDA based in?", "did not understand `country`"),
        ("NVDA gaming EPS", "hold no diluted EPS"),
        ("NVDA gaming revenue in FY2019", "not available for FY2019"),
    ],
)
def test_what_is_not_filed_is_not_answered_with_another_figure(question, words):
    answer = ask(question)
    assert words in answer.opening and answer.claims == []


def test_growth_across_a_redrawing_is_marked_or_withheld():
    assert "may not compare" in ask("NVDA Taiwan revenue growth in FY2024").opening
    assert "Growth is not given" in ask("NVDA revenue by region in FY2024").opening


def test_a_review_shows_each_breakdown():
    answer = ask("Review NVDA")
    section = answer.text.partition("## Segments")[2].partition("\n## ")[0]
    assert all(f"![Revenue by {kind}, FY2025]" in section for kind in ("segment", "product", "geography"))
    assert answer.unconfirmed == []


def test_a_breakdown_that_is_missing_is_explained_without_advice_meant_for_a_model():
    text = ask("Break down NVDA's revenue by segment last quarter").text
    assert "quarterly revenue by segment" in text
    assert "period=" not in text and "get_filing_table" not in text.replace("\\", "")
