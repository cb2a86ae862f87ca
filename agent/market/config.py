"""Settings for the data providers, from the environment or else the Settings page."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator

from agent.config import Config, SavableConfig

# In their default order. Each is `PROVIDER` in the module of that name.
PROVIDERS = ("fmp", "sec", "yahoo", "fred", "treasury", "french", "sample")


class MarketConfig(SavableConfig):
    home: Path = Config.model_fields["home"].default
    providers: str = ",".join(PROVIDERS)
    data_mirror: str | None = None
    contact: str | None = None
    fmp_api_key: SecretStr | None = Field(None, validation_alias="FMP_API_KEY")
    fmp_checks_per_day: int = Field(100, ge=1)
    check_seconds: int = Field(300, ge=1, le=86_400)
    fred_api_key: SecretStr | None = Field(None, validation_alias="FRED_API_KEY")
    redis_url: str | None = Field(None, validation_alias="REDIS_URL", repr=False)

    @field_validator("providers")
    @classmethod
    def _known_providers(cls, text: str) -> str:
        names = dict.fromkeys(text.lower().replace(",", " ").split())
        unknown = [name for name in names if name not in PROVIDERS]
        if unknown or not names:
            named = ", ".join(unknown) or "no provider"
            raise ValueError(f"it names {named}, but the providers are {', '.join(PROVIDERS)}")
        return ",".join(names)

    @field_validator("data_mirror")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url and (urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname):
            raise ValueError("it must be an address that begins with http:// or https://")
        return url
