"""Finished exports, kept under a hash of all that went into them. A cache that cannot be used fails nothing."""

from __future__ import annotations

import functools
import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import diskcache

from reports.document import Report
from reports.exports.config import STYLESHEET, TEMPLATES, ExportConfig
from reports.exports.job import Exported, Job

logger = logging.getLogger(__name__)
FOLDER = "cache/exports"
UNUSABLE = (OSError, sqlite3.Error, diskcache.Timeout)


class Entry:
    def __init__(self, job: Job, report: Report, config: ExportConfig) -> None:
        """`report` is the whole of what the job holds a part of."""
        self.config = config
        self.tag = _tag(report)
        self.key = _digest(_writers_digest() + job.model_dump_json())

    def read(self) -> Exported | None:
        if not self.config.export_cache_mb:
            return None
        try:
            with _opened(self.config) as cache:
                stored = cache.get(self.key)
        except UNUSABLE as error:
            logger.warning("The export cache cannot be read: %s", error)
            return None
        if stored is None:
            return None
        warnings, _, data = stored.partition(b"\n")
        return Exported(data, json.loads(warnings))

    def write(self, exported: Exported) -> None:
        if not self.config.export_cache_mb:
            return
        try:
            with _opened(self.config) as cache:
                cache.set(self.key, json.dumps(exported.warnings).encode() + b"\n" + exported.data, tag=self.tag)
        except UNUSABLE as error:
            logger.warning("The export cache cannot be written: %s", error)


def evict(report: Report, config: ExportConfig) -> None:
    try:
        with _opened(config) as cache:
            cache.evict(_tag(report))
    except UNUSABLE as error:
        logger.error("The exports of a deleted report may still be in %s: %s", config.home / FOLDER, error)


@contextmanager
def _opened(config: ExportConfig) -> Iterator[diskcache.Cache]:
    limit = int(config.export_cache_mb * 2**20)
    with diskcache.Cache(config.home / FOLDER, size_limit=limit, eviction_policy="least-recently-used") as cache:
        # Another release may have tagged its files otherwise, and deleting their report would then leave them here.
        stamp = config.home / FOLDER / f"{_writers_digest()}.writers"
        if not stamp.exists():
            cache.clear()
            for old in set(stamp.parent.glob("*.writers")) - {stamp}:
                old.unlink(missing_ok=True)
            stamp.touch()
        yield cache


def _tag(report: Report) -> str:
    """What all the exports of one report are filed under. It is the same with the report's data and without."""
    data = {"datasets": {"__all__": {"rows", "values"}}, "figures": {"__all__": {"data"}}}
    return _digest(report.model_dump_json(exclude=data))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@functools.cache
def _writers_digest() -> str:
    """A changed writer or template must not be answered with an old file."""
    paths = [*Path(__file__).parent.rglob("*.py"), *TEMPLATES.iterdir(), STYLESHEET]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()
