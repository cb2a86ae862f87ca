"""Compile a deck in an empty folder, confined, with shell escape off."""

from __future__ import annotations

import io
import re
import shutil
import tempfile
from pathlib import Path

from pypdf import PdfReader
from pypdf.errors import PyPdfError

from reports.exports.job import ExportError
from reports.exports.programs import INSTALL_TEX
from sandbox.programs import run_confined

COMMAND = ("pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")
ENVIRONMENT = {"openin_any": "p", "openout_any": "p", "max_print_line": "500"}
# The export's own time limit comes first unless it was raised past this.
PASS_SECONDS = 900
WITHOUT_TEX = "The pptx and tex formats give the same slides without it."


class TexFailed(ExportError):
    """pdflatex stopped at an error."""


def require_pdflatex() -> None:
    if not shutil.which("pdflatex"):
        raise ExportError(f"Slides as PDF need pdflatex, which is not installed. {WITHOUT_TEX} Run: {INSTALL_TEX}")


def compile_deck(files: dict[str, bytes], pages: int) -> bytes:
    """Warnings do not matter so long as all `pages` came out. The second pass settles the bookmarks."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, data in files.items():
            (folder / file).write_bytes(data)
        for options in (["-draftmode"], []):
            finished = run_confined([*COMMAND, *options, "slides.tex"], folder, env=ENVIRONMENT, timeout=PASS_SECONDS)
            if error := re.search(r"^! ?(.+)", finished.stdout.decode(errors="replace"), re.MULTILINE):
                raise _failure(error[1])
        try:
            pdf = (folder / "slides.pdf").read_bytes()
            whole = len(PdfReader(io.BytesIO(pdf)).pages) >= pages
        except (OSError, PyPdfError):
            whole = False
    if not whole:
        raise _failure(finished.stdout.decode(errors="replace")[-200:].strip())
    return pdf


def _failure(message: str) -> ExportError:
    if missing := re.search(r"File `(.+?)' not found|Font (.+?) not (?:found|loadable)", message):
        return ExportError(f"TeX lacks {missing[1] or missing[2]}. {WITHOUT_TEX} Run: {INSTALL_TEX}")
    return TexFailed(f"pdflatex could not make the slides: {message} {WITHOUT_TEX}")
