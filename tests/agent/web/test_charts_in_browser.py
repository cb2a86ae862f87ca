"""Interactive charts in Chromium, on a desktop and a phone, against the real server process."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from reports.templatetags.charts import show_chart
from sandbox.chart import Points, chart_of
from tests.support.accessibility import violations
from tests.support.messages import say, use
from tests.support.site import Site, ask

REPORT = "# Prices\n\n![Candles](figure:E1.1)\n\n![Returns](figure:E2.1)\n"
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
# Each day of 2023 and 2024 is worth its number, from 1 to 731.
COUNTING = {str(date(2023, 1, 1) + timedelta(day)): day + 1 for day in range(731)}
pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def site(home, claude, page):
    with Site(home) as running:
        running.create_admin(page)
        yield running


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def reading(chart, *keys):
    for key in keys:
        chart.get_by_role("application").press(key)
    return " ".join(chart.get_by_role("status").inner_text().split())


def in_view(chart):
    return reading(chart, "Home")[:10], reading(chart, "End")[:10]


def expect_accessible(page):
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def swap_in(page, chart):
    page.evaluate("html => htmx.swap('#main', html, {swapStyle: 'beforeend'})", show_chart(chart))
    return page.get_by_role("group", name=chart.title)


def test_a_chart_that_is_swapped_into_a_page_answers_to_mouse_and_keyboard(site, page):
    assert page.evaluate("performance.getEntriesByType('resource').filter(r => /chart[/.]/.test(r.name))") == []
    flat = dict.fromkeys(COUNTING, 50)
    lines = [Points("<b>Rising</b>", "USD", COUNTING), Points("Flat", "USD", flat)]
    chart = swap_in(page, chart_of("Prices", lines, opening_range="1Y"))
    assert reading(chart, "ArrowLeft", "ArrowLeft") == "2024-12-30 <b>Rising</b> 730.00 Flat 50.00"
    assert in_view(chart) == ("2023-12-31", "2024-12-31")
    assert reading(chart, "Home", "ArrowLeft").startswith("2023-12-30")
    press(chart, "1M")
    assert in_view(chart) == ("2024-11-30", "2024-12-31")
    assert reading(chart, "+", "Home").startswith("2024-12-16")

    press(chart, "All")
    line = chart.locator("path.mark-line").first.bounding_box()
    page.mouse.move(line["x"] + line["width"] / 2, line["y"] + 50)
    assert reading(chart)[:10] in ("2023-12-31", "2024-01-01", "2024-01-02")
    page.mouse.down()
    page.mouse.move(line["x"] + line["width"] + 2, line["y"] + 50)
    page.mouse.up()
    first, last = in_view(chart)
    assert "2023-12-31" <= first <= "2024-01-02" and last == "2024-12-31"

    press(chart, "Flat")
    press(chart, "Log scale")
    assert reading(chart, "0", "Home") == "2023-01-01 <b>Rising</b> 1.00"
    heights = [float(chart.get_by_text(tick, exact=True).get_attribute("y")) for tick in ("1", "10", "100")]
    assert heights[0] - heights[1] == pytest.approx(heights[1] - heights[2]) and heights[0] > heights[1]
    expect_accessible(page)

    rebased = swap_in(page, chart_of("Rebased", lines, rebase=True, opening_range="YTD"))
    assert reading(rebased, "End") == "2024-12-31 <b>Rising</b> 200.27 Flat 100.00"
    expect(rebased).to_contain_text("2023-12-31 = 100")

    rows = [
        Points("Revenue", "USD", {"FY2025": 130497e6, "FY2024": 6e10}),
        Points("Margin", "fraction", {"FY2025": -0.5}),
    ]
    bars = swap_in(page, chart_of("Statement", rows, "bar"))
    assert reading(bars, "End") == "FY2025 Revenue 130.50B Margin −50.00%"
    assert reading(bars, "Home") == "FY2024 Revenue 60.00B Margin no data"
    expect(bars.get_by_role("button", name="Log scale")).to_have_count(0)


def test_a_reports_chart_is_shared_answers_to_touch_and_falls_back_to_its_picture(site, page, browser, claude):
    calls = [use("draw_chart", kind=kind, symbol="NVDA") for kind in ("candlestick", "histogram")]
    claude.script = [say(*calls), say(REPORT)]
    ask(page, "Chart NVDA")
    chart = page.get_by_role("group", name="NVDA price")
    expect(chart).to_contain_text("Sample data, not current")
    newest, whole = reading(chart, "End"), in_view(chart)
    assert all(name in newest for name in ("Open", "Close", "SMA 50", "Volume"))
    candles, histogram = page.locator(".report figure img").all()
    assert (candles.is_visible(), histogram.is_visible()) == (False, True)
    expect_accessible(page)
    page.emulate_media(media="print")
    assert (candles.is_visible(), chart.is_visible()) == (True, False)
    page.emulate_media(media="screen")
    press(page, "Share")
    press(page, "Create link")
    link = page.get_by_label("Link to Prices").input_value()

    phone = browser.new_context(**PHONE).new_page()
    phone.goto(link)
    chart = phone.get_by_role("group", name="NVDA price")
    area = chart.get_by_role("application")
    area.tap(position={"x": area.bounding_box()["width"] - 1, "y": 80})
    assert reading(chart)[:7] == newest[:7]
    expect_accessible(phone)
    screen, y = phone.context.new_cdp_session(phone), area.bounding_box()["y"] + 80
    for kind, places in (
        ("touchStart", (170, 230)),
        ("touchMove", (140, 260)),
        ("touchMove", (80, 320)),
        ("touchEnd", ()),
    ):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x in places]})
    first, last = in_view(chart)
    assert whole[0] < first < last < whole[1]
    chart.get_by_role("button", name="All").tap()
    assert reading(chart, "End") == newest

    described = phone.request.get(f"{link}figures/E1-1.png?chart").json()
    assert (len(described["keys"]), described["keys"][0]) == (126, whole[0])
    without_script = browser.new_context(java_script_enabled=False).new_page()
    without_script.goto(link)
    expect(without_script.locator("vquant-chart img")).to_be_visible()
