from agent.evidence.result import ToolError


class NeedsNaming(ToolError):
    """The file can be read, once a column or the date order is named."""
