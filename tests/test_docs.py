"""The manual's links lead somewhere, and its reference names what is public."""

import re
from functools import cache
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from agent.config import Config
from agent.market.config import MarketConfig
from reports.exports.config import ExportConfig
from sandbox import quant
from sandbox.config import SandboxConfig
from tests.support.shared import ROOT
from vquant.settings.accounts import AccountsConfig
from vquant.settings.config import DeploymentConfig

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
SOURCE_FOLDERS = ("agent", "benchmarks", "reports", "sandbox", "scripts", "static", "templates", "tests", "vquant")


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    headings = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each relative link and picture, as its file and its anchor."""
    for token in tokens(page):
        for child in token.children or ():
            address = child.attrs.get("href") or child.attrs.get("src")
            if address and not (parts := urlsplit(address)).scheme:
                yield ((page.parent / parts.path).resolve() if parts.path else page), parts.fragment


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_index_lists_every_page_and_every_picture_is_shown():
    index = DOCS / "README.md"
    assert set(DOCS.glob("*.md")) - {file for file, _ in links(index)} <= {index}
    assert set(DOCS.glob("images/*")) <= {file for page in PAGES for file, _ in links(page)}


def test_the_pages_that_the_source_names_exist():
    files = [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")] + list(ROOT.iterdir())
    missing = [
        (file.name, page)
        for file in files
        if file.is_file() and file.suffix in {"", ".py", ".html", ".js", ".toml", ".yaml"}
        for page in re.findall(r"\bdocs/([\w-]+\.md)", file.read_text(encoding="utf-8", errors="replace"))
        if not (DOCS / page).exists()
    ]
    assert missing == []


def test_the_reference_names_every_setting_and_routine():
    configs = (Config, MarketConfig, ExportConfig, SandboxConfig, AccountsConfig, DeploymentConfig)
    settings = {
        (field.validation_alias or config.model_config["env_prefix"] + name).upper()
        for config in configs
        for name, field in config.model_fields.items()
    }
    named = set(re.findall(r"`(\w+)`", (DOCS / "reference.md").read_text(encoding="utf-8")))
    assert (settings | set(quant.__all__)) - named == set()
