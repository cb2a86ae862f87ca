"""A report with all that it was computed from, as one zip file."""

from __future__ import annotations

import hashlib
import io
import platform
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from importlib import metadata

from agent.bundles.manifest import MANIFEST, SOURCE, VERSION, Entry, Manifest, RecordedClaim, code_path, evidence_path
from agent.bundles.notebook import notebook
from agent.checking.reading import read
from agent.evidence.fields import Lookup
from agent.evidence.result import now
from reports.document import Report
from sandbox import packages

_ALWAYS_RECORDED = ("vquant-research", "ta-lib", "clarabel")


def build(
    markdown: str, lookup: Lookup, question: str = "", as_of: date | None = None, report: Report | None = None
) -> bytes:
    """`markdown` is the report as written, with its citations, and `as_of` the date to which its run was pinned.

    `report` is that text as it was checked, with its figures' bytes. Without one, the text is checked now.
    """
    report = report or read(markdown, lookup, as_of=as_of)
    used = [evidence for dataset in report.datasets if (evidence := lookup(dataset.id))]
    files = {SOURCE: markdown.encode(errors="replace"), "report.md": report.markdown.encode(errors="replace")}
    files |= {f"figures/{figure.name}": figure.data for figure in report.figures}
    entries = []
    for evidence in used:
        calculation = evidence.result.calculation
        files[evidence_path(evidence.id)] = evidence.model_dump_json(indent=1).encode()
        if calculation and calculation.code is not None:
            files[code_path(evidence.id)] = calculation.code.encode()
        entries.append(Entry(id=evidence.id, tool=evidence.tool, seed=calculation.seed if calculation else None))
    files["notebook.ipynb"] = notebook(report.title, question, used).encode()
    manifest = Manifest(
        format="vquant-bundle",
        version=VERSION,
        title=report.title,
        question=question,
        as_of=as_of,
        created_at=now(),
        python=platform.python_version(),
        packages=package_versions([*_ALWAYS_RECORDED, *packages.installed()]),
        evidence=entries,
        claims=[RecordedClaim.model_validate(claim, from_attributes=True) for claim in report.claims],
        files={name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in {MANIFEST: manifest.model_dump_json(indent=1).encode(), **files}.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def package_versions(names: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError, ValueError):
            versions[name.lower()] = metadata.version(name)
    return dict(sorted(versions.items()))
