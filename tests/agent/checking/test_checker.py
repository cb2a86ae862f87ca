import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import Calculation
from sandbox.vocabulary.formatting import show
from tests.support.evidence import checked, make, statuses

REVENUE = "E1.revenue[FY2025]"
GROWTH = "E1.revenue[FY2025]/E1.revenue[FY2024]-1"
FALL = "E8.close[2025-02-14]/E8.close[2025-02-12]-1"


def cases(table):
    return [line.strip().format(R=REVENUE, G=GROWTH, F=FALL) for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    "text",
    cases("""
    [$130.5B](ev:{R})
    [130,497 million](ev:{R})
    [US$130.50bn](ev:{R})
    [USD 130 billion](ev:{R})
    [130.5 billion dollars](ev:{R})
    [$130,497,000,000](ev:{R})
    [$0.13T](ev:{R})
    营收为[1,305亿美元](ev:{R})，创下新高
    売上高は[1305億ドル](ev:{R})でした
    [1.305e11](ev:{R})
    $[130.5](ev:{R})B
    [**$130.5B**](ev:{R})
    [\\$130.5B](ev:{R})
    [$130.5B in FY2025](ev:{R})
    Revenue ([$130.5B](ev:{R})) doubled
    [revenue ($130.5B)](ev:{R})
    Revenue—[$130.5B](ev:{R})—doubled
    Revenue (net)—[$130.5B](ev:{R})
    Revenue - [$130.5B](ev:{R})
    about [$130,000 million](ev:{R})
    more than [$72 billion](ev:E1.net_income[FY2025])
    [$130.5B](ev:E1[FY2025].revenue)
    [$130.5B](ev:{R}/1e9)
    [114%](ev:{G})
    [+114.2 percent](ev:{G})
    grew [114%](ev:({G})*100)
    [114%](ev:({R}-E1.revenue[FY2024])/E1.revenue[FY2024])
    [114%](ev:{R} / E1.revenue[FY2024] - 1)
    [2.1x](ev:{R}/E1.revenue[FY2024])
    [120%](ev:({R}/E1.revenue[FY2023])^(1/2)-1)
    [$95.7B](ev:({R}+E1.revenue[FY2024])/2)
    up [227 bps](ev:E1.gross_profit[FY2025]/{R}-E1.gross_profit[FY2024]/E1.revenue[FY2024])
    [2.3 percentage points](ev:E1.gross_profit[FY2025]/{R}-E1.gross_profit[FY2024]/E1.revenue[FY2024])
    [−12.0%](ev:E2.change_percent)
    [-12%](ev:E2.change_percent)
    [(12.0%)](ev:E2.change_percent)
    [(12.0)%](ev:E2.change_percent)
    fell [12%](ev:E2.change_percent)
    was down by about [12%](ev:E2.change_percent)
    a [12%](ev:E2.change_percent) decline
    [fell 12%](ev:E2.change_percent)
    fell [20%](ev:{F})
    fell [20%](ev:1-E8.close[2025-02-14]/E8.close[2025-02-12])
    The margin fell to [75%](ev:E2.margin)
    a margin of [75%](ev:E2.margin) below its peers
    a net loss of [$163M](ev:E2.net_income)
    The net loss widened to [$163M](ev:E2.net_income)
    [$(163) million](ev:E2.net_income)
    [-$163M](ev:E2.net_income)
    [$-163M](ev:E2.net_income)
    a loss of [3.2%](ev:E2.var)
    The maximum drawdown was [66%](ev:E2.max_drawdown)
    [45.2x](ev:E2.pe_ratio)
    [45 times](ev:E2.pe_ratio)
    [45.2x](ev:E2.pe_ratio) (trailing)
    [45x](ev:E2.pe_ratio) 2025 earnings
    topped [$70 billion](ev:E1.net_income[FY2025])
    just under [$100B](ev:E1.gross_profit[FY2025])
    fell below [$100B](ev:E1.gross_profit[FY2025])
    [RSI(14) of 62](ev:E2.rsi)
    [105M shares](ev:E2.shares)
    [4.5%](ev:E2.coupon)
    [$5.25B](ev:E2.price*E2.shares)
    [$4.8B](ev:E3.market_cap[HVC-B])
    [£21B](ev:E3.market_cap[OSTR.L])
    [250p](ev:E4.price)
    [£2.50](ev:E4.price)
    [25 cents](ev:E4.eps)
    [12.5x](ev:E4.price*E5.rate/E4.eps)
    [12.5x](ev:E4.price/100*E5.rate/E4.eps)
    [$61.24](ev:E7.fair_value)
    [22.5%](ev:E7.upside_pct)
    [$3.2B](ev:E7.sales_bn)
    [2.5](ev:E7.paths[1])
    [January 26, 2025](ev:E1.period_end[FY2025])
    FY2025 revenue was [$130.5B](ev:{R})
    Revenue in calendar 2024 was [$130.5B](ev:{R})
    Since FY2023 revenue has reached [$130.5B](ev:{R})
    FY2025 beat the [$60.9B](ev:E1.revenue[FY2024]) of a year earlier
    It closed at [$55.00](ev:E8.close[2025-02-13]) on February 13, 2025
    """),
)
def test_a_number_that_equals_its_source_is_verified(text):
    assert statuses(text) == ["verified"]


