"""A report with all that it was computed from, as one zip file."""

from __future__ import annotations

import hashlib
import io
import platform
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from importlib import metadata

from agent.bundles.manifest import MANIFEST, SOURCE, VERSION, Entry, Manifest, RecordedClaim, code_path, evidence_path
from agent.bundles.notebook import notebook
from agent.checking.reading import read
from agent.evidence.fields import Lookup
from agent.evidence.result import Evidence, now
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
    buffer, digests = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in _files(markdown, report, question, used):
            archive.writestr(name, data)
            digests[name] = hashlib.sha256(data).hexdigest()
        archive.writestr(MANIFEST, _manifest(report, question, as_of, used, digests).model_dump_json(indent=1))
    return buffer.getvalue()


def _files(markdown: str, report: Report, question: str, used: list[Evidence]) -> Iterator[tuple[str, bytes]]:
    """One at a time, since the prices of a large portfolio come to tens of megabytes."""
    yield SOURCE, markdown.encode(errors="replace")
    yield "report.md", report.markdown.encode(errors="replace")
    yield from {f"figures/{figure.name}": figure.data for figure in report.figures}.items()
    for evidence in used:
        yield evidence_path(evidence.id), evidence.model_dump_json(indent=1).encode()
        if (calculation := evidence.result.calculation) and calculation.code is not None:
            yield code_path(evidence.id), calculation.code.encode()
    yield "notebook.ipynb", notebook(report.title, question, used).encode()


def _manifest(
    report: Report, question: str, as_of: date | None, used: list[Evidence], digests: dict[str, str]
) -> Manifest:
    entries = []
    for evidence in used:
        calculation = evidence.result.calculation
        entries.append(Entry(id=evidence.id, tool=evidence.tool, seed=calculation.seed if calculation else None))
    return Manifest(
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
        files=digests,
    )


def package_versions(names: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError, ValueError):
            versions[name.lower()] = metadata.version(name)
    return dict(sorted(versions.items()))
