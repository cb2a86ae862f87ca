"""Reading a table from its print alone."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.market.sec.documents import ParsedDocument, element_at
from agent.market.sec.grid import Cell, Grid
from agent.market.sec.tables.dates import Calendar, when_of
from agent.market.sec.tables.reading import read_tables
from benchmarks.printed_tables import score
from tests.support.printed import page, table
from tests.support.sec import filed_document

YEARS = "| 2024 | 2023"


def cells_in(*parts):
    """Those of the last table, by label."""
    *_, last = read_tables(ParsedDocument(page(*parts))).values()
    return {line.label: [cell for cell in line.cells if cell.number is not None] for line in last.lines}


def firsts(*parts):
    return {label: (cells[0].value, cells[0].unit) for label, cells in cells_in(*parts).items() if cells}


def test_signs_and_brackets_rejoin_their_figures_under_the_right_heading():
    heading = [Cell("", rows=2), Cell("Year ended", columns=7)]
    years = [Cell("2024", columns=3), Cell(""), Cell("2023", columns=3)]
    rows = [map(Cell, ["Loss", "$", "(5", ")", "", "$", "7", ""]), map(Cell, ["Tax", "", "", "", "", "", "2", "%"])]
    assert Grid([heading, years, *map(list, rows)]).texts() == [
        ["", "Year ended", "Year ended"],
        ["", "2024", "2023"],
        ["Loss", "$(5)", "$7"],
        ["Tax", "", "2%"],
    ]


@given(st.lists(st.lists(st.tuples(st.booleans(), st.integers(1, 4), st.integers(1, 3)), max_size=6), max_size=6))
def test_no_figure_is_lost_or_repeated_whatever_the_spans(layout):
    rows = [[Cell(f"{r}.{c}" * full, *spans) for c, (full, *spans) in enumerate(row)] for r, row in enumerate(layout)]
    texts = Grid(rows).texts()
    assert " ".join(text for row in texts for text in row).split() == [c.text for row in rows for c in row if c.text]
    assert len({len(row) for row in texts}) <= 1


def test_a_count_that_is_not_called_one_does_not_take_the_scale_of_dollars():
    found = firsts(
        "($ in thousands)",
        table(
            YEARS,
            "Owned balance | $5,000 | $4,000",
            "Number of owned loans | 700 | 600",
            "Managed balance | $2,000 | $1,000",
            "Number of managed loans | 50 | 40",
            "Total loans | 750 | 640",
            "Loans in arrears | 12 | 11",
            "Servicing income | 90 | 80",
        ),
    )
    assert found["Total loans"] == (750, "count")
    assert found["Loans in arrears"][0] is None
    assert found["Servicing income"][0] == 90_000


def test_operating_figures_among_millions_of_dollars_are_not_money():
    found = firsts(
        "(in millions, except per share data and restaurants)",
        table(
            YEARS,
            "Online | $1,000 | $950",
            "Retail stores | 200 | 150",
            "Revenue | 1,200 | 1,100",
            "Restaurants at period end | 3,726 | 3,437",
            "Vehicles delivered | 495,570 | 484,507",
            "Average check | $18 | $17",
        ),
    )
    assert found["Retail stores"][0] == 200 * 10**6
    assert found["Restaurants at period end"] == (3726, "count")
    assert found["Vehicles delivered"][0] is found["Average check"][0] is None


def test_in_millions_is_not_for_amounts_per_share_rates_or_counts():
    assert firsts(
        "(In millions, except number of shares, which are reflected in thousands, and per-share amounts)",
        table(
            YEARS,
            "Net sales | $1,200 | $1,100",
            "Interest expense | (35) | —",
            "Dividends ($0.25 per share) | (90) | (80)",
            "Tax rate | 21.0% | 19.5%",
            "Earnings per share:",
            ">Diluted | $6.08 | $(0.13)",
            "Shares used in computing earnings per share:",
            ">Basic | 15,343 | 15,744",
            "Number of employees | 164 | 161",
            "Debt to equity | 1.87 | 1.99",
        ),
    ) == {
        "Net sales": (1_200_000_000, "USD"),
        "Interest expense": (-35_000_000, "USD"),
        "Dividends ($0.25 per share)": (-90_000_000, "USD"),
        "Tax rate": (0.21, "fraction"),
        "Diluted": (6.08, "USD/share"),
        "Basic": (15_343_000, "shares"),
        "Number of employees": (164, "count"),
        "Debt to equity": (None, None),
    }


@pytest.mark.parametrize(
    ("caption", "printed", "shares"),
    [
        ("(In thousands, except per share data)", "45,210", 45_210_000),
        ("(In thousands, except share and per share data)", "45,210", 45_210),
        ("(Dollars in millions; shares in thousands)", "45,210", 45_210_000),
        ("(Dollars and shares in millions)", "452", 452_000_000),
        ("(Dollars in thousands)", "45,210,333", 45_210_333),
        ("(In thousands)", "452,103,330", 452_103_330),
        ("(Dollars in millions)", "452", None),
    ],
)
def test_shares_take_the_scale_that_is_given_for_them(caption, printed, shares):
    rows = table(YEARS, "Net income | $10 | $9", f"Weighted average shares outstanding | {printed} | {printed}")
    assert firsts(caption, rows)["Weighted average shares outstanding"] == (shares, "shares")


@pytest.mark.parametrize(
    ("heading", "value", "unit"),
    [
        ("€m", 12e6, "EUR"),
        ("£'000", 12e3, "GBP"),
        ("RMB’Million", 12e6, "CNY"),
        ("(US$ billions)", 12e9, "USD"),
        ("(in thousands of Canadian dollars)", 12e3, "CAD"),
        ("(000s)", 12e3, None),
    ],
)
def test_a_column_can_give_its_scale_and_currency(heading, value, unit):
    assert firsts(table(YEARS, f"| {heading} | {heading}", "Revenue | 12 | 11")) == {"Revenue": (value, unit)}


def test_a_percent_sign_on_the_first_row_holds_for_its_block_and_no_further():
    rows = [
        "Premiums | $9,718 | $8,615",
        "Loss ratio | 73.0% | 70.1%",
        "Expense ratio | 28.0 | 28.1",
        "Fees | 112 | 104",
    ]
    found = firsts("(in millions)", table(YEARS, *rows))
    assert (found["Expense ratio"], found["Fees"]) == ((0.28, "fraction"), (112e6, "USD"))
    rows = ["Sales | $1,234.5 | $1,100.0", "Gross margin | 45.1% | 44.0%", "Operating income | 234.5 | 200.1"]
    assert firsts("(in millions)", table(YEARS, *rows))["Operating income"] == (234.5e6, "USD")


def test_a_column_of_changes_whose_only_percent_sign_follows_no_number():
    rows = table("| 2024 | Change", "Write-offs | $639 | nm %", "Reserves | 343 | 2")
    assert [cell.value for cell in cells_in("(in millions)", rows)["Reserves"]] == [343e6, 0.02]


def test_a_column_of_changes_stays_one_beside_any_line():
    rows = ["Volume (billions) | $129.5 | 1%", "Spending (dollars) | $8,434 | (5)", "Earnings per share | $3.30 | 34"]
    assert [cells[1].value for cells in cells_in(table("| 2024 | Change", *rows)).values()] == [0.01, -0.05, 0.34]


def test_a_line_can_give_a_scale_of_its_own_for_itself_and_its_details():
    rows = [
        "Volumes (billions) | $420.2 | $394.4",
        ">Billed | 366.2 | 339.0",
        "Average spending (dollars) | $5,062 | $4,908",
    ]
    found = firsts("(Millions, except where indicated)", table(YEARS, *rows))
    assert [value for value, _ in found.values()] == [420.2e9, 366.2e9, 5062]


def test_years_take_their_days_from_the_sentence_before():
    found = cells_in(
        "Loans as of September 30, 2024 and December 31, 2023 were (in millions):", table(YEARS, "Loans | $5 | $4")
    )
    assert [cell.when.end for cell in found["Loans"]] == [date(2024, 9, 30), date(2023, 12, 31)]


def test_a_dash_is_zero_and_nm_is_nothing_and_a_footnote_mark_is_no_digit():
    found = cells_in("(in millions)", table(YEARS, "A | — | nm", "B<sup>2</sup> | $45<sup>1</sup> | (3)"))
    assert {label: [cell.value for cell in cells] for label, cells in found.items()} == {"A": [0], "B": [45e6, -3e6]}


def test_a_range_gives_both_its_ends_even_across_cells():
    (low, high), (one, other) = cells_in(table("Revenue | $4.75 to $4.78 billion", "Rate | 3-5%")).values()
    assert [cell.value for cell in (low, high, one, other)] == [4.75e9, 4.78e9, 0.03, 0.05]
    found = cells_in(table("| Rate*3", "Notes | 0.03% | – | 6.65%", "Bonds | 1.00% | – | 2.00%"))
    assert [cell.value for cell in found["Notes"]] == [0.0003, 0.0665]


def test_a_table_that_has_lost_its_scale_gets_none():
    scaled, bare = table(YEARS, "Cash | $5 | $4"), table("| Fair value", "Bonds | $1,234")
    assert firsts("(in millions)", scaled, "Our bonds were as follows:", bare) == {"Bonds": (None, "USD")}
    assert firsts(bare) == {"Bonds": (None, "USD")}
    assert firsts("<h1>Proxy Statement</h1>", bare) == {"Bonds": (1234, "USD")}
    assert firsts("Tabular amounts are in thousands unless otherwise noted.", scaled, "Bonds:", bare) == {
        "Bonds": (1_234_000, "USD")
    }


def test_a_table_that_continues_another_keeps_its_scale_and_headings():
    first = table(YEARS, "Products | $109 | $108")
    cell = cells_in("(in millions)", first, table("Services | $71 | $60", "Total | 180 | 168"))["Services"][1]
    assert (cell.value, cell.when.year) == (60e6, 2023)


def test_a_hidden_cell_takes_no_column():
    hidden = '<td style="display:none"></td>' * 2
    rows = f"<tr><td></td>{hidden}<td>2024</td><td>2023</td></tr><tr><td>Sales</td><td>$5</td><td>$4</td></tr>"
    assert [cell.when.year for cell in cells_in("(in millions)", f"<table>{rows}</table>")["Sales"]] == [2024, 2023]


@pytest.mark.parametrize(
    ("headings", "key"),
    [
        (["Year Ended", "Jan 26, 2025"], "FY2025"),
        (["Three Months Ended July 27,", "2025"], "FY2026Q2"),
        (["Nine months ended 27 October 2024"], "FY2025Q3YTD"),
        (["Thirteen Weeks Ended 4/28/2024"], "FY2025Q1"),
        (["Twelve Months Ended", "July 27, 2025"], "TTM2026Q2"),
        (["Second Quarter Fiscal Year 2023"], "FY2023Q2"),
        (["4Q24"], "FY2024Q4"),
        (["March 14, 2025"], None),
        (["2025 vs. 2024"], None),
        (["2024"], None),
    ],
)
def test_headings_name_a_fiscal_period_or_none(headings, key):
    period = Calendar((1, 26)).period(when_of(headings))
    assert (period and period.key) == key


def test_a_year_can_be_named_for_the_one_in_which_it_begins():
    assert Calendar((2, 2), offset=-1).period(when_of(["52 weeks ended February 2, 2025"])).key == "FY2024"


def test_a_date_can_stand_in_a_sub_heading_a_row_or_the_corner():
    rows = [
        "(Three months ended June 30, in millions) | East | West",
        "2023",
        "Sales | $5 | $4",
        "2022",
        "Costs | 3 | 2",
    ]
    found = cells_in(table(*rows, "Balance at December 31, 2021 | 9 | 8"))
    assert [(cells[0].when.end, cells[0].when.months) for cells in found.values()] == [
        (date(2023, 6, 30), 3),
        (date(2022, 6, 30), 3),
        (date(2021, 12, 31), None),
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.integers(-(10**7), 10**7), min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from([("thousands", 3), ("millions", 6), ("billions", 9)]),
    st.sampled_from(["before", "corner", "heading"]),
    st.booleans(),
)
def test_any_amounts_come_back_with_their_scale_sign_year_and_place(amounts, scale, where, dollar_on_each):
    def printed(amount, row):
        return "$" * (dollar_on_each or not row) + (
            f"({-amount:,})" if amount < 0 else f"{amount:,}" if amount else "—"
        )

    caption = f"(in {scale[0]})"
    heads = [f"{caption * (where == 'corner')} | 2024 | 2023 | 2022", *[f"| {caption}*3"] * (where == "heading")]
    rows = [" | ".join([f"Line {'abcdef'[r]}", *(printed(a, r) for a in row)]) for r, row in enumerate(amounts)]
    document = ParsedDocument(page(caption if where == "before" else "Results", table(*heads, *rows)))
    lines = read_tables(document)[0].lines
    assert [[cell.value for cell in line.cells] for line in lines] == [[a * 10 ** scale[1] for a in r] for r in amounts]
    for line in lines:
        assert [(cell.when.year, cell.unit) for cell in line.cells] == [(2024, "USD"), (2023, "USD"), (2022, "USD")]
        for cell in line.cells:
            digits = element_at(document.root, cell.place).text.strip("(").replace(",", "").replace("—", "0")
            assert Decimal(digits) == abs(cell.number)


@pytest.mark.parametrize("name", ["nvda-10-k-2025-02-26.html", "aapl-10-k-2024-11-01.html", "trv-10-q-2023.html"])
def test_a_filing_without_its_tags_gives_what_they_said(shared, name):
    counts = score(filed_document(shared, name))
    assert counts["right"] >= 0.98 * counts["cells"] > 800
    assert counts["wrong"] <= 0.003 * counts["cells"]