@pytest.mark.parametrize(
    "text",
    cases("""
    [$130.4B](ev:{R})
    [54.2x](ev:E2.pe_ratio) (trailing)
    [54x](ev:E2.pe_ratio) 2025 earnings
    [2.6σ](ev:E7.paths[1])
    topped [$100B](ev:E1.gross_profit[FY2025])
    just under [$70 billion](ev:E1.net_income[FY2025])
    [$130.5M](ev:{R})
    [$130.5](ev:{R})
    [$130.5](ev:{R}) million
    [$50 m](ev:E2.price)
    [₽50](ev:E2.price)
    [− 8%](ev:E2.growth)
    [—8%](ev:E2.growth)
    The change was [12%](ev:-E2.change_percent)
    [$57 on 2025-01-26](ev:E1.period_end[FY2025])
    [$130,000 million](ev:{R})
    about [$100 billion](ev:{R})
    [$0.1T](ev:{R})
    [$0T](ev:{R})
    [€130.5B](ev:{R})
    [C$130.5B](ev:{R})
    [130.5 billion euros](ev:{R})
    €[130.5B](ev:{R})
    [−$130.5B](ev:{R})
    -[$130.5B](ev:{R})
    [($130.5B)](ev:{R})
    [$60.9B](ev:{R})
    [1.14%](ev:{G})
    [114](ev:{G})
    [114x](ev:{G})
    [$1.14](ev:{G})
    fell [114%](ev:{G})
    a [114%](ev:{G}) decline
    rose [12%](ev:E2.change_percent)
    [12%](ev:E2.change_percent)
    [+12%](ev:E2.change_percent)
    fell [8%](ev:E2.growth)
    rose [20%](ev:1-E8.close[2025-02-14]/E8.close[2025-02-12])
    rose [12%](ev:-E2.change_percent)
    net income of [$163M](ev:E2.net_income)
    After a loss last year, it made a profit of [$163M](ev:E2.net_income)
    a loss of [$72.9B](ev:E1.net_income[FY2025])
    a [$72.9B](ev:E1.net_income[FY2025]) loss
    [0.75%](ev:E2.margin)
    [75 bps](ev:E2.margin)
    [5,000%](ev:E2.price)
    [50x](ev:E2.price)
    [45.2%](ev:E2.pe_ratio)
    [$105M](ev:E2.shares)
    [450%](ev:E2.coupon)
    [$21B](ev:E3.market_cap[OSTR.L])
    [£250](ev:E4.price)
    [1,000x](ev:E4.price/E4.eps)
    [10x](ev:E4.price/E4.eps)
    [$25.8B](ev:E3.market_cap[HVC-B]+E3.market_cap[OSTR.L])
    [€61.24](ev:E7.fair_value)
    [61.2%](ev:E7.fair_value)
    [January 28, 2025](ev:E1.period_end[FY2025])
    FY2024 revenue was [$130.5B](ev:{R})
    Revenue was [$130.5B](ev:{R}) in fiscal 2024
    [$130.5B in FY24](ev:{R})
    In 2022 revenue was [$130.5B](ev:{R})
    Q3 FY2025 revenue was [$130.5B](ev:{R})
    It closed at [$55.00](ev:E8.close[2025-02-13]) on 2025-02-14
    """),
)
def test_a_wrong_digit_scale_sign_currency_unit_or_period_is_a_mismatch(text):
    assert statuses(text) == ["mismatch"]


