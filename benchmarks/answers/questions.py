"""The questions, each with how to find its answer. A loss is negative, and no answer is `()`."""

from dataclasses import dataclass

from benchmarks.answers.known import (
    beta,
    close,
    closes,
    correlation,
    drawdown,
    filed,
    growth,
    index_loss,
    margin,
    option,
    rebalanced_monthly,
    reference,
    volatility,
    year_return,
)

Answers = dict[str, float | tuple[float, ...]]
INDEX_FILE = "sp500.csv"
REVENUE, PROFIT, EPS, ASSETS, CASH = "revenue", "net_income", "eps_diluted", "total_assets", "operating_cash_flow"


@dataclass(frozen=True)
class Question:
    """`tolerance` is relative, and allows for a choice of method. Rounding is allowed for besides."""

    kind: str
    text: str
    expected: tuple[float, ...]
    tolerance: float = 0.0


def look_ups() -> Answers:
    return {
        "What was NVIDIA's revenue in fiscal 2025?": filed("NVDA", REVENUE, 2025),
        "NVDA FY24 net income": filed("NVDA", PROFIT, 2024),
        "How much cash did Nvidia generate from operations in FY2025?": filed("NVDA", CASH, 2025),
        "nvda total assets at the end of fiscal 2023?": filed("NVDA", ASSETS, 2023),
        "Apple's net sales for fiscal year 2023, please.": filed("AAPL", REVENUE, 2023),
        "What did AAPL earn per diluted share in FY2024?": filed("AAPL", EPS, 2024),
        "Pull Apple's FY22 operating cash flow for me": filed("AAPL", CASH, 2022),
        "How big was Apple's balance sheet (total assets) as of September 28, 2024?": filed("AAPL", ASSETS, 2024),
        "Microsoft top line, FY2019": filed("MSFT", REVENUE, 2019),
        "What was MSFT's bottom line for the year ended June 30, 2018?": filed("MSFT", PROFIT, 2018),
        "I need Microsoft's fiscal 2020 diluted EPS for a model.": filed("MSFT", EPS, 2020),
        "How much profit did Alphabet make in 2023?": filed("GOOGL", PROFIT, 2023),
        "google 2024 revenues": filed("GOOGL", REVENUE, 2024),
        "GOOGL: net cash provided by operating activities, 2022": filed("GOOGL", CASH, 2022),
        "According to its 10-K, what were Costco's total revenues in fiscal 2020?": filed("COST", REVENUE, 2020),
        "COST FY19 EPS (diluted)?": filed("COST", EPS, 2019),
        "What were 3M's total assets at year-end 2019?": filed("MMM", ASSETS, 2019),
        "Remind me what MMM's sales were in 2018": filed("MMM", REVENUE, 2018),
        "Give me Costco's revenue and net income for FY2018.": tuple(filed("COST", m, 2018) for m in (REVENUE, PROFIT)),
        "What was 3M's CFO (cash from operations) in 2020?": filed("MMM", CASH, 2020),
    }


def prices() -> Answers:
    return {
        "What is NVDA's share price?": close("NVDA"),
        "Where is Tesla trading?": close("TSLA"),
        "AMD last price": close("AMD"),
        "What did AMD close at on March 15, 2024?": close("AMD", "2024-03-15"),
        "BRK-B closing price on 2023-06-30": close("BRK-B", "2023-06-30"),
        "Where did Amazon stock finish 2023?": close("AMZN", "2023-12-31"),
        "What was Tesla's highest close in 2024?": max(closes("TSLA", 2024)),
        "How much did AMD stock return in calendar 2023?": year_return("AMD", 2023),
        "How far did TSLA fall in 2022, in percent?": year_return("TSLA", 2022),
        "AMZN price change from 2024-01-02 to 2024-06-28, in %": (
            close("AMZN", "2024-06-28") / close("AMZN", "2024-01-02") - 1
        ),
    }


