"""What a deck says, before it is laid out. Outlines are stored, so the format has a version."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from reports.document import Claim, Dataset


class Slide(BaseModel):
    """One idea. Both fields are sanitised HTML, as in a Report. What does not fit runs on to further slides."""

    title: str
    html: str


class Outline(BaseModel):
    """`lead` is a line for the title slide. `claims` are those that the slides refer to, `datasets` describe their
    sources, and `footnotes` maps the link of each footnote to its HTML."""

    version: Literal[1] = 1
    lead: str = ""
    slides: list[Slide]
    claims: list[Claim] = []
    datasets: list[Dataset] = []
    footnotes: dict[str, str] = {}
