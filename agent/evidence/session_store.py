"""A session's evidence, in the database and the file storage. Data that it fetches twice is kept once."""

from __future__ import annotations

import hashlib
import threading
import zlib
from typing import Any
from uuid import UUID

from cachetools import LRUCache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F
from pydantic_core import from_json

from agent.database.lease import under_lease
from agent.database.threads import db_blocking
from agent.evidence.result import Artifact, Calculation, Evidence
from agent.models import Session, StoredData, StoredEvidence
from agent.models.fields import storable
from sandbox.vocabulary.stored_notes import STORED

DATA_FIELDS = {"rows", "origins", "passages"}
# Evidence never changes once stored. Sizes are of the JSON; in memory it takes several times as much.
_recent: LRUCache[tuple[UUID, str], tuple[Evidence, int]] = LRUCache(64_000_000, getsizeof=lambda item: item[1])
_recent_lock = threading.Lock()


@transaction.atomic(savepoint=False)
def reserve_ids(session_id: UUID, count: int) -> list[str]:
    sessions = Session.objects.filter(id=session_id)
    sessions.update(evidence_count=F("evidence_count") + count)
    last = sessions.values_list("evidence_count", flat=True).get()
    return [f"E{number}" for number in range(last - count + 1, last + 1)]


class SessionStore:
    def __init__(self, session_id: UUID) -> None:
        self.session_id, self._folder = session_id, Session(id=session_id).folder

    def reserve(self) -> str:
        return db_blocking(reserve_ids, self.session_id, 1)[0]

    def put(self, evidence: Evidence) -> None:
        data = evidence.result.model_dump_json(include=DATA_FIELDS).encode()
        row = StoredEvidence(
            session_id=self.session_id,
            name=evidence.id,
            tool=evidence.tool,
            title=storable(evidence.result.title),
            body=zlib.compress(evidence.model_dump_json(exclude={"result": DATA_FIELDS}).encode(), 1),
            digest=hashlib.sha256(data).hexdigest(),
            paths=[self._save(getattr(artifact, field)) for artifact, field in _files(evidence).values()],
        )
        data_row = StoredData(session_id=self.session_id, digest=row.digest, body=zlib.compress(data, 1))

        def write() -> None:
            """The session may have this data already, and after an outage the evidence too."""
            StoredData.objects.bulk_create([data_row], ignore_conflicts=True)
            StoredEvidence.objects.bulk_create([row], ignore_conflicts=True)

        db_blocking(under_lease, write)

    def get(self, evidence_id: str) -> Evidence | None:
        key = (self.session_id, evidence_id)
        with _recent_lock:
            if key in _recent:
                return _recent[key][0]
        if (row := db_blocking(self._row, evidence_id)) is None:
            return None
        text, data = zlib.decompress(row.body), zlib.decompress(row.data) if row.data else b"{}"
        fields = from_json(text)
        fields["result"] = from_json(data) | fields["result"]
        rows = fields["result"].pop("rows", [])
        evidence, size = Evidence.model_validate(fields, context=STORED), len(text) + len(data)
        evidence.result.rows = rows  # Assigned, since validation would copy every row.
        files = _files(evidence)
        paths = row.paths or [f"{self._folder}/{evidence.id}-{place}{row.tag}" for place in files]
        for path, (artifact, field) in zip(paths, files.values(), strict=True):
            try:
                with default_storage.open(path) as file:
                    setattr(artifact, field, file.read())
            except FileNotFoundError:
                continue
            size += len(getattr(artifact, field))
        if size <= _recent.maxsize:
            with _recent_lock:
                _recent[key] = (evidence, size)
        return evidence

    def calculations(self, *tools: str) -> list[Calculation]:
        rows = StoredEvidence.objects.filter(session_id=self.session_id, tool__in=tools)
        bodies = db_blocking(lambda: list(rows.values_list("body", flat=True)))
        made = (from_json(zlib.decompress(body))["result"].get("calculation") for body in bodies)
        return [Calculation.model_validate(calculation) for calculation in made if calculation]

    def _row(self, evidence_id: str) -> Any:
        """The StoredEvidence, with the body of its StoredData as `data`. None where there is none."""
        query = """
            SELECT e.*, d.body AS data FROM agent_storedevidence e
            LEFT JOIN agent_storeddata d ON d.session_id = e.session_id AND d.digest = e.digest
            WHERE e.session_id = %s AND e.name = %s
        """
        session_id = Session._meta.pk.get_db_prep_value(self.session_id, connection)
        return next(iter(StoredEvidence.objects.raw(query, [session_id, storable(evidence_id)])), None)

    def _save(self, content: bytes) -> str:
        """Returns its path. A file of the wrong size is half written, by a crashed worker or by another just now."""
        path = f"{self._folder}/{hashlib.sha256(content).hexdigest()}"
        if default_storage.exists(path) and default_storage.size(path) == len(content):
            return path
        return default_storage.save(path, ContentFile(content))


def _files(evidence: Evidence) -> dict[str, tuple[Artifact, str]]:
    """Each artifact with the field that holds a file's bytes, in the order of the stored paths."""
    kinds = {"figure": evidence.result.figures, "file": evidence.result.files}
    files = {f"{kind}-{number}": (each, "data") for kind in kinds for number, each in enumerate(kinds[kind], 1)}
    return files | {f"{place}-chart": (each, "chart") for place, (each, _) in files.items() if each.interactive}