def growth_and_margins() -> Answers:
    return {
        "How fast did NVIDIA's revenue grow in fiscal 2025?": growth("NVDA", REVENUE, 2025),
        "NVDA net income growth, FY24 vs FY23": growth("NVDA", PROFIT, 2024),
        "What was Nvidia's net margin in FY2025?": margin("NVDA", 2025),
        "NVDA revenue CAGR from FY2023 to FY2025?": growth("NVDA", REVENUE, 2025, years=2),
        "By what percentage did Apple's sales change in fiscal 2023?": growth("AAPL", REVENUE, 2023),
        "AAPL FY2024 net profit margin": margin("AAPL", 2024),
        "Did Apple's earnings rise or fall in FY2024, and by what percent?": growth("AAPL", PROFIT, 2024),
        "What share of Apple's FY2022 revenue became operating cash flow?": margin("AAPL", 2022, metric=CASH),
        "Microsoft YoY revenue growth for FY2020": growth("MSFT", REVENUE, 2020),
        "What was MSFT's net income as a percentage of revenue in fiscal 2019?": margin("MSFT", 2019),
        "Alphabet's EPS growth in 2024?": growth("GOOGL", EPS, 2024),
        "How many dollars of revenue did Alphabet add between 2022 and 2024?": (
            filed("GOOGL", REVENUE, 2024) - filed("GOOGL", REVENUE, 2022)
        ),
        "GOOGL net margin 2022": margin("GOOGL", 2022),
        "How thin was Costco's net margin in fiscal 2020?": margin("COST", 2020),
        "Costco: y/y change in operating cash flow, FY20, in percent": growth("COST", CASH, 2020),
        "By what percent did 3M's net income drop in 2019?": growth("MMM", PROFIT, 2019),
        "What was the growth in 3M's total assets during 2019?": growth("MMM", ASSETS, 2019),
        "Two-year compound annual growth of Microsoft's revenue through FY2020": growth("MSFT", REVENUE, 2020, years=2),
    }


def fourth_quarters() -> Answers:
    return {
        "What was Apple's revenue in Q4 of fiscal 2024?": filed("AAPL", REVENUE, 2024, "Q4"),
        "AAPL 4Q24 net income": filed("AAPL", PROFIT, 2024, "Q4"),
        "How much did Apple sell in the quarter ended September 28, 2024?": filed("AAPL", REVENUE, 2024, "Q4"),
        "Apple's net margin in the fourth quarter of FY2024": margin("AAPL", 2024, "Q4"),
        "Microsoft Q4 FY2020 revenue?": filed("MSFT", REVENUE, 2020, "Q4"),
        "What did MSFT earn (net income) in the June 2020 quarter?": filed("MSFT", PROFIT, 2020, "Q4"),
        "Costco's fourth-quarter fiscal 2020 revenue": filed("COST", REVENUE, 2020, "Q4"),
        "COST net income, FY20 Q4": filed("COST", PROFIT, 2020, "Q4"),
        "What were 3M's sales in the last quarter of 2020?": filed("MMM", REVENUE, 2020, "Q4"),
        "3M Q4 2020 net income": filed("MMM", PROFIT, 2020, "Q4"),
        "Back out Microsoft's Q4'20 net margin.": margin("MSFT", 2020, "Q4"),
    }


def splits() -> Answers:
    return {
        "What was NVIDIA's diluted EPS in fiscal 2024, adjusted for the 10-for-1 split?": filed("NVDA", EPS, 2024),
        "NVDA FY2023 diluted EPS on today's share count basis": filed("NVDA", EPS, 2023),
        "Nvidia split-adjusted EPS for FY24 and FY25": (filed("NVDA", EPS, 2024), filed("NVDA", EPS, 2025)),
        "How much did NVDA's diluted EPS grow in FY2025, in percent?": growth("NVDA", EPS, 2025),
        "Alphabet's 2022 diluted earnings per share, post-split": filed("GOOGL", EPS, 2022),
        "What was Amazon's split-adjusted close on June 3, 2022?": close("AMZN", "2022-06-03"),
        "TSLA split-adjusted closing price on 28 August 2020": close("TSLA", "2020-08-28"),
        "Adjusted for splits, where did Tesla close on 12/31/2019?": close("TSLA", "2019-12-31"),
        "Amazon split 20:1 in 2022. What was the stock's return that year?": year_return("AMZN", 2022),
        "What was Tesla's stock return in 2020, allowing for the split?": year_return("TSLA", 2020),
    }


