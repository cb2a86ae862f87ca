"""A backtest with no key, from the question to the report and its bundle."""

from click.testing import CliRunner
from playwright.sync_api import expect

from tests.support.mirror import on_recordings
from tests.support.site import Site, ask
from vquant.cli import main


@on_recordings
def test_a_backtest_and_its_follow_up_are_reported_and_replay(home, mirror, page, tmp_path):
    with Site(home, VQUANT_PROVIDERS="yahoo,french") as site:
        site.create_admin(page)
        ask(page, "Backtest a 50/200 day crossover on SPY from 2007 to 2024")
        expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
        report = page.locator(".report")
        expect(report).to_contain_text("Hold SPY while sma(50) > sma(200)")
        expect(report.locator("tr", has_text="2008").first).to_contain_text("−36.8%")
        expect(report.locator("figure img")).to_have_count(3)
        expect(report.locator(".claim-mismatch, .claim-unsourced, .claim-unconfirmed")).to_have_count(0)

        ask(page, "And on AAPL and XOM?")
        expect(page.locator(".run-foot").nth(1)).to_have_attribute("data-status", "done")
        second = page.locator(".run").last
        expect(second.locator(".report-notice")).to_contain_text("Survivorship bias")
        expect(second).to_contain_text("The trials came to 2")
        second.locator(".export-button").click()
        with page.expect_download() as download:
            second.locator("[data-label=Bundle]").click()
        download.value.save_as(tmp_path / "bundle.zip")
    mirror.requests.clear()
    replayed = CliRunner().invoke(main, ["replay", str(tmp_path / "bundle.zip")])
    assert (replayed.exit_code, mirror.requests) == (0, []), replayed.output
    assert "backtest" in replayed.output
