"""Print the page with a Chromium that stays open between jobs, runs no script of the page's and has no network."""

from __future__ import annotations

import atexit
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Browser, Error, Page, Playwright, sync_playwright

from reports.exports.annotation import text_points
from reports.exports.job import BrowserMissing, ExportError, Job
from reports.exports.page import page
from reports.exports.programs import INSTALL_CHROMIUM

PIXELS_PER_POINT = 96 / 72
# One tab serves job after job, which is most of the speed. A fresh one now and then hands its memory back.
JOBS_PER_TAB = 50

# No name resolves, and glyphs keep their true widths instead of a screen's.
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND", "--font-render-hinting=none"]

SHRINK_WHAT_OVERFLOWS = """() => {
    const boxes = [...document.querySelectorAll(".table, math[display=block]")];
    const scales = boxes.map(box => box.clientWidth / box.scrollWidth);
    boxes.forEach((box, index) => { if (scales[index] < 0.999) box.style.zoom = scales[index] * 0.98; });
}"""


class Printer:
    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._program: str | None = None
        self._tab: Page | None = None
        self._jobs = 0

    def print(self, job: Job) -> bytes:
        html = page(job)
        try:
            return self._print(job, html)
        except Error:
            # Chromium may have died while it stood idle.
            self.close()
            return self._print(job, html)

    def close(self) -> None:
        if self._playwright:
            with suppress(Exception):
                self._playwright.stop()
        self._playwright = self._browser = self._tab = None

    def _print(self, job: Job, html: str) -> bytes:
        tab = self._ready(job.chromium)
        width = round(text_points(job) * PIXELS_PER_POINT)
        if tab.viewport_size != {"width": width, "height": 900}:
            tab.set_viewport_size({"width": width, "height": 900})
        tab.set_content(html)
        tab.evaluate(SHRINK_WHAT_OVERFLOWS)
        return tab.pdf(prefer_css_page_size=True, print_background=True, outline=True, tagged=True)

    def _ready(self, program: str | None) -> Page:
        if program != self._program:
            self.close()
        self._browser = self._browser or self._launch(program)
        self._jobs += 1
        if self._tab and self._jobs % JOBS_PER_TAB == 0:
            self._tab.close()
            self._tab = None
        if not self._tab:
            self._tab = self._browser.new_page(java_script_enabled=False, offline=True, service_workers="block")
            self._tab.set_default_timeout(0)
            self._tab.emulate_media(media="print")
        return self._tab

    def _launch(self, program: str | None) -> Browser:
        self._playwright = self._playwright or sync_playwright().start()
        self._program = program
        path = program or self._playwright.chromium.executable_path
        if not Path(path).exists():
            raise BrowserMissing(f"A PDF needs Chromium, which is not installed. Run: {INSTALL_CHROMIUM}")
        try:
            return self._playwright.chromium.launch(executable_path=path, args=FLAGS)
        except Error:
            raise ExportError(f"Chromium ({path}) did not start. For one that does, run: {INSTALL_CHROMIUM}") from None


_printer = Printer()
atexit.register(_printer.close)


def write(job: Job) -> bytes:
    return _printer.print(job)
