"""A tool for each endpoint that is declared in `agent/market/fmp/endpoints`. Most need an FMP key."""

from __future__ import annotations

from functools import partial
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from agent.evidence.result import Result
from agent.market.errors import Unsupported
from agent.market.fmp.declarations import Endpoint, endpoints
from agent.market.fmp.parameters import PARAMETERS
from agent.market.ranking import best_passages
from agent.saved_settings import WHERE
from agent.tools.context import ToolContext
from agent.tools.registry import Tool, register, served

PASSAGES_FOR_A_QUERY = 6
DOCUMENTS = ("speeches", "report_tables", "spread_data")
DIGEST_OF_A_DOCUMENT = 10_000


def _run(endpoint: Endpoint, context: ToolContext, /, **arguments: Any) -> Result:
    if endpoint.capability:
        return context.market.ask(endpoint.capability, **arguments)
    if not context.market.answers("fmp_endpoint"):
        raise Unsupported(f"{endpoint.name} needs FMP: keep fmp in VQUANT_PROVIDERS, and set FMP_API_KEY. {WHERE}")
    result = context.market.ask("fmp_endpoint", endpoint=endpoint, arguments=arguments)
    if (query := arguments.get("query")) and (count := len(result.passages)):
        result.passages = best_passages(result.passages, query, PASSAGES_FOR_A_QUERY)
        result.notes.append(f"The {len(result.passages)} of {count} passages that best match the query.")
    return result


def _arguments(endpoint: Endpoint) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for name, required in endpoint.arguments.items():
        parameter = PARAMETERS[name]
        default = endpoint.limit if name == "limit" else parameter.default
        kind = parameter.kind if required or default is not None else parameter.kind | None
        fields[name] = (kind, Field(... if required else default, description=parameter.about or None))
    config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    return create_model(endpoint.name, __config__=config, **fields)


for declared in endpoints().values():
    register(
        Tool(
            declared.name,
            declared.category,
            declared.about,
            _arguments(declared),
            partial(_run, declared),
            keywords=declared.keywords,
            honours_as_of=declared.honours_as_of or bool(declared.capability),
            available=served(declared.capability or "fmp_endpoint"),
            digest_limit=DIGEST_OF_A_DOCUMENT if declared.prepare in DOCUMENTS else Tool.digest_limit,
        )
    )
