from __future__ import annotations

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from sandbox.chart import Chart

register = template.Library()


@register.simple_tag
def show_chart(chart: Chart) -> SafeString:
    """An interactive chart, on any page or in any fragment that is swapped into one."""
    return format_html(
        '<vquant-chart data-chart="{}"><noscript>{}: this chart needs JavaScript.</noscript></vquant-chart>',
        chart.model_dump_json(),
        chart.title,
    )