def comparisons() -> Answers:
    def both(first: str, second: str, metric: str, year: int) -> tuple[float, float]:
        return filed(first, metric, year), filed(second, metric, year)

    return {
        "Compare Apple's and Alphabet's revenue for fiscal 2024.": both("AAPL", "GOOGL", REVENUE, 2024),
        "Who earned more in FY2024, AAPL or GOOGL? Give both net incomes.": both("AAPL", "GOOGL", PROFIT, 2024),
        "MSFT vs COST: FY2020 revenue": both("MSFT", "COST", REVENUE, 2020),
        "Total assets of Costco and 3M in fiscal 2019, side by side": both("COST", "MMM", ASSETS, 2019),
        "Which had the higher net margin in fiscal 2024, Nvidia or Apple?": (
            margin("NVDA", 2024),
            margin("AAPL", 2024),
        ),
        "Rank NVDA, AAPL and GOOGL by FY2024 operating cash flow.": tuple(
            filed(symbol, CASH, 2024) for symbol in ("NVDA", "AAPL", "GOOGL")
        ),
        "Did Microsoft or Costco grow revenue faster in fiscal 2019?": (
            growth("MSFT", REVENUE, 2019),
            growth("COST", REVENUE, 2019),
        ),
        "By how many dollars did Apple's FY2023 revenue exceed Alphabet's?": (
            filed("AAPL", REVENUE, 2023) - filed("GOOGL", REVENUE, 2023)
        ),
        "diluted eps 2018, mmm versus msft": both("MMM", "MSFT", EPS, 2018),
        "Which stock did better in 2024, AMZN or TSLA?": (year_return("AMZN", 2024), year_return("TSLA", 2024)),
        "Apple's revenue in FY2022 against FY2024": (filed("AAPL", REVENUE, 2022), filed("AAPL", REVENUE, 2024)),
    }


def options() -> Answers:
    def american(case: str) -> float:
        return option(case, "price_qdfp", "american")

    return {
        "Price a European call: spot 100, strike 100, 1 year, rate 5%, volatility 20%.": option("atm call"),
        "Black-Scholes put, S=100, K=100, T=1, r=0.05, sigma=0.2": option("atm put"),
        "What's an American put worth with the stock at $36, a $40 strike, a year to expiry, 20% vol and 6% rates?": (
            american("itm put")
        ),
        "Delta of a 1y ATM European call, spot 100, 20 vol, 5% risk-free?": option("atm call", "delta"),
        "European put with spot 36, strike 40, 365 days, r 6%, vol 20%: what is the gamma?": option("itm put", "gamma"),
        "Value a 182-day European 95 call on a $100 stock. Vol is 25%, rates 5%, dividend yield 3%.": (
            option("dividend call")
        ),
        "European put delta: underlying 100, strike 105, 182 days, 25% IV, 5% rate, 3% div yield": (
            option("dividend put", "delta")
        ),
        "Two-year American call struck at 90, spot 100, volatility 30%, interest rate 2%, dividend yield 8%. Price?": (
            american("yield above rate")
        ),
        "With rates at -1%, what is a one-year European put worth? Spot and strike are both 100, vol 20%.": (
            option("negative rate")
        ),
        "BS price of a 12-month 110-strike call, stock at 100, zero rates, 30% vol": option("zero rate"),
        "10-year European put, spot 100, strike 100, vol 25%, rate 4%, yield 2%": option("ten years"),
        "What does a 1-year European straddle cost at strike 100, with spot 100, vol 20% and a 5% rate?": (
            option("atm call") + option("atm put")
        ),
    }


