import pytest

from agent.checking.reading import read
from tests.support.evidence import make


def figures(evidence_id, symbol, values=(), **periods):
    rows = [{"key": key, **{name: amount * 1e6 for name, amount in row.items()}} for key, row in periods.items()]
    for row in (row for row in rows if "gross_profit" in row):
        row["gross_margin"] = row["gross_profit"] / row["revenue"]
    values = {"symbol": symbol, **dict(values)}
    units = dict.fromkeys(["revenue", *(name for row in rows for name in row)], "USD") | {"gross_margin": "fraction"}
    return make(evidence_id, values=values, rows=rows, units=units)


# From the companies' 10-Ks and 10-Qs, in millions. Halvern is fictional.
EVIDENCE = {
    evidence.id: evidence
    for evidence in [
        figures(
            "E1",
            "NVDA",
            {"name": "NVIDIA CORP"},
            FY2025={"revenue": 130_497, "cost_of_revenue": 32_639, "gross_profit": 97_858},
            FY2024={"revenue": 60_922, "gross_profit": 44_301},
        ),
        figures(
            "E2",
            "AAPL",
            {"name": "Apple Inc."},
            FY2024={"revenue": 391_035, "gross_profit": 180_683, "investing_cash_flow": 2_935},
        ),
        figures("E3", "NVDA", FY2025Q4={"revenue": 39_331}, FY2025Q3={"revenue": 35_082}, FY2024Q4={"revenue": 22_103}),
        figures("E4", "NVDA", {"period": "TTM2025Q3", "revenue": 113_269e6}),
        figures("E5", "HVC", FY2025={"revenue": 3_214, "net_debt": 500, "total_debt": 600, "total_equity": 1_200}),
    ]
}
REVENUE, PROFIT = "[$130.5B](ev:E1.revenue[FY2025])", "[$97.9B](ev:E1.gross_profit[FY2025])"
APPLE, RATIO = "[$391.0B](ev:E2.revenue[FY2024])", "[214%](ev:E1.revenue[FY2025]/E1.revenue[FY2024])"
EARLIER, HALVERN = "[$60.9B](ev:E1.revenue[FY2024])", "[$3.2B](ev:E5.revenue[FY2025])"
WIDENING = "(ev:E1.gross_margin[FY2025]-E1.gross_margin[FY2024])"
ON_THE_QUARTER = "[12%](ev:E3.revenue[FY2025Q4]/E3.revenue[FY2025Q3]-1)"
ON_THE_YEAR = "[78%](ev:E3.revenue[FY2025Q4]/E3.revenue[FY2024Q4]-1)"
AGAINST_APPLE = "[200%](ev:E2.revenue[FY2024]/E1.revenue[FY2025]-1)"


