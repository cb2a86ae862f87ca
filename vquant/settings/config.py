"""The settings that say where and how an installation is deployed."""

import importlib.util
import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

SHORTEST_SECRET_KEY = 50


class DeploymentConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VQUANT_", env_ignore_empty=True, hide_input_in_errors=True)

    url: str = ""
    allowed_hosts: str = ""
    proxies: int | None = Field(None, ge=0)
    secret_key: str = Field("", repr=False)
    database_url: str = Field("", validation_alias="DATABASE_URL", repr=False)
    database_connections: int = Field(20, ge=8)
    redis_url: str = Field("", validation_alias="REDIS_URL", repr=False)
    storage: str = ""
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _any_case(cls, word: str) -> str:
        return word.lower()

    @field_validator("url")
    @classmethod
    def _origin(cls, url: str) -> str:
        """As a browser writes it in the Origin header."""
        url = url.strip().lower().rstrip("/")
        if url and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?", url):
            raise ValueError("it must be an address with no path, such as https://research.example.com")
        return url.removesuffix(":443" if url.startswith("https") else ":80")

    @field_validator("secret_key")
    @classmethod
    def _long_enough(cls, key: str, known: ValidationInfo) -> str:
        if key and len(key) < SHORTEST_SECRET_KEY and known.data.get("url", "").startswith("https"):
            raise ValueError(f"it must have at least {SHORTEST_SECRET_KEY} characters, or be left unset")
        return key

    @field_validator("database_url")
    @classmethod
    def _postgresql(cls, url: str) -> str:
        if not url:
            return url
        parts = urlsplit(url)
        if parts.scheme not in ("postgres", "postgresql", "postgresql+psycopg") or not parts.path.strip("/"):
            raise ValueError("it must look like postgresql://USER:PASSWORD@HOST/DATABASE. Leave it unset for SQLite")
        _require_team_extra("psycopg", "psycopg_pool")
        return f"postgresql:{url.partition(':')[2]}"

    @field_validator("redis_url")
    @classmethod
    def _redis(cls, url: str) -> str:
        if url:
            if urlsplit(url).scheme not in ("redis", "rediss", "unix"):
                raise ValueError("it must look like redis://HOST:6379/0")
            _require_team_extra("redis", "channels_redis")
        return url

    @field_validator("storage")
    @classmethod
    def _folder_or_bucket(cls, place: str) -> str:
        if "://" in place:
            if not re.match(r"s3://[^/]", place):
                raise ValueError("it must be a folder, or look like s3://BUCKET/PREFIX")
            _require_team_extra("storages", "boto3")
        return place


def _require_team_extra(*modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise ValueError(
            "it needs the `team` extra, which is not installed. In a checkout, run "
            "`.venv/bin/python -m pip install --require-hashes -r requirements/team.txt`"
        )
