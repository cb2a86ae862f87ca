"""A session's evidence, in the database and the file storage."""

from __future__ import annotations

import secrets
import threading
import zlib
from collections.abc import Iterator
from uuid import UUID

from cachetools import LRUCache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F

from agent.database.lease import under_lease
from agent.database.threads import db_blocking
from agent.evidence.result import Artifact, Evidence
from agent.models import Session, StoredEvidence
from agent.models.fields import storable

# Evidence never changes once stored. Sizes are of the JSON; in memory it takes several times as much.
_recent: LRUCache[tuple[UUID, str], tuple[Evidence, int]] = LRUCache(64_000_000, getsizeof=lambda item: item[1])
_recent_lock = threading.Lock()


@transaction.atomic
def reserve_ids(session_id: UUID, count: int) -> list[str]:
    sessions = Session.objects.filter(id=session_id)
    sessions.update(evidence_count=F("evidence_count") + count)
    last = sessions.values_list("evidence_count", flat=True).get()
    return [f"E{number}" for number in range(last - count + 1, last + 1)]


class SessionStore:
    def __init__(self, session_id: UUID) -> None:
        self.session_id = session_id

    def reserve(self) -> str:
        return db_blocking(reserve_ids, self.session_id, 1)[0]

    def put(self, evidence: Evidence) -> None:
        text = evidence.model_dump_json().encode()
        tag = f"-{secrets.token_hex(4)}"
        for path, artifact in self._artifacts(evidence, tag):
            default_storage.save(path, ContentFile(artifact.data))
        title, body = storable(evidence.result.title), zlib.compress(text, 1)
        row = StoredEvidence(
            session_id=self.session_id, name=evidence.id, tool=evidence.tool, title=title, body=body, tag=tag
        )
        # After an outage the row may be there already.
        db_blocking(under_lease, StoredEvidence.objects.bulk_create, [row], ignore_conflicts=True)

    def get(self, evidence_id: str) -> Evidence | None:
        key = (self.session_id, evidence_id)
        with _recent_lock:
            if key in _recent:
                return _recent[key][0]
        rows = StoredEvidence.objects.filter(session_id=self.session_id, name=storable(evidence_id))
        row = db_blocking(rows.values_list("body", "tag").first)
        if row is None:
            return None
        body, tag = row
        text = zlib.decompress(body)
        evidence, size = Evidence.model_validate_json(text), len(text)
        for path, artifact in self._artifacts(evidence, tag):
            try:
                with default_storage.open(path) as file:
                    artifact.data = file.read()
            except FileNotFoundError:
                continue
            size += len(artifact.data)
        if size <= _recent.maxsize:
            with _recent_lock:
                _recent[key] = (evidence, size)
        return evidence

    def _artifacts(self, evidence: Evidence, tag: str) -> Iterator[tuple[str, Artifact]]:
        for kind, artifacts in (("figure", evidence.result.figures), ("file", evidence.result.files)):
            for number, artifact in enumerate(artifacts, 1):
                yield f"{Session(id=self.session_id).folder}/{evidence.id}-{kind}-{number}{tag}", artifact