@pytest.mark.parametrize(
    "text",
    cases("""
    [9%](ev:assumed)
    [$57](ev:{R}*0+57)
    [$57](ev:E2.price+7)
    [$51](ev:E2.price+1)
    [$57](ev:E2.price*1.14)
    [$522B](ev:{R}*4)
    [$65.2B](ev:{R}/2)
    [$130.5M](ev:{R}/1000)
    [$5,000](ev:E2.price*100)
    [208%](ev:E2.growth+1+1)
    [69%](ev:({R}/E1.revenue[FY2023])^(1/3)-1)
    [-8%](ev:-E2.growth)
    [$57.00](ev:E7.target)
    [14%](ev:E7.target/E2.price-1)
    """),
)
def test_a_number_that_rests_on_a_typed_constant_is_assumed(text):
    assert statuses(text) == ["assumed"]


@pytest.mark.parametrize(
    "text",
    cases("""
    [$57](ev:57)
    [$57](ev:50+7)
    [$50](ev:E99.price)
    [$50](ev:E2.close)
    [$50](ev:E2)
    [$50](ev:)
    [$130.5B](ev:E1.revenue)
    [$130.5B](ev:E1.revenue[FY2031])
    [$0](ev:E1.goodwill[FY2025])
    [$57.00](ev:E7)
    [57%](ev:E7.text)
    [100%](ev:E2.price/E2.price)
    [$50](ev:E2.price+{R}-{R})
    [1](ev:E2.price/0)
    [1](ev:E2.price^9^9^9)
    [1](ev:E2.change_percent^0.5)
    [1](ev:__import__('os').getpid()+E2.price)
    [$50](ev:r0+E2.price*r1)
    [$50](ev:(E2.price)
    """),
)
def test_a_citation_that_leads_nowhere_is_unsourced(text):
    report = checked(text)
    assert [claim.status for claim in report.claims] == ["unsourced"]
    assert "ev:" not in report.html


def test_numbers_are_found_in_scripts_that_leave_no_space_around_them():
    assert statuses("2025年有4个季度，营收为1305亿美元，增长了114%，利润是7亿。") == ["unsourced"] * 3
    assert statuses(f"营收[$130.5B](ev:{REVENUE})增长") == statuses(f"매출은 [$130.5B](ev:{REVENUE})를") == ["verified"]
    assert statuses(f"营收[130亿美元](ev:{REVENUE})") == statuses(f"[1305亿日元](ev:{REVENUE})") == ["mismatch"]


def test_a_close_of_50_reported_as_57_is_flagged_with_the_sources_value():
    report = checked("The close was [$57.00](ev:E8.close[2025-02-14]).")
    [claim] = report.claims
    assert (claim.status, claim.value, claim.source_text) == ("mismatch", 50.0, "$50.00")
    assert "$57.00 **[mismatch: source: $50.00]**" in report.markdown
    assert statuses("The close was $57.00.") == ["unsourced"]


def test_a_trading_rule_and_a_count_of_paths_are_delivered_with_no_flag():
    report = checked("Buy when close/SMA20 > 1; 5,000 paths")
    assert report.claims == []
    assert report.markdown == "Buy when close/SMA20 > 1; 5,000 paths\n"


def test_a_mismatch_of_period_shows_the_named_periods_value():
    [claim] = checked(f"FY2024 revenue was [$130.5B](ev:{REVENUE}).").claims
    assert claim.source_text == "$60.9B in FY2024"


def test_two_periods_in_one_sentence_are_each_matched_to_their_number():
    old, new = "[$60.9B](ev:E1.revenue[FY2024])", f"[$130.5B](ev:{REVENUE})"
    assert statuses(f"FY2025 revenue was {new}, up from {old}.") == ["verified"] * 2
    assert statuses(f"Revenue was {new} and {old} in FY2025 and FY2024, respectively.") == ["verified"] * 2
    assert statuses(f"It rose from {old} in FY2025 to {new} in FY2024.") == ["mismatch"] * 2


def test_the_ends_of_a_range_share_their_unit_and_are_checked_apart():
    assert statuses(f"[$60.9](ev:E1.revenue[FY2024])–[130.5B](ev:{REVENUE})") == ["verified"] * 2
    assert statuses("[8](ev:E2.growth)-[75%](ev:E2.margin)") == ["verified"] * 2
    assert statuses("[8–75%](ev:E2.growth,E2.margin)") == ["verified"] * 2
    assert statuses("[$50–$70](ev:E2.price)") == ["verified", "unsourced"]


def table(corner, column, row, cell, lead_in=""):
    return statuses(f"{lead_in}\n\n| {corner} | {column} |\n|--|--|\n| {row} | {cell} |")


