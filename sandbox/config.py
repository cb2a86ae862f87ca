"""The sandbox's settings, read from the environment."""

import os
import threading
from typing import Literal

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

LONGEST_TIMEOUT = 1800


class SandboxConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VQUANT_", env_ignore_empty=True)

    sandbox: Literal["auto", "process", "off"] = "auto"
    sandbox_timeout: float = Field(90, gt=0, le=LONGEST_TIMEOUT)
    sandbox_slots: int = Field(max(2, min(8, os.cpu_count() or 1)), ge=1)
    sandbox_memory_mb: int = Field(2048, ge=512)
    idle_seconds: float = Field(300, gt=0, le=threading.TIMEOUT_MAX)
