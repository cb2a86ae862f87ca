"""Each job with a portfolio, in Chromium, on sample data and with no model."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.portfolios import FIRST_HALF, HEADER, TRANSACTIONS
from tests.support.site import Site


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.locator(".company-tabs").get_by_role("link", name=name).click()
    expect(page.locator(".company-tabs [aria-current]")).to_have_text(name)
    expect(page.locator(".slot[aria-busy]")).to_have_count(0, timeout=180_000)


def upload(page, name, text):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})
    click(page, "Preview")


def figure(page, label):
    return page.locator(".headline > div", has=page.get_by_text(label, exact=True)).first.get_by_role("button")


def assert_accessible_and_fitting(page):
    assert violations(page) == [], page.url
    page.set_viewport_size({"width": 375, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth", timeout=10_000)
    page.set_viewport_size({"width": 1280, "height": 900})


@pytest.mark.timeout(900)
def test_portfolios(home, page):
    with Site(home) as site:
        site.create_admin(page)
        import_overlapping_files(page)
        read_returns_and_rebalance(page)
        edit_undo_and_download(page)
        type_one_then_ask_about_it_and_delete_it(page)


def import_overlapping_files(page):
    page.get_by_role("link", name="Portfolios").click()
    upload(page, "Broker.csv", HEADER + FIRST_HALF + "2019-04-01,Bonus,,,,5\n")
    expect(page.locator(".unread")).to_contain_text("Line 5: “Bonus” is no known type")
    assert_accessible_and_fitting(page)
    click(page, "Save the portfolio")
    click(page, "I have checked this")
    expect(page.locator(".notice.warning")).to_have_count(0)
    open_tab(page, "Imports")
    upload(page, "Later.csv", TRANSACTIONS)
    expect(page.locator("main")).to_contain_text("2 are new, and 3 are in Broker already")
    click(page, "Save to Broker")
    expect(figure(page, "Cash")).to_have_text("$1,201.00", timeout=180_000)
    expect(figure(page, "Income")).to_have_text("$23.00", timeout=180_000)
    expect(page.locator(".panel-of-holdings")).to_contain_text("This is sample data")
    assert_accessible_and_fitting(page)
    figure(page, "Cash").click()
    expect(page.locator(".source-card:popover-open")).to_contain_text("Positions in Broker")
    page.keyboard.press("Escape")


def read_returns_and_rebalance(page):
    page.goto(f"{page.url}performance/?end=2019-12-31&benchmark=NVDA")
    # The year's last closes: 50 × 157.70 + 10 × 323.57, and the cash, over the 10,000 put in.
    expect(figure(page, "Time-weighted return")).to_have_text("23.22%", timeout=180_000)
    expect(page.locator(".panel-of-returns vquant-chart")).to_contain_text("NVDA")
    expect(page.locator(".panel-of-years tbody")).to_contain_text("2019")
    assert_accessible_and_fitting(page)
    open_tab(page, "Rebalance")
    page.get_by_label("Target weights").fill("MSFT 100")
    click(page, "Save the targets")
    expect(page.locator(".panel-of-trades tr", has_text="NFLX").locator("td").first).to_have_text("−10")
    assert_accessible_and_fitting(page)


def edit_undo_and_download(page):
    open_tab(page, "Transactions")
    page.locator("tr", has_text="MSFT").last.get_by_role("link", name="Edit").click()
    page.get_by_label("Quantity").fill("40")
    assert_accessible_and_fitting(page)
    click(page, "Save")
    expect(page.locator("tr", has_text="MSFT").last).to_contain_text("−4,044.80")
    open_tab(page, "Imports")
    assert_accessible_and_fitting(page)
    click(page, "Undo Later.csv")
    click(page, "Undo the import")
    expect(page.locator(".notice.success")).to_contain_text("is undone")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert Path(download.value.path()).read_text("utf-8-sig").splitlines()[1:] == [
        "2019-01-02,Deposit,,,,10000,,USD",
        "2019-01-02,Buy,MSFT,40,101.12,-4044.8,,USD",
        "2019-03-14,Dividend,MSFT,,,23,,USD",
    ]


def type_one_then_ask_about_it_and_delete_it(page):
    page.get_by_role("link", name="Portfolios").click()
    page.get_by_label("Or type or paste them").fill("NVDA 100 4,000\nTSLA 20\nCash 1,500")
    assert_accessible_and_fitting(page)
    click(page, "Preview")
    page.get_by_label("Name").fill("broker")
    click(page, "Save the portfolio")
    expect(page.locator(".errorlist")).to_contain_text("already")
    page.get_by_label("Name").fill("Draft")
    click(page, "Save the portfolio")
    open_tab(page, "Settings")
    page.get_by_label("Name").fill("Growth")
    click(page, "Save")
    expect(page.locator("h1")).to_contain_text("Growth")
    open_tab(page, "Risk")
    expect(figure(page, "Value at risk")).to_have_text(re.compile(r"\$[\d,]+\.\d\d"))
    expect(page.locator(".panel-of-volatility tbody th")).to_have_text(["NVDA", "TSLA"], use_inner_text=True)
    assert_accessible_and_fitting(page)
    address = page.url
    click(page, "Risk report")
    expect(page.locator(".report h1").last).to_contain_text("Growth: risk", timeout=180_000)
    page.goto(address)
    open_tab(page, "Settings")
    click(page, "Delete")
    click(page, "Delete the portfolio")
    expect(page.locator(".portfolio-list a")).to_have_text(["Broker"])
