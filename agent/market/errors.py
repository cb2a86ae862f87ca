"""The ways in which a provider fails. Each decides who is asked next."""

from agent.evidence.result import ToolError


class NotFound(ToolError):
    """The provider answered, and has no such thing. Other live providers are asked; sample data never is."""


class Unavailable(ToolError):
    """The provider could not be reached, or refused. The next provider is asked, and the change is labelled."""


class Unsupported(ToolError):
    """This provider does not do this kind of request, or not as of a past date. The next is asked, with no label."""
