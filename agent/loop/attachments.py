"""Files and images that come with a question."""

from __future__ import annotations

import io
import uuid
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.functional import cached_property
from PIL import Image, ImageOps

from agent.database.threads import db_blocking
from agent.evidence.result import ToolError
from agent.market import files
from agent.market.files.names import LONGEST_NAME, distinct_name
from agent.models import Attachment, Run
from agent.models.fields import storable

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
LARGEST_IMAGE_BYTES = 10_000_000
LONGEST_IMAGE_SIDE = 8_000
# The API takes no larger once a conversation holds many images, and reads no more detail from one.
SENT_IMAGE_SIDE = 2_000


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes
    summary: str
    image_type: str = ""

    @classmethod
    def checked(cls, name: str, data: bytes) -> Upload:
        """Raises ToolError, naming the file and the cause, for one that cannot be used."""
        name = storable(name)[-LONGEST_NAME:]
        if PurePosixPath(name).suffix.lower() in IMAGE_SUFFIXES:
            return _image(name, data)
        return cls(name, data, storable(files.describe(name, data)))

    def save(self, run: Run) -> None:
        path = default_storage.save(f"{run.session.folder}/upload-{uuid.uuid4().hex}", ContentFile(self.data))
        run.attachments.create(name=self.name, path=path, image_type=self.image_type, summary=self.summary)


def named_apart(uploads: Iterable[Upload], earlier: Mapping[str, bytes]) -> Iterator[Upload]:
    """The uploads, each under a name that no other file of the session has. Images are not looked up by name."""
    added: dict[str, bytes] = {}
    attached: Mapping[str, bytes] = ChainMap(added, earlier)  # type: ignore[arg-type]
    for upload in uploads:
        if upload.image_type:
            yield upload
        elif (name := distinct_name(upload.name, upload.data, attached)) not in added:
            added[name] = upload.data
            note = (
                f"Renamed, as another file is called {upload.name}. "
                if name.casefold() != upload.name.casefold()
                else ""
            )
            yield replace(upload, name=name, summary=note + upload.summary)


def _image(name: str, data: bytes) -> Upload:
    if len(data) > LARGEST_IMAGE_BYTES:
        raise ToolError(f"The image {name} is too large: the limit is {LARGEST_IMAGE_BYTES // 1_000_000} MB.")
    too_large = ToolError(f"The image {name} is too large: the limit is {LONGEST_IMAGE_SIDE:,} pixels a side.")
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as opened:
            if max(opened.size) > LONGEST_IMAGE_SIDE:
                raise too_large
            kind = "PNG" if opened.format in ("PNG", "GIF") or opened.has_transparency_data else "JPEG"
            # A JPEG can be decoded at a fraction of its size, which spares the memory of a whole photograph.
            wide, high = (max(side * SENT_IMAGE_SIDE // max(opened.size), 1) for side in opened.size)
            opened.draft(None, (wide, high))
            image = ImageOps.exif_transpose(opened).convert("RGBA" if kind == "PNG" else "RGB")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise ToolError(f"The image {name} is broken, or is not a PNG, JPEG, GIF or WebP image.") from None
    image.thumbnail((SENT_IMAGE_SIDE, SENT_IMAGE_SIDE))
    encoded = io.BytesIO()
    image.save(encoded, kind, quality=90)
    if encoded.tell() > LARGEST_IMAGE_BYTES // 2:
        kind, encoded = "JPEG", io.BytesIO()
        image.convert("RGB").save(encoded, kind, quality=90)
    return Upload(name, encoded.getvalue(), f"Image, {image.width} × {image.height}", Image.MIME[kind])


class SessionFiles(Mapping[str, bytes]):
    """A session's attached files by name, read when a tool asks."""

    def __init__(self, session_id: UUID) -> None:
        self.session_id = session_id

    @cached_property
    def _paths(self) -> dict[str, str]:
        # An old session can hold two files of one name. Its model was working with the later one, which wins here.
        attached = Attachment.objects.filter(run__session_id=self.session_id, image_type="")
        return db_blocking(lambda: dict(attached.values_list("name", "path")))

    def __getitem__(self, name: str) -> bytes:
        with default_storage.open(self._paths[name]) as file:
            return file.read()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
