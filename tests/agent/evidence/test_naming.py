import pytest

from agent.evidence.reading import read
from agent.result import Evidence, Result, Source

# From the companies' 10-Ks for fiscal 2025 and 2024.
STATEMENTS = {
    "E1": ("NVDA", {"key": "FY2025", "revenue": 130_497e6, "cost_of_revenue": 32_639e6, "gross_profit": 97_858e6}),
    "E2": ("AAPL", {"key": "FY2024", "revenue": 391_035e6, "cost_of_revenue": 210_352e6, "gross_profit": 180_683e6}),
}
REVENUE, PROFIT = "[$130.5B](ev:E1.revenue[FY2025])", "[$97.9B](ev:E1.gross_profit[FY2025])"
APPLE, RATIO = "[$391.0B](ev:E2.revenue[FY2024])", "[214%](ev:E1.revenue[FY2025]/E1.revenue[FY2024])"


def lookup(name):
    symbol, row = STATEMENTS[name]
    rows = [row, {"key": "FY2024", "revenue": 60_922e6}] if symbol == "NVDA" else [row]
    result = Result(
        values={"symbol": symbol}, rows=rows, units=dict.fromkeys(row, "USD"), source=Source(provider="sec")
    )
    return Evidence(id=name, tool="get_income_statement", arguments={}, result=result)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"Net income was {REVENUE}.", "says Net income"),
        (f"It grew. Its FY2025 revenue reached {PROFIT}.", "says revenue"),
        (f"It made {PROFIT} in revenue.", "says revenue"),
        (f"| | FY2025 |\n|-|-|\n| Net income ($B) | {REVENUE} |", "says Net income"),
        (f"Apple sold {APPLE}. AAPL's revenue was {REVENUE}.", "says AAPL"),
        (f"| | NVDA | AAPL |\n|-|-|-|\n| Revenue | {REVENUE} | {APPLE} |\n| Gross profit | | {PROFIT} |", "says AAPL"),
        (f"Revenue grew {RATIO}.", "lacks the −1"),
    ],
)
def test_the_right_number_under_the_wrong_name_is_a_mismatch(text, reason):
    *others, last = read(text, lookup).claims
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
        f"AAPL's revenue was {APPLE}, and NVIDIA's revenue was {REVENUE}.",
        f"Revenue rose to {RATIO} of the year before.",
    ],
)
def test_a_name_that_fits_or_is_not_the_numbers_own_is_left_alone(text):
    assert {claim.status for claim in read(text, lookup).claims} == {"verified"}
