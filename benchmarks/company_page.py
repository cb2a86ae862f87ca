"""What a company's page costs once its panels are cached, and how soon its chart responds.

The data comes from the tests' mirror on loopback. Each view is fetched through Django's test client until it arrives
whole, with no panel left to load. It is then fetched in turn with the home page, and the medians of processor time are
compared. For the chart, Chromium opens the cached overview on a real server, and the clock runs from the start of the
navigation until the chart has answered a click on one of its ranges.
"""

from __future__ import annotations

import os
import statistics
import tempfile
import time
from functools import partial

from django.test import Client
from playwright.sync_api import sync_playwright

from benchmarks.reporting import report
from tests.support.mirror import Mirror
from tests.support.site import Site, launch_chromium, wait_until
from vquant.startup import migrate, setup_django

ROUNDS = 41
LOADS = 5
VIEWS = {"overview": "/companies/NVDA/", "statements": "/companies/NVDA/financials/"}
# Runs in the page from its start, so that the driver's own delays are not counted.
CLICK_A_RANGE = """window.responded = new Promise(function attempt(resolve) {
  const range = [...document.querySelectorAll("vquant-chart button")].find((button) => button.textContent === "5Y");
  range?.click();
  requestAnimationFrame(() => (range?.ariaPressed === "true" ? resolve(performance.now()) : attempt(resolve)));
});"""


def is_whole(client: Client, address: str) -> bool:
    time.sleep(1)  # Asking without a pause would take the processor from the panels.
    page = client.get(address).text
    return "aria-busy" not in page and "<vquant-chart" in page and "claim-verified" in page


def seconds(client: Client, address: str) -> float:
    started = time.process_time()
    assert client.get(address).status_code == 200
    return time.process_time() - started


def on_the_server() -> None:
    from django.contrib.auth.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("owner"))
    for name, address in VIEWS.items():
        wait_until(partial(is_whole, client, address), 300)
        rounds = [(seconds(client, "/"), seconds(client, address)) for _ in range(ROUNDS)]
        home, company = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
        report(f"The cached {name} over the home page ({company:.1f} ms, {home:.1f} ms)", company / home, at_most=3)


def in_the_browser() -> None:
    with tempfile.TemporaryDirectory() as home, Site(home) as site, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.set_default_timeout(120_000)
        site.create_admin(page)
        page.add_init_script(CLICK_A_RANGE)
        times = []
        for _ in range(1 + LOADS):
            page.goto(site.url + VIEWS["overview"])
            times.append(page.evaluate("responded") / 1000)
    report("Seconds until the chart responds", statistics.median(times[1:]), at_most=1)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Mirror() as mirror:
        mirror.serve_small_market()
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="sec,yahoo", VQUANT_DATA_MIRROR=mirror.url)
        setup_django()
        migrate()
        on_the_server()
        in_the_browser()


if __name__ == "__main__":
    main()
