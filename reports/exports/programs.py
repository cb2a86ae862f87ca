"""The programs that exports need, and the command that installs each."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from reports.exports.config import ExportConfig
from reports.exports.job import ExportError

CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
DOWNLOAD_SECONDS = 600

_python = subprocess.list2cmdline([sys.executable]) if sys.platform == "win32" else shlex.quote(sys.executable)
INSTALL_CHROMIUM = f"{_python} -m playwright install --with-deps chromium"
INSTALL_PANDOC = f"{_python} -m pip install --force-reinstall pypandoc-binary"
INSTALL_TEX = {"darwin": "brew install --cask mactex-no-gui", "win32": "winget install MiKTeX.MiKTeX"}.get(
    sys.platform, "sudo apt-get install texlive-latex-recommended texlive-pictures texlive-fonts-recommended lmodern"
)


@dataclass(frozen=True)
class Program:
    """`path` is None where the program is missing, and `remedy` is the command that installs it."""

    name: str
    needed_for: str
    path: str | None
    remedy: str


def programs() -> list[Program]:
    try:
        chromium = find_chromium(ExportConfig()) or _playwright_chromium()
        remedy = INSTALL_CHROMIUM
    except ExportError as error:
        chromium, remedy = None, str(error)
    return [
        Program("Chromium", "PDF", chromium, remedy),
        Program("pandoc", "Word, Markdown and formulas on LaTeX slides", find_pandoc(), INSTALL_PANDOC),
        Program("pdflatex", "slides as PDF", shutil.which("pdflatex"), INSTALL_TEX),
    ]


def find_chromium(config: ExportConfig) -> str | None:
    """The browser to print with, or None for Playwright's own."""
    if not config.chromium:
        return next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path := shutil.which(config.chromium):
        return str(Path(path).absolute())
    raise ExportError(f"VQUANT_CHROMIUM names {config.chromium}, which is not a program. Correct it or unset it.")


def find_pandoc() -> str | None:
    import pypandoc

    try:
        path = pypandoc.get_pandoc_path()
    except OSError:
        return None
    # pypandoc leaves out the suffix on Windows, and Python 3.11 adds none to a path that names a folder.
    return shutil.which(path) or shutil.which(f"{path}.exe")


def install_chromium() -> None:
    command = [sys.executable, "-P", "-m", "playwright", "install", "chromium"]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=DOWNLOAD_SECONDS)
    except subprocess.SubprocessError:
        raise ExportError(f"A PDF needs Chromium, and its download failed. Run: {INSTALL_CHROMIUM}") from None


def _playwright_chromium() -> str | None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return shutil.which(playwright.chromium.executable_path)
