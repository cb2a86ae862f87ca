"""Settings for the data providers, read from the environment."""

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class MarketConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VQUANT_", env_ignore_empty=True)

    providers: str = "fmp,sec,yahoo,fred,treasury,sample"
    data_mirror: str | None = None
    contact: str | None = None
    fmp_api_key: SecretStr | None = Field(None, validation_alias="FMP_API_KEY")
    fred_api_key: SecretStr | None = Field(None, validation_alias="FRED_API_KEY")
    redis_url: str | None = Field(None, validation_alias="REDIS_URL")