def test_a_table_states_the_units_of_its_cells():
    cell = f"[130,497](ev:{REVENUE})"
    assert table("", "Revenue ($M)", "NVDA", cell) == ["verified"]
    assert table("", "FY2025", "Revenue (USD millions)", cell) == ["verified"]
    assert table("$M", "FY2025", "Revenue", cell) == ["verified"]
    assert table("", "FY2025", "Revenue", cell, "Figures in millions:") == ["verified"]
    assert table("$M", "FY2025", "EPS", "[2.94](ev:E1.eps_diluted[FY2025])") == ["verified"]
    assert table("", "Margin (%)", "NVDA", "[75.0](ev:E2.margin)") == ["verified"]
    assert table("$M", "FY2025", "Net income", "([163](ev:E2.net_income))") == ["verified"]


def test_a_table_that_states_the_wrong_units_or_period_makes_a_mismatch():
    cell = f"[130,497](ev:{REVENUE})"
    assert table("", "Revenue ($B)", "NVDA", cell) == ["mismatch"]
    assert table("", "Revenue (€M)", "NVDA", cell) == ["mismatch"]
    assert table("", "Revenue", "NVDA", cell) == ["mismatch"]
    assert table("$M", "FY2024", "Revenue", cell) == ["mismatch"]
    assert table("", "Revenue ($M)", "NVDA", f"[130,497,000,000](ev:{REVENUE})") == ["mismatch"]
    assert table("", "Margin (%)", "NVDA", "[0.75](ev:E2.margin)") == ["mismatch"]
    assert table("$M", "FY2025", "Net income (loss)", "[163](ev:E2.net_income)") == ["mismatch"]


def test_a_cash_flow_is_not_taken_for_a_price_that_a_tables_scale_leaves_alone():
    flows = make("E9", values={"free_cash_flow": 60_853e6}, units={"free_cash_flow": "USD"})
    assert statuses("| $M |\n|-|\n| [60,853](ev:E9.free_cash_flow) |", flows) == ["verified"]
    assert statuses("| NT$000 |\n|-|\n| [60,853,000](ev:E9.free_cash_flow) |", flows) == ["mismatch"]


def test_each_column_of_a_filings_table_keeps_its_own_scale():
    text = (
        "| Period | Shares (In millions) | Price per share | Left (In billions) |\n| January | 25.4 | $139.30 | $38.7 |"
    )
    filing = make("E9", passages=[{"text": text}])
    assert statuses("[25.4M](ev:E9) at [$139.30](ev:E9) leave [$38.7B](ev:E9)", filing) == ["verified"] * 3
    assert statuses("[$38.7M](ev:E9)", filing) == ["mismatch"]


def test_a_verified_mark_covers_no_other_number_in_the_citation():
    assert [claim.text for claim in checked(f"[$130.5B from 36,000 staff](ev:{REVENUE})").claims] == ["$130.5B"]


def test_an_assumption_read_back_in_python_is_still_assumed():
    later = make("E9", "run_python", inputs=["E7"], values={"x": 57.0}, calculation=Calculation(code="..."))
    assert statuses("[$57](ev:E9.x)", later) == ["assumed"]


@pytest.mark.parametrize(
    "text",
    cases("""
    [36,000](ev:E6) employees
    storage revenue of [$1.9B](ev:E6)
    storage grew [12%](ev:E6)
    volumes were down [8%](ev:E6)
    [€42M](ev:E6)
    revenue of [$3.2 billion](ev:E6)
    costs of [$2,140M](ev:E6)
    a net loss of [$163 million](ev:E6)
    EPS of [-$1.63](ev:E6)
    [105 million](ev:E6) shares
    [4,250](ev:E6) trucks
    """),
)
def test_a_number_that_stands_in_the_cited_passage_is_verified(text):
    assert statuses(text) == ["verified"]


@pytest.mark.parametrize(
    "text",
    cases("""
    [37,000](ev:E6) employees
    [$36,000](ev:E6)
    storage fell [12%](ev:E6)
    volumes grew [8%](ev:E6)
    [$42M](ev:E6)
    revenue of [$3,214](ev:E6)
    revenue of [$3,214 billion](ev:E6)
    costs of [€2,140M](ev:E6)
    net income of [$163 million](ev:E6)
    [$0.97 million](ev:E6)
    [$105 million](ev:E6)
    [4,250 million](ev:E6) trucks
    [$2,025 million](ev:E6)
    """),
)
def test_a_number_that_the_cited_passage_does_not_bear_out_is_a_mismatch(text):
    assert statuses(text) == ["mismatch"]


