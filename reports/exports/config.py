"""Settings for exports, read from the environment, and the place of their templates."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

ROOT = Path(__file__).resolve().parents[2]
# A wheel carries templates/ and static/ inside the vquant package; a checkout has them at its root.
ASSETS = ROOT / "vquant" if (ROOT / "vquant" / "templates").is_dir() else ROOT
TEMPLATES = ASSETS / "templates" / "reports" / "exports"
STYLESHEET = ASSETS / "static" / "css" / "print.css"
# For machines with no mathematics font of their own, on which Chromium would leave out a square root's sign.
MATH_FONT = Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSerif.ttf")))

Paper = Literal["letter", "a4"]


class ExportConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VQUANT_", env_ignore_empty=True)

    home: Path = platformdirs.user_data_path("vquant", appauthor=False)
    chromium: str | None = None
    export_timeout: float = Field(120, gt=0)
    export_cache_mb: float = Field(500, ge=0)
    paper: Paper = "letter"
