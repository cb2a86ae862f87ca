"""PDF and text files as passages."""

from __future__ import annotations

import io
import textwrap

from agent.evidence.result import Passage, Result, Source, ToolError
from agent.market.files.limits import MAX_PAGES, Deadline
from agent.market.ranking import best_passages
from sandbox.vocabulary.notes import Note

PASSAGE_LENGTH = 1_400
PASSAGES_FOR_A_QUERY = 6


def pdf_pages(name: str, data: bytes, first: int = MAX_PAGES) -> tuple[list[str], int]:
    """The text of the `first` pages, and the number of pages."""
    import pypdf

    deadline = Deadline(name)
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PAGES:
            raise ToolError(f"{name} is past the limit of {MAX_PAGES:,} pages. Attach a part of it.")
        pages = [page.extract_text(visitor_operand_before=lambda *_: deadline.check()) for page in reader.pages[:first]]
    except ToolError:
        raise
    except pypdf.errors.FileNotDecryptedError:
        raise ToolError(f"{name} is locked with a password. Attach an unlocked copy.") from None
    except Exception:  # pypdf raises built-in errors too on a damaged file
        raise ToolError(f"{name} is damaged or is not a PDF. Save it again.") from None
    # pypdf passes over errors inside a drawing, the deadline's too, and leaves its text out.
    deadline.check()
    if len(pages) == len(reader.pages) and not "".join(pages).strip():
        raise ToolError(f"{name} holds no text; it may be a scan. Attach its pages as images, or run OCR on it.")
    return pages, len(reader.pages)


def document(name: str, pages: list[str], query: str | None, *, paged: bool) -> Result:
    passages = [
        Passage(text=chunk, title=f"{name}, page {number}" if paged else f"{name}, part {part}")
        for number, page in enumerate(pages, 1)
        for part, chunk in enumerate(_chunks(page), 1)
    ]
    values = {"kind": "text", "words": sum(len(page.split()) for page in pages), "passages": len(passages)}
    if query:
        passages = best_passages(passages, query, PASSAGES_FOR_A_QUERY)
    notes = []
    if query and not passages:
        notes.append(Note("No passage has the words of the query. Try other words.", "advice"))
    elif not query and len(passages) > 2:
        notes.append(Note("Name `query` to get the passages on one subject.", "advice"))
    return Result(
        title=f"Text of {name}",
        values=values | ({"pages": len(pages)} if paged else {}),
        units={"words": "count", "passages": "count", "pages": "count"},
        passages=passages,
        source=Source(provider="file"),
        notes=notes,
    )


def _chunks(page: str) -> list[str]:
    chunks = [""]
    for line in page.encode(errors="replace").decode().replace("\0", "").splitlines():
        for piece in textwrap.wrap(line, PASSAGE_LENGTH) if len(line) > PASSAGE_LENGTH else [line]:
            if len(chunks[-1]) + len(piece) > PASSAGE_LENGTH:
                chunks.append("")
            chunks[-1] += piece + "\n"
    return [chunk.strip() for chunk in chunks if chunk.strip()]
