"""Between sessions and share links: publishing a run's report, and continuing from someone's."""

from agent.publishing.continuing import continue_from
from agent.publishing.sharing import publish

__all__ = ["continue_from", "publish"]
