"""The stored format of a bundle's `manifest.json`, and where each part lies in the archive."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from reports.claims import Meaning, Status

VERSION = 1
MANIFEST = "manifest.json"
SOURCE = "source.md"
# The tool of evidence that was copied from a share.
SHARED_REPORT = "shared_report"
# The tool of evidence that holds what changed between two versions of a report.
EARLIER_VERSION = "earlier_version"

EvidenceId = Annotated[str, StringConstraints(pattern=r"^E[0-9]{1,9}$")]


class Entry(BaseModel):
    id: EvidenceId
    tool: str
    seed: int | None = None


class RecordedClaim(BaseModel):
    text: str
    status: Status
    reference: str = ""
    value: float | None = None
    meaning: Meaning | None = None
    second_reader: bool = False


class Manifest(BaseModel):
    """`files` gives the SHA-256 of every other file in the bundle."""

    format: Literal["vquant-bundle"]
    version: int
    title: str = ""
    question: str = ""
    as_of: date | None = None
    created_at: str = ""
    python: str = ""
    packages: dict[str, str] = {}
    evidence: list[Entry]
    claims: list[RecordedClaim]
    files: dict[str, str]


def evidence_path(evidence_id: str) -> str:
    return f"evidence/{evidence_id}.json"


def code_path(evidence_id: str) -> str:
    return f"code/{evidence_id}.py"