def test_a_passage_claim_carries_its_filing_and_its_row():
    [cited] = checked("Revenue was [$3.2B](ev:E6).").claims[0].cited
    assert (cited.form, cited.filed, cited.value, cited.exact) == ("10-K", "2025-02-26", 3214e6, "$3,214 million")
    assert "Revenue | $3,214 | $2,875" in cited.passage


def test_a_common_number_in_a_long_text_needs_the_same_subject():
    text = "\n".join(f"Warehouse rents rose {number}% in one city." for number in range(1, 60))
    filing = make("E9", passages=[{"text": text}])
    assert statuses("Rents rose [12%](ev:E9).", filing) == ["verified"]
    assert statuses("The dividend yields [12%](ev:E9).", filing) == ["unsourced"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Capex rose from $3bn to $7bn", ["$3bn", "$7bn"]),
        ("Margins of 5-7% (12.5%) and 25 bps", ["5", "7%", "12.5%", "25 bps"]),
        ("It trades at 45x, a P/E of 45 and a beta of 1.10", ["45x", "45", "1.10"]),
        ("24.5 billion shares and 1,200 shares, at 250p", ["24.5 billion", "1,200", "250p"]),
        ("| Item | FY25 ($M) | Rank |\n|-|-|-|\n| Sales | (16) | 3 |", ["(16)"]),
        ("![Revenue grew 300%](figure:E7.1)", ["300%"]),
    ],
)
def test_financial_numbers_with_no_citation_are_unsourced(text, numbers):
    assert [(claim.text, claim.status) for claim in checked(text).claims] == [(n, "unsourced") for n in numbers]


@pytest.mark.parametrize(
    "text",
    cases("""
    In 2024, FY2025, Q3 and 2019-2024, on 2025-02-14, 2/14/2025 or Feb 14, 2025 at 9:30
    The 10-K, 10-Q, 8-K, 20-F, Form 4, 13F, Item 1A, Item 7.01, Note 12 and Rule 10b5-1
    3M, 7203.T, 0700.HK, the S&P 500, H100, GB200, 5G and CUDA 12.4
    RSI(14) above 70, MACD(12,26,9), the 50-day and 200-day averages, the 52-week high, 2.5 standard deviations
    10,000 paths, 1 million simulations over 252 trading days, seed 42, the 5th percentile
    95% VaR at 99% confidence, VaR (95%), a 90% interval
    See https://example.com/a?x=1.5&y=20% and `rate = 5%` and \\(r = 0.05\\)
    ## 2.1 Valuation
    1. First of 3 things
    """),
)
def test_years_dates_names_settings_and_counts_are_not_claims(text):
    assert [claim.text for claim in checked(text).claims] == []


UNITS = ["USD", "EUR", "CHF", "TWD", "GBp", "USD/share", "fraction", "percent", "multiple", "shares", "count", None]
SIZES = st.floats(1e-4, 1e14) | st.integers(0, 10**13)


@given(SIZES, st.sampled_from([1, -1]), st.sampled_from(UNITS))
def test_any_value_as_shown_is_verified_and_a_third_more_is_not(size, sign, unit):
    evidence = make("E9", values={"x": size * sign}, units={"x": unit} if unit else {})
    assert statuses(f"[{show(size * sign, unit)}](ev:E9.x)", evidence) == ["verified"]
    assert not size or statuses(f"[{show(size * sign * 4 / 3, unit)}](ev:E9.x)", evidence) == ["mismatch"]


FRAGMENTS = [
    "[",
    "]",
    "](ev:",
    ")",
    "(",
    "$",
    "5",
    "1,2",
    ".",
    "%",
    "-",
    " ",
    "\n",
    "|",
    "E1",
    REVENUE,
    "E6",
    "E7.paths",
]
FRAGMENTS += [
    "*",
    "/",
    "^",
    "B",
    " to ",
    "FY2024",
    "![",
    "](table:",
    "?rows=",
    "\\(",
    "\\)",
    "`",
    ",",
    "0",
    "e99",
    "[^a]",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join), st.booleans())
def test_any_text_gives_a_report_whose_marks_are_its_claims(text, partial):
    report = checked(text, partial=partial)
    assert report.html.count("data-claim=") == len(report.claims)