def claims(text):
    lead = f"They sold {REVENUE}, {APPLE} and {HALVERN}.\n\n"
    return read(lead + text, EVIDENCE.get).claims[3:]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"Net income was {REVENUE}.", "says “Net income”"),
        (f"It grew. Its FY2025 revenue reached {PROFIT}.", "says “revenue”"),
        (f"It made {PROFIT} in revenue.", "says “revenue”"),
        (f"It produced {PROFIT} of free cash flow.", "says “free cash flow”"),
        (f"| | FY2025 |\n|-|-|\n| Net income ($B) | {REVENUE} |", "says “Net income”"),
        ("It earns a [75%](ev:E1.gross_margin[FY2025]) operating margin.", "says “operating margin”"),
        ("Net margin stands at [75%](ev:E1.gross_profit[FY2025]/E1.revenue[FY2025]).", "says “Net margin”"),
        ("Gross margin was [161%](ev:E1.gross_profit[FY2025]/E1.revenue[FY2024]).", "FY2025 over FY2024"),
        ("Gross margin was [297%](ev:E2.gross_profit[FY2024]/E1.revenue[FY2024]).", "gross margin of NVIDIA"),
        (f"Sales were {EARLIER} and {EARLIER} in FY2024 and FY2025.", "says “FY2025”"),
        ("Sales rose [114 percentage points](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1).", "says “points”"),
        ("Debt to equity is [2.0x](ev:E5.total_equity[FY2025]/E5.total_debt[FY2025]).", "says “Debt to equity”"),
        (f"AAPL's revenue was {REVENUE}.", "says “AAPL's”"),
        (f"Apple's FY2025 revenue was {REVENUE}.", "says “Apple's”"),
        (f"Nvidia booked {APPLE} in the year.", "says “Nvidia”"),
        (f"We cover Halvern Inc. (HVC). Halvern sold {APPLE}.", "says “Halvern”"),
        (f"NVIDIA and Apple sold {REVENUE} and {PROFIT}, respectively.", "says “Apple”"),
        (f"| | NVDA | Apple (FY25) |\n|-|-|-|\n| Gross profit | {PROFIT} | {PROFIT} |", "says “Apple”"),
        (f"Revenue grew {RATIO}.", "ratio of revenue"),
        ("Revenue grew [53%](ev:(E1.revenue[FY2025]-E1.revenue[FY2024])/E1.revenue[FY2025]).", "FY2025 to FY2024"),
        (f"Revenue rose {ON_THE_QUARTER} year over year.", "Q3 FY2025 to Q4 FY2025"),
        (f"| | QoQ |\n|-|-|\n| Revenue | {ON_THE_YEAR} |", "says “QoQ”"),
        (f"Gross margin rose [2.3%]{WIDENING}.", "change in gross margin"),
        ("It rose [3.1 points](ev:E1.gross_margin[FY2025]/E1.gross_margin[FY2024]-1).", "says “points”"),
        (f"Sales were {EARLIER} and {EARLIER} in FY2024 and FY2025, respectively.", "says “FY2025”"),
        ("FY2025 revenue was [$113.3B](ev:E4.revenue).", "says “FY2025”"),
        (f"Apple's sales are {AGAINST_APPLE} lower.", "says down"),
        ("Apple's sales are [200%](ev:(E2.revenue[FY2024]/E1.revenue[FY2025])-1) lower.", "says down"),
        ("Apple's sales are [200%](ev:(E2.revenue[FY2024]/E1.revenue[FY2025]-1)*100) lower.", "says down"),
        ("It holds net cash of [$500M](ev:E5.net_debt[FY2025]).", "opposite sign"),
        ("Investing activities used [$2.9B](ev:E2.investing_cash_flow[FY2024]).", "opposite sign"),
    ],
)
def test_the_right_digits_for_something_else_are_a_mismatch(text, reason):
    *others, last = claims(text)
    assert last.status == "mismatch"
    assert reason in last.reason
    assert all(claim.status == "verified" for claim in others)


@pytest.mark.parametrize(
    "text",
    [
        f"Net sales were {REVENUE}, with {PROFIT} in gross profit.",
        "Cost of revenue was [$32.6B](ev:E1.cost_of_revenue[FY2025]).",
        f"Revenue less cost of revenue was {PROFIT}.",
        f"What was left of revenue was {PROFIT}.",
        f"Revenue, and gross profit were {REVENUE} and {PROFIT}.",
        "Gross margin was [75%](ev:E1.gross_profit[FY2025]/E1.revenue[FY2025]).",
        f"AAPL's revenue was {APPLE}, and NVIDIA's revenue was {REVENUE}.",
        f"NVIDIA is still far short of {APPLE}.",
        f"NVIDIA has yet to reach the {APPLE} booked by Apple.",
        f"Unlike Apple, it sold only {REVENUE}.",
        f"Apple and NVIDIA sold {APPLE} and {REVENUE}, respectively.",
        f"Revenue rose to {RATIO} of the year before.",
        f"Revenue rose {ON_THE_QUARTER} sequentially and {ON_THE_YEAR} year over year.",
        f"Gross margin rose [2.3 points]{WIDENING}, or [2.3pts]{WIDENING}, or [227 bps]{WIDENING}.",
        f"Sales were {EARLIER} and {REVENUE} in FY2024 and FY2025, respectively.",
        "In the twelve months to Q3 FY2025, revenue was [$113.3B](ev:E4.revenue).",
        f"Apple's sales are {AGAINST_APPLE} higher.",
        f"Sales were {EARLIER} and {REVENUE} in FY2024 and FY2025.",
        f"NVIDIA, which split its stock in FY2022, sold {REVENUE}.",
        "In the second half of FY2025 it sold [$74.4B](ev:E3.revenue[FY2025Q3]+E3.revenue[FY2025Q4]).",
        "It rose [11,420 bps](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1).",
        "It keeps [75 cents](ev:E1.gross_margin[FY2025]) of every dollar.",
        "It holds net debt of [$500M](ev:E5.net_debt[FY2025]).",
    ],
)
def test_words_that_fit_or_are_not_the_numbers_own_are_left_alone(text):
    assert {claim.status for claim in claims(text)} == {"verified"}


