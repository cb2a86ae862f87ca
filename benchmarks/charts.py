"""How soon a chart responds: from the start of a page's load until a key press has been answered with values.

The page has a rebased chart of two daily series over ten years. Its files come from a loopback server, into an empty
browser cache each time. The baseline is the same page with no chart, until it has loaded.
"""

from __future__ import annotations

import functools
import shutil
import statistics
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from benchmarks.reporting import report
from reports.templatetags.charts import show_chart
from sandbox.chart import Points, chart_of
from tests.support.site import launch_chromium

ROUNDS = 5
HEAD = '<!doctype html><link rel="stylesheet" href="css/base.css"><script src="js/charts.js" type="module"></script>'
WATCH = """
addEventListener("load", () => { if (!document.querySelector("vquant-chart")) window.readyAt = performance.now(); });
new MutationObserver((_, observer) => {
  const area = document.querySelector(".chart-area");
  if (!area) return;
  observer.disconnect();
  area.dispatchEvent(new KeyboardEvent("keydown", { key: "End" }));
  requestAnimationFrame(() => { if (area.querySelector("b")) window.readyAt = performance.now(); });
}).observe(document, { childList: true, subtree: true });
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


def seconds(browser: Browser, address: str) -> float:
    with browser.new_context() as context:
        context.add_init_script(WATCH)
        page = context.new_page()
        page.goto(address)
        return page.wait_for_function("() => window.readyAt").json_value() / 1000


def main() -> None:
    days = pd.bdate_range("2015-01-01", "2024-12-31").strftime("%Y-%m-%d")
    walks = np.exp(np.random.default_rng(0).normal(0, 0.02, (2, len(days))).cumsum(axis=1))
    lines = [Points(name, "USD", dict(zip(days, walk, strict=True))) for name, walk in zip("AB", walks, strict=True)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shutil.copytree(Path(__file__).parents[1] / "static", folder, dirs_exist_ok=True)
        Path(folder, "plain.html").write_text(HEAD)
        Path(folder, "chart.html").write_text(HEAD + show_chart(chart_of("Random walks", lines, rebase=True)))
        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=folder))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser, site = launch_chromium(playwright), f"http://127.0.0.1:{server.server_port}"
        rounds = [[seconds(browser, f"{site}/{name}.html") for name in ("plain", "chart")] for _ in range(ROUNDS)]
    plain, chart = map(statistics.median, zip(*rounds, strict=True))
    print(f"With no chart the page loads in {plain:.2f} s. The chart responds at {chart / plain:.1f} times that.")
    report("Seconds from the page's load until its chart responds", chart - plain, at_most=1)


if __name__ == "__main__":
    main()
