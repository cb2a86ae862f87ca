"""Settings for the model, the loop and the data folder, from the environment or else the Settings page."""

from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, SecretStr, model_validator
from pydantic_settings import SettingsConfigDict

from agent import saved_settings
from sandbox.config import EnvironmentConfig


class SavableConfig(EnvironmentConfig):
    model_config = SettingsConfigDict(hide_input_in_errors=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _with_saved_settings(cls, given: dict[str, Any]) -> dict[str, Any]:
        saved = {}
        for name, field in cls.model_fields.items():
            alias = str(field.validation_alias or "")
            if value := saved_settings.in_force(alias or f"VQUANT_{name.upper()}"):
                saved[alias or name] = value
        return saved | given


class Config(SavableConfig):
    home: Path = platformdirs.user_data_path("vquant", appauthor=False)
    api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    auth_token: SecretStr | None = Field(None, validation_alias="ANTHROPIC_AUTH_TOKEN")
    workspace_id: str = Field("", validation_alias="ANTHROPIC_WORKSPACE_ID")
    base_url: str | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    model: str = "claude-opus-5-6"
    slides_model: str = "claude-opus-5-6"
    review: bool = True
    review_model: str = ""
    model_timeout: float | None = Field(None, gt=0)
    effort: Literal["low", "medium", "high", "xhigh", "max"] = "medium"
    run_budget_usd: Decimal = Field(Decimal(5), ge=0)
    profile: Literal["auto", "full", "compact"] = "auto"
    context_tokens: int | None = Field(None, ge=1_000)
    max_rounds: int = Field(25, ge=1, le=200)
    runs_per_worker: int = Field(100, ge=1)
    runs_per_user: int = Field(4, ge=1)
    adopt_after: float = Field(20, ge=2)
    tick_seconds: int = Field(60, ge=1, le=60)
    shutdown_seconds: int = Field(25, ge=0)
    tool_concurrency: int = Field(16, ge=1)
    web_search: bool = True
    firm: str = ""

    @property
    def has_model(self) -> bool:
        return bool(self.api_key or self.auth_token or self.base_url)
