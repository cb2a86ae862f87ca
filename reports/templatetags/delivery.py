from __future__ import annotations

from urllib.parse import urljoin, urlsplit

from django import template
from django.conf import settings

from reports.exports import FORMATS, Format

register = template.Library()


@register.simple_tag
def export_formats() -> list[Format]:
    return list(FORMATS.values())


@register.simple_tag(takes_context=True)
def public_address(context: template.Context, path: str) -> str:
    """The owner may reach the site by a name that a reader cannot."""
    return urljoin(settings.PUBLIC_URL or context["request"].build_absolute_uri("/"), path)


@register.filter
def is_local(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
