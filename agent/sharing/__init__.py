"""Between sessions and share links: publishing a run's report, and continuing from someone's."""

from agent.sharing.continuing import continue_from
from agent.sharing.publishing import publish

__all__ = ["continue_from", "publish"]
