"""A table is declared once, and is shown a page at a time or sent whole as CSV."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.text import slugify

from agent.ledger.sums import Amount
from agent.web.dashboard.downloads import csv_chunks, download
from agent.web.tags import dollars

PAGE_ROWS = 50


def shown(value: Any) -> str:
    match value:
        case None:
            return "–"
        case Amount(known=None):
            return "unknown"
        case Amount():
            return dollars(value.known) + ("" if value.complete else " + unknown")
        case Decimal():
            return dollars(value)
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.1%}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case date():
            return value.isoformat()
        case UUID():
            return value.hex[:8]
    return str(value)


@dataclass(frozen=True)
class Column:
    """`name` heads the CSV. `value` is a function of the row or an attribute's path, by default the name.

    A column with no `title` is in the CSV alone.
    """

    name: str
    title: str = ""
    value: Callable[[Any], Any] | str = ""
    link: Callable[[Any], str] | None = None
    show: Callable[[Any], str] = shown
    text: bool = False

    def reader(self) -> Callable[[Any], Any]:
        return self.value if callable(self.value) else attrgetter(self.value or self.name)


@dataclass(frozen=True)
class Action:
    """A button that posts. With a `warning`, it asks first."""

    label: str
    url: str
    warning: str = ""


@dataclass(frozen=True)
class AdminTable:
    """`prepare` turns each of `rows` into what the columns read."""

    title: str
    columns: Sequence[Column]
    rows: Any
    prepare: Callable[[Any], Any] = lambda row: row
    action: Callable[[Any], Action | None] | None = None

    def view(self, rows: Iterable[Any]) -> dict[str, Any]:
        columns = [column for column in self.columns if column.title]
        lines = [
            {
                "cells": [(c.show(c.reader()(row)), c.link(row) if c.link else "", c.text) for c in columns],
                "action": self.action(row) if self.action else None,
            }
            for row in map(self.prepare, rows)
        ]
        acts = any(line["action"] for line in lines)
        return {"title": self.title, "id": slugify(self.title), "columns": columns, "lines": lines, "acts": acts}

    def top(self, count: int, more: str, *names: str) -> dict[str, Any]:
        """The first rows of the named columns, with the address of the whole table."""
        columns = [column for column in self.columns if column.name in names]
        return AdminTable(self.title, columns, (), self.prepare, self.action).view(self.rows[:count]) | {"more": more}

    def csv(self) -> Any:
        readers = [column.reader() for column in self.columns]
        rows = self.rows.iterator() if isinstance(self.rows, QuerySet) else self.rows
        values = ([read(row) for read in readers] for row in map(self.prepare, rows))
        return csv_chunks([column.name for column in self.columns], values)

    def respond(
        self, request: HttpRequest, template: str = "agent/dashboard/listing.html", **context: Any
    ) -> HttpResponseBase:
        if wants_csv(request):
            period = f"-{chosen.start}-to-{chosen.end}" if (chosen := context.get("selection")) else ""
            return download(request, self.csv(), f"{slugify(self.title)}{period}.csv", "text/csv; charset=utf-8")
        page = Paginator(self.rows, PAGE_ROWS).get_page(request.GET.get("page"))
        return render(request, template, {"table": self.view(page), "page": page, **context})


def wants_csv(request: HttpRequest) -> bool:
    return request.GET.get("format") == "csv"
