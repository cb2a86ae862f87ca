import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox.chart import Chart, ChartError, Points, chart_of

DAYS = st.dictionaries(st.dates().map(str), st.integers(-(10**7), 10**7), min_size=1, max_size=8)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(DAYS, DAYS)
def test_every_value_stays_with_its_date_whatever_the_calendars(one, other):
    drawn = chart_of("Two", [Points("A", "USD", one), Points("B", "JPY", other)])
    chart = Chart.model_validate_json(drawn.model_dump_json())
    assert chart.keys == sorted(one | other)
    assert [panel.label for panel in chart.panels] == ["A (USD)", "B (JPY)"]
    for series, given_values in zip(chart.series, (one, other), strict=True):
        pairs = zip(chart.keys, series.values, strict=True)
        assert {key: value for key, value in pairs if value is not None} == given_values


def test_rebasing_starts_at_the_first_period_that_all_have():
    older = Points("A", "USD", {"FY2025": 30, "FY2024": 20, "FY2023": 5})
    chart = chart_of("Two", [older, Points("B", "EUR", {"FY2024": 8, "FY2025": 6})], rebase=True)
    assert (chart.keys, [series.values for series in chart.series]) == (["FY2024", "FY2025"], [[100, 150], [100, 75]])


@pytest.mark.parametrize(
    ("values", "message"), [({}, "no numbers"), ({"FY2025": None}, "no numbers"), ({"FY2025": -1}, "above zero")]
)
def test_what_cannot_be_charted_says_why(values, message):
    with pytest.raises(ChartError, match=message):
        chart_of("One", [Points("A", "USD", values)], rebase=True)
