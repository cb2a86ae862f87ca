"""Plumbing that several writers share: templates, pandoc and zip files."""

from __future__ import annotations

import functools
import io
import re
import subprocess
import zipfile
from typing import Any

from django.conf import settings
from django.template import Context, Engine

from reports.exports.config import TEMPLATES
from reports.exports.job import ExportError
from reports.exports.programs import INSTALL_PANDOC, find_pandoc
from reports.html_writer import element


def render(template: str, **context: Any) -> str:
    return _engine().get_template(template).render(Context(context, use_l10n=False))


def pandoc(html: str, to: str, *options: str) -> bytes:
    """`--sandbox` denies pandoc every file and the network, so figures must come as data URIs."""
    program = find_pandoc()
    if not program:
        raise ExportError(f"This format needs pandoc, which is not installed. Run: {INSTALL_PANDOC}")
    command = [program, "--sandbox", "--from=html-smart", f"--to={to}", "--output=-", *options]
    finished = subprocess.run(command, input=html.encode(), capture_output=True, check=False)
    if finished.returncode:
        raise ExportError(f"pandoc could not convert the report: {finished.stderr.decode(errors='replace')[-300:]}")
    return finished.stdout


def tex_for_pandoc(tex: str, displayed: bool) -> str:
    """pandoc makes better equations from TeX than from MathML. It only parses the TeX, and runs none of it."""
    kind = "math/tex; mode=display" if displayed else "math/tex"
    return element("script", re.sub("<(?=[/!])", "< ", tex), {"type": kind})


def zipped(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, data in files.items():
            writer.writestr(name, data)
    return archive.getvalue()


@functools.cache
def _engine() -> Engine:
    if not settings.configured:
        settings.configure(USE_I18N=False)
    return Engine(dirs=[str(TEMPLATES)])
