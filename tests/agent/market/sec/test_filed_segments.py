"""Breakdowns of recorded filings. Expected figures are those that the filings print, in millions."""

import csv

import pytest

from agent.evidence.result import ToolError
from agent.market.sec.documents import element_at, parse_html
from agent.market.sec.inline import read_tags
from sandbox.vocabulary.notes import of_kind
from tests.support.market import run
from tests.support.sec import FILER, filed_document, serve_filings

NVIDIA, APPLE = "nvda-10-k-2025-02-26.html", "aapl-10-k-2024-11-01.html"
TRAVELERS, AMEX, ROCKET = "trv-10-q-2023.html", "axp-10-q-2023.html", "rkt-10-k-2023.html"
LISTED = {
    NVIDIA: ("10-K", "2025-02-26", "2025-01-26"),
    "nvda-10-k-fy2024.html": ("10-K", "2024-02-21", "2024-01-28"),
    APPLE: ("10-K", "2024-11-01", "2024-09-28"),
    TRAVELERS: ("10-Q", "2023-10-18", "2023-09-30"),
    AMEX: ("10-Q", "2023-10-20", "2023-09-30"),
    ROCKET: ("10-K", "2024-02-27", "2023-12-31"),
    "wfc-10-k-2024-main-only.html": ("10-K", "2025-02-25", "2024-12-31"),
}
BY_AXIS = {"ProductOrServiceAxis": "product", "StatementGeographicalAxis": "geography"}


@pytest.fixture
def filed(sec, shared):
    """Runs a tool for a filer that has only these reports."""

    def ask(*names, tool="get_segments", limit=1, **arguments):
        serve_filings(sec, *((f"0000000007-25-00000{n}", *LISTED[name], name) for n, name in enumerate(names)))
        for name in names:
            sec.override(name, filed_document(shared, name))
        period = "quarter" if "10-q" in names[0] else "annual"
        return run(tool, symbol=FILER, period=period, limit=limit, **arguments)

    return ask


def millions(result, field="revenue"):
    return {row["member"]: row[field] / 1e6 for row in result.rows if row[field] is not None}


@pytest.mark.parametrize(("name", "count"), [(NVIDIA, 19), (APPLE, 18)])
def test_every_cross_checked_revenue_fact_comes_out(filed, shared, name, count):
    with (shared / "market/sec/revenue-by-dimension.csv").open() as file:
        facts = [fact for fact in csv.DictReader(file) if fact["file"] == f"{name}.gz"]
    tagged = {n.element_id: n for n in read_tags({name: parse_html(filed_document(shared, name))}).numbers}
    results = {by: filed(name, by=by) for by in ("segment", "product", "geography")}
    assert len(facts) == count
    for fact in facts:
        dimensions = tuple(tuple(pair.split("=")) for pair in fact["dimensions"].split(";") if pair)
        expected = (fact["concept"], int(fact["value"]), "USD", fact["start"], fact["end"], dimensions)
        assert tagged[fact["element_id"]][:6] == expected
        result = results[next((by for axis, by in BY_AXIS.items() if axis in fact["dimensions"]), "segment")]
        given = [(row["revenue"], result.origins[row["key"]]["revenue"]) for row in result.rows]
        given += [(result.values[field], origin) for field, origin in result.origins[""].items()]
        assert [value for value, origin in given if tagged[origin.place.element][:6] == expected] == [expected[1]]


def test_nvidias_names_nesting_and_place_on_the_page(filed, shared):
    products = filed(NVIDIA, by="product")
    assert [(row["key"], row["member"], row["parent"]) for row in products.rows[:4]] == [
        ("FY2025:data_center", "Data Center", None),
        ("FY2025:compute", "Compute", "Data Center"),
        ("FY2025:networking", "Networking", "Data Center"),
        ("FY2025:gaming", "Gaming", None),
    ]
    place = products.origins["FY2025:data_center"]["revenue"].place
    assert element_at(parse_html(filed_document(shared, NVIDIA)), place).text_content() == "115,186"
    profits = {"Compute & Networking": 82_875, "Graphics": 5_085, "All Other": -6_507}
    assert millions(filed(NVIDIA), "operating_income") == profits


def test_nvidia_took_singapore_out_of_other_countries(filed):
    result = filed(NVIDIA, "nvda-10-k-fy2024.html", by="geography", limit=4)
    assert [note.mentions for note in of_kind(result.notes, "redrawn")] == [("FY2022", "FY2023")]
    # The table of assets names Israel too, so its "Other" is another.
    assert millions(filed(NVIDIA, by="geography"), "long_lived_assets") == {"United States": 3_626, "Taiwan": 1_481}


def test_apples_products_nest_across_two_tables(filed):
    rows = filed(APPLE, by="product").rows
    assert [row["member"] for row in rows if row["parent"] is None] == ["Products", "Services"]
    devices = ["iPhone", "Mac", "iPad", "Wearables, Home and Accessories"]
    assert [row["member"] for row in rows if row["parent"] == "Products"] == devices
    [wide] = filed(APPLE, tool="get_revenue_by_product").rows
    assert list(wide)[2:] == ["iphone", "mac", "ipad", "wearables_home_and_accessories", "services"]


@pytest.mark.parametrize(
    ("name", "adds_up", "expected"),
    [
        (
            TRAVELERS,
            False,
            {"Business Insurance": 5680, "Bond & Specialty Insurance": 1027, "Personal Insurance": 3993},
        ),
        (AMEX, True, {"USCS": 7_208, "CS": 3_747, "ICS": 2_643, "GMNS": 1_851, "Corporate & Other": -68}),
        (ROCKET, True, {"Direct to Consumer": 2_989.227, "Partner Network": 438.852, "All Other": 371.19}),
    ],
)
def test_segments_of_an_insurer_and_two_lenders(filed, name, adds_up, expected):
    result = filed(name)
    assert millions(result) == expected and result.values["adds_up"] is adds_up


def test_an_insurers_products_are_premiums_within_a_segment_and_a_region(filed):
    result = filed(TRAVELERS, by="product")
    first = [result.rows[0][field] for field in ("member", "segment", "region", "revenue")]
    assert first == ["Workers’ compensation", "Business Insurance", "Domestic", 876e6]
    assert any("premiums" in note for note in of_kind(result.notes, "caveat"))


@pytest.mark.parametrize(
    ("tool", "field", "expected", "unit"),
    [
        ("get_income_as_reported", "grossprofit", 180_683e6, "USD"),
        ("get_income_as_reported", "earningspersharediluted", 6.08, "USD/share"),
        ("get_income_as_reported", "comprehensiveincomenetoftax", 98_016e6, "USD"),
        ("get_balance_sheet_as_reported", "commercialpaper", 9_967e6, "USD"),
        ("get_cash_flow_as_reported", "paymentsofdividends", 15_234e6, "USD"),
        ("get_revenue_by_region", "china", 66_952e6, "USD"),
    ],
)
def test_apple_through_the_tools_that_fmp_also_answers(filed, tool, field, expected, unit):
    result = filed(APPLE, tool=tool)
    assert (result.rows[0]["key"], result.rows[0][field], result.units[field]) == ("FY2024", expected, unit)


def test_a_report_whose_statements_are_in_a_missing_exhibit_says_so(filed):
    with pytest.raises(ToolError, match="statements are in none of its documents that could be read"):
        filed("wfc-10-k-2024-main-only.html")
