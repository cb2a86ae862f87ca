"""PDF export: a warm Chromium against a new one for each file, and how the time grows with the length.

The report repeats a one-page section of prose, a table, a formula and a figure. The baseline is given every other
advantage: Playwright is already running and the HTML is already made, so it pays only to launch Chromium, load the
page, print it and close. Ours is the whole of `export`, with the cache off. The two alternate, and medians are
compared. Growth is linear if a page of the sixty-page report costs no more than 1.25 times a page of the twenty-page
one.
"""

from __future__ import annotations

import io
import os
import statistics
import tempfile
import time
from collections.abc import Callable

from PIL import Image
from playwright.sync_api import Playwright, sync_playwright
from pypdf import PdfReader

from benchmarks.reporting import report
from reports.document import Report
from reports.exports import export
from reports.exports.config import ExportConfig
from reports.exports.programs import find_chromium
from reports.markdown import read_markdown

ROUNDS = 5
PROSE = "Revenue rose from $3.2B to $3.5B as storage rates firmed, and margins held although power cost more. "


def report_of(pages: int) -> Report:
    def chart(name: str) -> bytes:
        image, data = Image.linear_gradient("L").resize((1200, 500)).convert("RGB"), io.BytesIO()
        image.putpixel((0, 0), (int(name.removesuffix(".png")), 0, 0))
        image.save(data, "PNG")
        return data.getvalue()

    rows = "".join(f"| Segment {row} | {row * 1234:,} | {row * 321:,} | 26.0% |\n" for row in range(1, 9))
    table = f"| Segment | Revenue | EBITDA | Margin |\n|--|--:|--:|--:|\n{rows}"
    formula = r"\[EV = \sum_{t=1}^{5} \frac{FCF_t}{(1+w)^t}\]"
    sections = (f"## Part {n}\n\n{PROSE * 6}\n\n{table}\n{formula}\n\n![Chart {n}]({n}.png)\n" for n in range(pages))
    return read_markdown("# Benchmark\n\n" + "\n".join(sections), chart)


def print_with_new_chromium(playwright: Playwright, html: str) -> bytes:
    browser = playwright.chromium.launch(executable_path=find_chromium(ExportConfig()))
    page = browser.new_page()
    page.set_content(html)
    data = page.pdf(prefer_css_page_size=True, print_background=True, outline=True, tagged=True)
    browser.close()
    return data


def timed(make: Callable[[], bytes]) -> tuple[float, int]:
    start = time.perf_counter()
    data = make()
    return time.perf_counter() - start, len(PdfReader(io.BytesIO(data)).pages)


def median(runs: list[tuple[float, int]]) -> tuple[float, int]:
    return statistics.median(seconds for seconds, _ in runs), runs[0][1]


def measure() -> None:
    six = report_of(6)
    html = export(six, "html").data.decode()
    export(six, "pdf")
    ours, baseline = [], []
    with sync_playwright() as playwright:
        for _ in range(ROUNDS):
            ours.append(timed(lambda: export(six, "pdf").data))
            baseline.append(timed(lambda: print_with_new_chromium(playwright, html)))
    (warm, pages), (cold, _) = median(ours), median(baseline)
    times = f"{warm:.2f} s against {cold:.2f} s"
    report(f"{pages} pages, times faster than launching Chromium ({times})", cold / warm, at_least=2)

    twenty, sixty = report_of(20), report_of(60)
    runs = [(timed(lambda: export(twenty, "pdf").data), timed(lambda: export(sixty, "pdf").data)) for _ in range(3)]
    (short, few), (long, many) = (median(list(column)) for column in zip(*runs, strict=True))
    times = f"{long:.2f} s for {many}, {short:.2f} s for {few}"
    report(f"Time a page, long report over short ({times})", (long / many) / (short / few), at_most=1.25)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(VQUANT_HOME=home, VQUANT_EXPORT_CACHE_MB="0")
        measure()


if __name__ == "__main__":
    main()