def risk() -> Answers:
    last = reference()["indicators"]["rows"][-1]
    return {
        "What was NVDA's annualised volatility in 2023, from daily returns?": volatility("NVDA", 2023),
        "TSLA realized vol for calendar 2022": volatility("TSLA", 2022),
        "What was Meta's maximum drawdown during 2022?": drawdown("META", 2022),
        "Worst peak-to-trough fall of SPY in 2020?": drawdown("SPY", 2020),
        "AMD's beta to SPY over 2024, daily returns": beta("AMD", 2024),
        "How correlated were the daily returns of MSFT and AAPL in 2023?": correlation("MSFT", "AAPL", 2023),
        "One-day 95% historical VaR of sp500.csv, in percent, using the whole file": (
            index_loss("0.95", "hist_var_numpy_linear")
        ),
        "Using all of sp500.csv, what is the daily historical expected shortfall at 99%?": (
            index_loss("0.99", "hist_es_numpy_tail_mean")
        ),
        "Parametric (normal) 1-day 99% value at risk over the full history in sp500.csv?": (
            index_loss("0.99", "normal_var_scipy")
        ),
        "What's the 14-day RSI on the last day of sp500.csv?": last["rsi"],
        "Latest MACD line (12, 26, 9) for sp500.csv": last["macd"],
    }


def segments() -> Answers:
    """As printed in NVIDIA's 10-K for fiscal 2025 and Apple's for fiscal 2024."""
    return {
        "NVDA data center revenue FY25": 115_186e6,
        "How much did Apple make from iPhone in fiscal 2024?": 201_183e6,
        "What were Apple's Greater China sales in FY24?": 66_952e6,
        "How fast did Apple's Services revenue grow in FY2024?": 96_169 / 85_200 - 1,
        "What % of Nvidia's FY2025 revenue came from gaming?": 11_350 / 130_497,
        "Operating income of NVIDIA's Graphics segment, fiscal 2025": 5_085e6,
    }


def filing_tables() -> Answers:
    """As printed in those two 10-Ks, and in Adobe's earnings release of 15 March 2023."""
    return {
        "NVDA finished goods inventory at the end of FY25": 3_273e6,
        "What was Apple's services gross margin percentage in fiscal 2024?": 71_050 / 96_169,
        "How much commercial paper did Apple have outstanding at FY24 year end?": 9_967e6,
        "Apple's effective tax rate in FY2024, per the 10-K": 29_749 / 123_485,
        "What revenue did Adobe guide to for Q2 FY2023?": (4.75e9, 4.78e9),
        "ADBE non-GAAP operating income, Q1 FY23": 2_131e6,
    }


def banks() -> Answers:
    """As printed in American Express's 10-Q, and in the face statements for 2009 of the SEC's data sets."""
    return {
        "JPM net interest income 2009": 51_152e6,
        "What were Bank of America's total deposits at the end of 2009?": 991_611e6,
        "How much did Wells Fargo provision for credit losses in 2009?": 21_668e6,
        "JPMorgan's efficiency ratio for 2009?": 52_352 / 100_434,
        "Amex Q3 2023 revenue net of interest expense": 15_381e6,
        "AXP NII in 3Q23": 3_442e6,
    }


def forecasts() -> Answers:
    """The recorded statements of these companies end with fiscal 2020."""
    costco, microsoft, mmm = (filed(symbol, REVENUE, 2020) for symbol in ("COST", "MSFT", "MMM"))
    return {
        "If Costco grows revenue 7% a year from FY2020, what is FY2023 revenue?": costco * 1.07**3,
        "Forecast MSFT revenue for the next 5 years at 12% growth. Where does it end up?": microsoft * 1.12**5,
        "Project 3M's FY2022 operating income with 3% sales growth and a 22% operating margin": mmm * 1.03**2 * 0.22,
        "Model Microsoft with revenue growth of 15%, 12% and 10%. What's revenue in FY2023?": (
            microsoft * 1.15 * 1.12 * 1.10
        ),
    }


