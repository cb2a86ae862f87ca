"""The sandbox's settings, read from the environment."""

import os
import threading
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

LONGEST_TIMEOUT = 1800


class EnvironmentConfig(BaseSettings):
    """Settings that are cheap to build at each use, since the environment is searched only when it has changed."""

    model_config = SettingsConfigDict(env_prefix="VQUANT_", env_ignore_empty=True)

    def __init__(self, **given: Any) -> None:
        BaseModel.__init__(self, **_variables_of(type(self), tuple(os.environ.items())) | given)


@lru_cache(maxsize=16)
def _variables_of(config: type[BaseSettings], environment: tuple[tuple[str, str], ...]) -> dict[str, Any]:
    """`environment` is only the cache's key."""
    return EnvSettingsSource(config)()


class SandboxConfig(EnvironmentConfig):
    sandbox: Literal["auto", "process", "off"] = "auto"
    sandbox_timeout: float = Field(90, gt=0, le=LONGEST_TIMEOUT)
    sandbox_slots: int = Field(max(2, min(8, os.cpu_count() or 1)), ge=1)
    sandbox_memory_mb: int = Field(2048, ge=512)
    idle_seconds: float = Field(300, gt=0, le=threading.TIMEOUT_MAX)
