"""What a deck says, before it is laid out. Outlines are stored, so the format has a version."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, model_validator

from reports.blocks import Block, Spans, link, spans_of
from reports.document import Claim, Dataset
from reports.upgrading import blocks_from_html, spans_from_html


class Slide(BaseModel):
    """One idea. What does not fit runs on to further slides."""

    title: Spans
    body: list[Block] = []


class Outline(BaseModel):
    """`lead` is a line for the title slide. `claims` are those that the slides refer to, `datasets` describe their
    sources, and `footnotes` are under their numbers."""

    version: Literal[2] = 2
    lead: Spans = []
    slides: list[Slide]
    claims: list[Claim] = []
    datasets: list[Dataset] = []
    footnotes: dict[str, Spans] = {}

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: Any) -> Any:
        if not isinstance(stored, dict) or stored.get("version") != 1:
            return stored
        return stored | {
            "version": 2,
            "lead": spans_from_html(stored["lead"]),
            "slides": [
                Slide(title=spans_from_html(slide["title"]), body=blocks_from_html(slide["html"]))
                for slide in stored["slides"]
            ],
            "footnotes": {key.removeprefix("#fn"): spans_from_html(note) for key, note in stored["footnotes"].items()},
        }

    def model_post_init(self, context: Any) -> None:
        link(self.spans, self.claims)

    @property
    def spans(self) -> Spans:
        on_slides = [span for slide in self.slides for span in (*slide.title, *spans_of(*slide.body))]
        return [*self.lead, *on_slides, *(span for note in self.footnotes.values() for span in note)]
