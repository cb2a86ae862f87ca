import pytest

from agent.evidence.result import Evidence, Result, Source, ToolError
from agent.tools.toolbox import new_context
from sandbox.chart import Chart
from tests.support.prices import as_csv, noise

YEARS = [
    {"key": f"FY{year}", "period_end": f"{year}-12-31", "revenue": 1e9 * (year - 2019), "margin": (year - 2019) / 20}
    for year in range(2025, 2019, -1)
]


def holding(rows, **units):
    context = new_context()
    result = Result(title="Accounts", rows=rows, units=units, source=Source(provider="sec"))
    context.store.put(Evidence(id="E1", tool="test", arguments={}, result=result))
    return context


def test_last_takes_the_newest_periods_of_fields_in_two_units(run):
    context = holding(YEARS, revenue="USD", margin="fraction")
    result = run("draw_chart", context=context, kind="bar", evidence=["e1"], fields=["revenue", "margin"], last=4)
    assert (result.values["points"], result.figures[0].caption) == (8, "Accounts: Revenue, Margin")


def test_a_scatter_of_two_fields_reports_their_line(run):
    result = run("draw_chart", context=holding(YEARS), kind="scatter", evidence="E1", x="margin", fields=["revenue"])
    assert [result.values["slope"], result.values["correlation"]] == pytest.approx([2e10, 1])


@pytest.mark.parametrize(("kind", "points"), [("line", 130), ("histogram", 129), ("heatmap", 6)])
def test_prices_are_drawn_as_levels_returns_or_monthly_returns(run, kind, points):
    files = {"p.csv": as_csv(noise(200))}
    assert run("draw_chart", files, kind=kind, symbol="p.csv", end="2015-07-01").values["points"] == points


def test_a_candlestick_shows_the_last_half_year_with_its_indicators(run):
    result = run("draw_chart", kind="candlestick", symbol="NVDA", indicators=["sma200", "bollinger", "rsi", "macd"])
    assert (result.values["points"], result.notes) == (126, [])
    assert result.figures[0].caption == "NVDA price (sample data, not current)"


def test_a_charts_description_holds_only_what_is_drawn(run):
    context = holding(YEARS, revenue="USD", margin="fraction")
    [figure] = run("draw_chart", context=context, kind="bar", evidence=["E1"], fields=["revenue"], last=2).figures
    chart = Chart.model_validate_json(figure.chart)
    assert (chart.keys, [series.values for series in chart.series]) == (["FY2024", "FY2025"], [[5e9, 6e9]])
    assert chart.footnote.startswith("Source: SEC")


def test_each_description_goes_with_its_own_picture(run):
    fan, final_prices = run("simulate_paths", symbol="NVDA", paths=500).figures
    assert fan.caption.startswith(Chart.model_validate_json(fan.chart).title)
    assert (fan.interactive, final_prices.interactive, final_prices.chart) == (True, False, b"")


def test_rows_in_different_currencies_never_share_an_axis(run):
    rows = [{"key": "A", "revenue": 1, "currency": "USD"}, {"key": "B", "revenue": 150, "currency": "JPY"}]
    with pytest.raises(ToolError, match="several currencies"):
        run("draw_chart", context=holding(rows, revenue="{currency}"), kind="bar", evidence=["E1"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "line", "fields": ["sales"]}, "no numbers under sales. Fields with numbers: revenue, margin"),
        ({"kind": "candlestick"}, "needs an open, high, low and close"),
        ({"kind": "line", "start": "2030-01-01"}, "runs from 2020-12-31 to 2025-12-31"),
        ({"kind": "heatmap"}, "one scale"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_what_can(run, arguments, message):
    with pytest.raises(ToolError, match=message):
        run("draw_chart", context=holding(YEARS, revenue="USD", margin="fraction"), evidence=["E1"], **arguments)
