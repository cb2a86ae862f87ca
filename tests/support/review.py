"""A scripted model's side of the NVDA review: a dozen tools in one turn, then the report."""

from tests.support.messages import say, thinking, use

QUESTION = "Review NVDA: its fundamentals, its technicals and a Monte Carlo of the price"

CODE = """
def main():
    close = market.get_price_history("NVDA")["adj_close"]
    returns = np.log(close).diff().dropna().tail(756)
    steps = np.random.default_rng(7).normal(returns.mean(), returns.std(), (2000, 252))
    paths = close.iloc[-1] * np.exp(steps.cumsum(axis=1))
    plt.figure()
    for low, high in ((5, 95), (25, 75)):
        plt.fill_between(range(252), *np.percentile(paths, [low, high], axis=0), alpha=0.25, color="C0")
    plt.title("Simulated paths")
    plt.figure()
    plt.hist(paths[:, -1], bins=60)
    plt.title("End prices")
    return {"median": float(np.median(paths[:, -1]))}
"""

REPORT = """# NVIDIA: growth at scale

## Fundamentals

FY2025 revenue was [$130,497 million](ev:E1.revenue[FY2025]), up
[114%](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1) on the year before.

![Income statement](table:E1?fields=revenue,net_income&rows=FY2024,FY2025)

## Technicals

![RSI](table:E11?last=3)

## Monte Carlo

![Simulated paths](figure:E12.1)

![End prices](figure:E12.2)

That is the end of the review.
"""


def tool_round(**options):
    names = (
        "get_income_statement get_balance_sheet get_cash_flow get_key_metrics get_company_profile get_peers get_news "
        "get_quote get_price_history get_macd get_rsi"
    )
    calls = [use(name, symbol="NVDA") for name in names.split()]
    reasoning = thinking("A full review needs statements, prices and a simulation.")
    return say(reasoning, "I'll gather the data first.", *calls, use("run_python", code=CODE), **options)


def report_round(report=REPORT, **options):
    return say(thinking("The evidence is in."), report, **options)
