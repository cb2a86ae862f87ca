"""A bundle's Jupyter notebook. It needs pandas and what the report's own code uses, and no VQuant."""

from __future__ import annotations

import ast
import json
from graphlib import TopologicalSorter
from importlib import resources
from typing import Any

from agent.evidence.result import Evidence
from agent.tools.toolbox import all_tools
from reports.markdown.tables import markdown_text
from sandbox import packages
from sandbox.vocabulary.python_syntax import parse_module

_INTRODUCTION = """\
This notebook runs on the frozen data in `evidence/`. Unzip the bundle, and run it from that folder.

**Jupyter has no sandbox.** The code below was written by a model, so read it before you run it. \
`vquant replay BUNDLE` runs the same code in the sandbox, and VQuant's built-in routines too, whose recorded results \
are shown here."""


def notebook(title: str, question: str, used: list[Evidence]) -> str:
    heading = "\n\n".join(filter(None, [f"# {markdown_text(title)}", markdown_text(question), _INTRODUCTION]))
    cells = [
        ("markdown", heading),
        ("code", resources.files(__package__).joinpath("notebook_setup.py").read_text("utf-8")),
    ]
    by_id = {evidence.id: evidence for evidence in used}
    for evidence_id in TopologicalSorter({evidence.id: evidence.inputs for evidence in used}).static_order():
        if evidence := by_id.get(evidence_id):
            cells += _cells(evidence, by_id)
    cells.append(("markdown", "## The report's numbers"))
    cells.append(("code", 'pd.DataFrame(json.loads(Path("manifest.json").read_bytes())["claims"])'))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    listed = [_cell(number, kind, source) for number, (kind, source) in enumerate(cells)]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": listed}, indent=1
    )


def _cell(number: int, kind: str, source: str) -> dict[str, Any]:
    cell: dict[str, Any] = {"id": f"cell-{number}", "cell_type": kind, "metadata": {}, "source": source.strip()}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _cells(evidence: Evidence, by_id: dict[str, Evidence]) -> list[tuple[str, str]]:
    result, calculation = evidence.result, evidence.result.calculation
    settings = ", ".join(f"{name}={value!r}" for name, value in evidence.arguments.items() if name != "code")
    described = (
        f"{evidence.tool}({settings[:500]}), from {result.source.provider}. {calculation.method if calculation else ''}"
    )
    cells = [("markdown", f"## {evidence.id} {markdown_text(result.title)}\n\n{markdown_text(described)}")]
    if not calculation or calculation.code is None:
        return [*cells, ("code", f'_evidence("{evidence.id}")')]
    tree = parse_module(calculation.code)
    tools = {by_id[name].tool for name in evidence.inputs if name in by_id}
    ending = f'\n\n\ncompare("{evidence.id}", main())' if _leaves_main_uncalled(tree) else ""
    setup = [*_imports(tree), f'prepare("{evidence.id}", {_parameters(tools)!r})']
    return [*cells, ("code", "\n".join(setup)), ("code", calculation.code.rstrip() + ending)]


def _parameters(tools: set[str]) -> dict[str, dict[str, Any]]:
    """Each tool's parameters in order, with their defaults."""
    declared = [all_tools()[name] for name in sorted(tools) if name in all_tools()]
    return {
        tool.name: {name: schema.get("default") for name, schema in tool.input_schema["properties"].items()}
        for tool in declared
    }


def _imports(tree: ast.Module) -> list[str]:
    """The imports of the names that the sandbox has ready."""
    ready = {
        name: target for names in (*packages.PACKAGES.values(), packages.HELPERS) for name, target in names.items()
    }
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    used = {node.id for node in names} - {node.id for node in names if isinstance(node.ctx, ast.Store)}
    imported = [
        getattr(node, "module", None) or node.names[0].name
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    lines = []
    for name in sorted(used & ready.keys()):
        module, _, attribute = ready[name].partition(":")
        lines.append(f"from {module} import {attribute} as {name}" if attribute else f"import {module} as {name}")
    if "quant" in imported:
        lines += ["import sandbox.quant", 'sys.modules["quant"] = sandbox.quant']
    return lines


def _leaves_main_uncalled(tree: ast.Module) -> bool:
    defined = any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in tree.body)
    return defined and not any(isinstance(node, ast.Name) and node.id == "main" for node in ast.walk(tree))
