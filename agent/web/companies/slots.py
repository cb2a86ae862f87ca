"""A panel's place on a page, which shows that it is loading until its job has ended."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from agent.evidence.result import ToolError
from agent.market.errors import NotFound
from agent.web.companies.content import reason
from agent.web.companies.jobs import Job
from agent.web.companies.rendering import Rendered, Shown


@dataclass(frozen=True)
class Slot:
    """With neither `rendered` nor `failure`, it is still loading."""

    panel: Shown
    symbol: str
    url: str
    rendered: Rendered | None = None
    failure: str = ""
    not_found: bool = False

    def filled(
        self, start: Callable[[], Job[Rendered]], deadline: float, patience: float = 0, until_age: float = 0
    ) -> Slot:
        """Starts the panel's job if need be, and waits for `patience` seconds or until the job is `until_age` old."""
        try:
            job = start()
            if job.wait(max(patience, until_age - job.age)):
                return replace(self, rendered=job.outcome.result())
        except ToolError as failure:
            return replace(self, failure=reason(failure), not_found=isinstance(failure, NotFound))
        late = f"The data provider has not answered within {deadline:g} seconds."
        return replace(self, failure=late) if job.age > deadline else self
