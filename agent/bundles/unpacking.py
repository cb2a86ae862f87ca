"""Opening a bundle, which is untrusted input. Nothing in it is ever written to disk."""

from __future__ import annotations

import hashlib
import io
import json
import re
import stat
import zipfile
import zlib
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from agent.bundles.manifest import MANIFEST, SOURCE, VERSION, Manifest, code_path, evidence_path
from agent.evidence.result import Evidence

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_MEMBERS = 5_000
MAX_DEPTH = 100

Model = TypeVar("Model", bound=BaseModel)


class BundleError(Exception):
    """The message says why the bundle was refused."""


@dataclass
class Bundle:
    """`altered` names the files that no longer have the checksum that the manifest gives."""

    manifest: Manifest
    markdown: str
    evidence: dict[str, Evidence]
    altered: list[str]


def open_bundle(path: Path) -> Bundle:
    if path.stat().st_size > MAX_BYTES:
        raise BundleError(f"The bundle is too large: the limit is {MAX_BYTES // 10**6} MB.")
    files = _unzip(path.read_bytes())
    manifest = _manifest(files)
    needed = [SOURCE, *(evidence_path(entry.id) for entry in manifest.evidence)]
    if missing := [name for name in needed if name not in files]:
        raise BundleError(f"The bundle is damaged: it has no {missing[0]}.")
    evidence = {entry.id: _evidence(entry.id, files) for entry in manifest.evidence}
    _require_no_circle(evidence)
    altered = [
        name
        for name in [*needed, *map(code_path, evidence)]
        if name in files and hashlib.sha256(files[name]).hexdigest() != manifest.files.get(name)
    ]
    return Bundle(manifest, _text(SOURCE, files), evidence, altered)


def _unzip(data: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _require_sound(members)
            files = {}
            for member in (member for member in members if not member.is_dir()):
                with archive.open(member) as stream:  # One bounded read, whatever size the member claims.
                    files[member.filename] = stream.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError) as error:
        raise BundleError(f"The bundle is damaged, or is not a zip file: {error}.") from None
    # Zipping an unpacked bundle again often puts all of it in one folder.
    folders = [name.removesuffix(MANIFEST) for name in files if re.fullmatch(f"(?:[^/]+/)?{MANIFEST}", name)]
    folder = min(folders, key=len, default="")
    return {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}


def _require_sound(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MAX_MEMBERS:
        raise BundleError(f"The bundle is too large: it holds more than {MAX_MEMBERS:,} files.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise BundleError(f"The bundle is too large: it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.")
    if len({member.filename for member in members}) < len(members):
        raise BundleError("The bundle is damaged: it holds two files of one name.")
    for member in members:
        _require_inside(member.filename, is_link=stat.S_ISLNK(member.external_attr >> 16))
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BundleError("The bundle uses an unusual compression method. Zip it again with the default one.")


def _require_inside(name: str, is_link: bool = False) -> None:
    if is_link or re.match(r"[/\\]|[A-Za-z]:", name) or ".." in re.split(r"[/\\]", name):
        raise BundleError(f"The bundle is refused: the path {name[:200]!r} leads outside it.")


def _manifest(files: dict[str, bytes]) -> Manifest:
    if MANIFEST not in files:
        raise BundleError(f"This is not a VQuant bundle: it has no {MANIFEST}.")
    try:
        version = json.loads(files[MANIFEST])["version"]
    except (ValueError, LookupError, TypeError, RecursionError):
        version = None
    if isinstance(version, int) and version > VERSION:
        raise BundleError(
            f"The bundle has format version {version}, and this VQuant reads up to {VERSION}. Upgrade it."
        )
    manifest = _parse(Manifest, MANIFEST, files)
    for name in manifest.files:
        _require_inside(name)
    return manifest


def _evidence(evidence_id: str, files: dict[str, bytes]) -> Evidence:
    evidence = _parse(Evidence, evidence_path(evidence_id), files)
    if evidence.id != evidence_id:
        raise BundleError(f"The bundle is damaged: {evidence_path(evidence_id)} holds other evidence.")
    if code_path(evidence_id) in files and "code" in evidence.arguments:
        code = _text(code_path(evidence_id), files)
        if not evidence.result.calculation or code != evidence.result.calculation.code:
            evidence.arguments["code"] = code
    return evidence


def _require_no_circle(evidence: dict[str, Evidence]) -> None:
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter({name: item.inputs for name, item in evidence.items()}).static_order():
            inputs = evidence[name].inputs if name in evidence else []
            depths[name] = 1 + max((depths[earlier] for earlier in inputs), default=0)
    except CycleError:
        raise BundleError("The bundle is damaged: a calculation in it is its own input.") from None
    if max(depths.values(), default=0) > MAX_DEPTH:
        raise BundleError(f"The bundle is too large: its calculations build on each other more than {MAX_DEPTH} deep.")


def _parse(model: type[Model], name: str, files: dict[str, bytes]) -> Model:
    try:
        return model.model_validate_json(files[name])
    except ValidationError as error:
        fault = error.errors()[0]
        where = f" at {'.'.join(map(str, fault['loc']))[:100]}" if fault["loc"] else ""
        raise BundleError(f"The bundle is damaged: {name} is not valid{where}. {fault['msg']}.") from None


def _text(name: str, files: dict[str, bytes]) -> str:
    try:
        return files[name].decode()
    except UnicodeDecodeError:
        raise BundleError(f"The bundle is damaged: {name} is not UTF-8 text.") from None