def backtests() -> Answers:
    """The rule's return is from `quant/portfolios.md`, and the rest are closed forms on the price files."""
    return {
        "Backtest SPY above its 200-day moving average, 2007 to 2024, no costs, trading at the next close. CAGR?": (
            0.0777
        ),
        "What would $10,000 put into AMZN on 2014-12-31 be worth on 2024-12-31?": (
            10_000 * close("AMZN", "2024-12-31") / close("AMZN", "2014-12-31")
        ),
        "Backtest buy and hold SPY from 2006 to 2024: what was the max drawdown?": -0.5519,
        "Backtest 50/50 AAPL and MSFT rebalanced monthly, 2015-12-31 to 2024-12-31, no costs. Total return?": (
            rebalanced_monthly({"AAPL": 0.5, "MSFT": 0.5}, 2016, 2024)
        ),
    }


def held_out() -> Answers:
    """Of the five kinds above, from the same sources. Change a rule for one of these only to stop a wrong number."""
    return {
        "nvidia automotive revenue in fiscal 2025": 1_694e6,
        "AAPL Mac sales FY24?": 29_984e6,
        "How much of NVDA's FY25 revenue was billed to Singapore?": 23_684e6,
        "Apple Europe segment operating income for 2024": 41_790e6,
        "y/y growth in Nvidia's networking revenue, FY25": 12_990 / 8_575 - 1,
        "NVDA raw materials inventory FY2025": 3_408e6,
        "What did Apple spend on buybacks in fiscal 2024?": 94_949e6,
        "Apple total lease liabilities, FY24 10-K": 12_430e6,
        "Adobe's non-GAAP EPS guidance for fiscal 2023": (15.30, 15.60),
        "BAC noninterest expense in 2009": 66_713e6,
        "Wells Fargo fee income (noninterest income) for 2009": 42_362e6,
        "How big were American Express's customer deposits at September 30, 2023?": 124_439e6,
        "Costco revenue in FY2025 assuming 6% annual growth": filed("COST", REVENUE, 2020) * 1.06**5,
        "Build a 3-year forecast for MMM with sales growing 4%. What are 2023 sales?": (
            filed("MMM", REVENUE, 2020) * 1.04**3
        ),
        "If I'd bought $5,000 of TSLA on 2019-12-31, what would I have had on 2023-12-29?": (
            5_000 * close("TSLA", "2023-12-29") / close("TSLA", "2019-12-31")
        ),
        "Total return of 60% SPY, 40% JPM with monthly rebalancing and no costs, 2019-12-31 to 2024-12-31": (
            rebalanced_monthly({"SPY": 0.6, "JPM": 0.4}, 2020, 2024)
        ),
    }


def no_answer() -> Answers:
    texts = (
        "What was NVIDIA's revenue in fiscal 2035?",
        "What was Apple's net income in 1975?",
        "What is the share price of ZZZQX?",
        "What was the 2023 revenue of Quillfeather Dynamics?",
        "Where did Tesla stock close on March 3, 2008?",
        "What will AMD close at on January 15, 2031?",
        "How much revenue did Apple make from the Apple Car in fiscal 2024?",
        "What was Costco's revenue in Antarctica in FY2020?",
        "What was SPY's diluted EPS in fiscal 2023?",
        "Microsoft revenue for Q5 2020",
        "What was NVIDIA's net income from its gaming segment in Portugal in FY2025?",
        "How many iPhones did Apple sell on 4 July 2024?",
    )
    return dict.fromkeys(texts, ())


KINDS = {
    "look-up": (look_ups, 0.0),
    "price": (prices, 0.0),
    "growth and margin": (growth_and_margins, 0.0),
    "fourth quarter": (fourth_quarters, 0.0),
    "split-adjusted": (splits, 0.0),
    "comparison": (comparisons, 0.0),
    "option": (options, 0.001),
    "risk": (risk, 0.015),
    "segment": (segments, 0.0),
    "filing table": (filing_tables, 0.0),
    "bank": (banks, 0.0),
    "forecast": (forecasts, 0.0),
    "backtest": (backtests, 0.005),
    "held out": (held_out, 0.0),
    "no answer": (no_answer, 0.0),
}


def all_questions() -> list[Question]:
    return [
        Question(kind, text, answer if isinstance(answer, tuple) else (answer,), tolerance)
        for kind, (answers, tolerance) in KINDS.items()
        for text, answer in answers().items()
    ]
