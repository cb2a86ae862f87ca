"""Lists, tables, rules and footnotes as models write them, made into what CommonMark expects."""

from __future__ import annotations

import re

from reports.markdown.limits import MAX_TABLE_CELLS, ReportTooLarge
from reports.markdown.protection import PLACEHOLDER, Pieces

LIST_ITEM = re.compile(r"([-*+•]|\d{1,3}[.)]) +(?=\S)")
_RULE = re.compile(r"([-*_])(?: *\1){2,} *")
_DELIMITER_CELL = re.compile(r":?[-–—]+:?")
_PIPE = re.compile(r"(?<!\\)\|")
_NOTE = re.compile(r"^ {0,3}\[\^([^\[\]\s]+)\]:(.*(?:\n{1,2}(?: {2}|\t).*)*)", re.MULTILINE)


def take_notes(text: str, pieces: Pieces) -> tuple[str, dict[str, str]]:
    """The text without its footnotes' definitions. One that nothing refers to stays, as a paragraph."""
    referred = {piece.text for piece in pieces.items if piece.kind == "note"}
    notes: dict[str, str] = {}

    def take(match: re.Match[str]) -> str:
        body = " ".join(match[2].split())
        if match[1] in referred and match[1] not in notes:
            notes[match[1]] = body
            return ""
        return f"\n{body}\n"

    return _NOTE.sub(take, text), notes


def normalise(text: str, pieces: Pieces) -> str:
    lines = text.split("\n")
    out: list[str] = []
    items: list[tuple[int, int]] = []  # for each open list item: its indent as written, and its content's as output
    number = cell_count = 0
    while number < len(lines):
        line = lines[number].expandtabs(4)
        number += 1
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if not content:
            out.append("")
            continue
        rule = _RULE.fullmatch(content)
        item = None if rule else LIST_ITEM.match(content)
        follows_text = bool(out and out[-1])
        if item and follows_text and not items:
            out.append("")
        table = not item and number < len(lines) and "|" in content and _is_delimiter(lines[number])
        alone = table or content.rstrip() == "---" or _is_block_piece(content, pieces)
        if item or alone or indent or not follows_text or content[0] in "#>":
            while items and indent < items[-1][0] + 2:
                items.pop()
        margin = " " * (items[-1][1] if items else 0)
        if item:
            marker = item[1].replace("•", "-")
            items.append((indent, len(margin) + len(marker) + 1))
            out.append(f"{margin}{marker} {content[item.end() :]}")
        elif table:
            end = number + 1
            while end < len(lines) and "|" in lines[end]:
                end += 1
            rows = _square(content, lines[number], lines[number + 1 : end])
            cell_count += len(rows) * len(rows[0])
            if cell_count > MAX_TABLE_CELLS:
                raise ReportTooLarge(f"The report's tables have more than {MAX_TABLE_CELLS:,} cells.")
            out += ["", *(f"{margin}|{'|'.join(row)}|" for row in rows), ""]
            number = end
        elif alone and not items:
            out += ["", content, ""]
        else:
            out.append(margin + content)
    return "\n".join(out)


def _is_block_piece(content: str, pieces: Pieces) -> bool:
    match = PLACEHOLDER.fullmatch(content.rstrip())
    return bool(match and pieces[match[1]].kind in ("fence", "placement", "display"))


def _cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip().removeprefix("|"))
    return cells if cells[-1] else cells[:-1]


def _is_delimiter(line: str) -> bool:
    cells = _cells(line) if "|" in line else []
    return bool(cells) and all(_DELIMITER_CELL.fullmatch(cell.strip()) for cell in cells)


def _square(header: str, delimiter: str, body: list[str]) -> list[list[str]]:
    """CommonMark drops the cells past the header's last, and the table itself if its delimiter row is miscounted."""
    heads, rows = _cells(header), [_cells(row) for row in body]
    width = max(map(len, [heads, *rows]))
    rules = [re.sub("[–—]", "-", cell.strip()) for cell in _cells(delimiter)]
    heads += [" "] * (width - len(heads))
    rules = (rules + ["-"] * width)[:width]
    return [heads, rules, *rows]