def meanings(text):
    return [claim.meaning for claim in read(text, EVIDENCE.get).claims]


GROWTH = "[114%](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1)"


@pytest.mark.parametrize(
    "text",
    [
        f"NVIDIA's revenue was {REVENUE} in FY2025, up {GROWTH} from {EARLIER} a year earlier.",
        f"## NVIDIA in FY2025\n\n- Sales: {REVENUE}, after {EARLIER} the year before\n- Gross profit: {PROFIT}",
        f"NVIDIA had a good FY2025. It sold {REVENUE} and kept {PROFIT} as gross profit.",
        f"NVIDIA's sales rose from {EARLIER} to {REVENUE} in fiscal 2025, an increase of {GROWTH}.",
        f"In FY2024, NVIDIA and Apple had revenue of {EARLIER} and {APPLE}, respectively.",
        f"## NVDA\n\n| | FY2024 | FY2025 | YoY |\n|-|-|-|-|\n| Revenue | {EARLIER} | {REVENUE} | {GROWTH} |",
        f"In Q4 FY2025 NVDA's revenue rose {ON_THE_QUARTER} sequentially and {ON_THE_YEAR} year over year.",
        f"NVIDIA's gross margin widened by [2.3 points]{WIDENING} to [75.0%](ev:E1.gross_margin[FY2025]) in FY2025.",
        "NVIDIA's cost of revenue was [25%](ev:E1.cost_of_revenue[FY2025]/E1.revenue[FY2025]) of sales in FY2025.",
    ],
)
def test_words_that_say_what_the_source_is_confirm_it(text):
    assert set(meanings(text)) == {"confirmed"}


@pytest.mark.parametrize(
    "text",
    [
        f"NVIDIA's gaming revenue was {REVENUE} in FY2025.",
        f"NVIDIA's adjusted gross profit was {PROFIT} in FY2025.",
        f"NVIDIA's revenue was {REVENUE} in Europe.",
        f"NVIDIA's revenue was {REVENUE}, excluding China.",
        f"NVIDIA expects revenue of {REVENUE}.",
        f"NVIDIA's revenue was {EARLIER}.",
        f"NVIDIA's figure for FY2025 was {REVENUE}.",
        f"## Intel in FY2025\n\nRevenue was {REVENUE}.",
        f"NVIDIA did well. Intel's year was poor. Its revenue was {REVENUE}.",
        f"## NVIDIA's cloud business\n\nRevenue was {REVENUE} in FY2025.",
        f"## NVIDIA in FY2024\n\nRevenue was {REVENUE}.",
        f"NVIDIA's revenue fell to {REVENUE} in FY2025.",
        f"Der Umsatz von NVIDIA betrug {REVENUE}.",
    ],
)
def test_a_word_that_is_unexplained_or_missing_leaves_only_the_digits_checked(text):
    [claim] = read(text, EVIDENCE.get).claims
    assert (claim.status, claim.meaning) == ("verified", "unconfirmed")


@pytest.mark.parametrize("formula", ["{a}/{b}-1", "({a}/{b})-1", "({a}-{b})/{b}", "100*({a}/{b}-1)", "-(1-{a}/{b})"])
def test_every_way_to_write_growth_is_one_thing(formula):
    reference = formula.format(a="E1.revenue[FY2025]", b="E1.revenue[FY2024]")
    [claim] = read(f"NVIDIA's revenue grew [114%](ev:{reference}) in FY2025.", EVIDENCE.get).claims
    assert (claim.meaning, claim.about) == ("confirmed", "NVIDIA, growth of revenue, FY2024 to FY2025")


def test_only_a_number_with_the_right_digits_has_a_meaning():
    text = f"Net income was {REVENUE}, or [$1B](ev:E1.revenue[FY2025]), [9%](ev:assumed) or $5B."
    assert meanings(text) == ["conflict", None, None, None]


def test_a_placed_cell_is_confirmed_and_described():
    [claim] = read("![](table:E1?fields=revenue&rows=FY2024)", EVIDENCE.get).claims
    assert (claim.meaning, claim.about) == ("confirmed", "NVIDIA, revenue, FY2024")
