"""Tables marked up as filers mark them up, with a cell of its own for each $, % and closing bracket."""

import re

from agent.checking.reading import read
from agent.market.routing import Market
from agent.tools.toolbox import new_context


def table(*rows):
    """A row is `label | cell | cell`. `Heading*2` spans two columns, and `>` before a label indents it."""
    return "<table>" + "".join(f"<tr>{_cells(row)}</tr>" for row in rows) + "</table>"


def _cells(row):
    label, *cells = (cell.strip() for cell in row.split("|"))
    indent = 9 * (len(label) - len(label.lstrip(">")))
    return f'<td style="padding-left:{indent}pt">{label.lstrip(">")}</td>' + "".join(map(_cell, cells))


def _cell(text):
    figure = re.fullmatch(r"(\$?)(\(?[\d,.]+|—)(\)?%?)", text)
    if figure and not re.fullmatch(r"20\d\d", text):
        return "".join(f"<td>{part}</td>" for part in (*figure.groups(), ""))
    heading, _, span = text.partition("*")
    return f'<td colspan="{4 * int(span or 1) - 1}">{heading}</td><td></td>'


def page(*parts):
    body = "".join(part if part.startswith("<") else f"<p>{part}</p>" for part in parts)
    return f"<html><body>{body}</body></html>".encode()


class Session:
    """Tools' results as E1, E2, …, and reports checked against them."""

    def __init__(self, as_of=None, **attachments):
        self.context = new_context(Market(as_of), attachments={f"{k}.html": v for k, v in attachments.items()})

    def call(self, tool, **arguments):
        return self.context.run(tool, arguments)

    def shown(self, tool, **arguments):
        return self.context.tools[tool].digest(self.call(tool, **arguments))

    def report(self, markdown):
        return read(markdown, self.context.store.get)

    def statuses(self, markdown):
        return [claim.status for claim in self.report(markdown).claims]
