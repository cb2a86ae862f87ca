"""Why a model cannot be built."""


class ForecastError(ValueError):
    """Its message is for the user. `assumption` names the one to change, if one is at fault."""

    def __init__(self, message: str, assumption: str = "") -> None:
        super().__init__(message)
        self.assumption = assumption
