"""`run_python`: the model's code in the sandbox, with the data tools and earlier evidence within its reach."""

from __future__ import annotations

import logging
import re
from typing import Annotated, Any

import pydantic_core
from pydantic import Field

from agent.analysis.histories import history_in
from agent.checking.constants import assumed_fields
from agent.evidence.result import Artifact, Calculation, Evidence, Result, Source, ToolError, Trials
from agent.tools.catalogue.quant.backtest_notes import biases
from agent.tools.context import ToolContext
from agent.tools.registry import tool
from sandbox import host
from sandbox.citable import make_citable
from sandbox.config import LONGEST_TIMEOUT
from sandbox.limits import Refused
from sandbox.vocabulary.notes import Note, distinct

OUTPUT_SHOWN_ON_FAILURE = 4_000
INPUTS_LISTED = 40
MAY_BACKTEST = re.compile("backtest|sweep")

logger = logging.getLogger(__name__)


@tool(
    "Python",
    kind="calculation",
    core=True,
    keywords="python code script compute calculate custom analysis pandas regression plot excel word",
    available=lambda market: host.isolation().on,
    timeout=2 * LONGEST_TIMEOUT,  # The sandbox holds the real limit, which leaves out time spent in its queue.
    digest_limit=15_000,
)
def run_python(
    tools: ToolContext,
    code: Annotated[str, Field(min_length=1, description="A script. Define main() and return the results")],
    context: Annotated[dict[str, Any] | None, Field(description="Variables to define before the code runs")] = None,
    seed: Annotated[int | None, Field(ge=0, lt=2**32, description="Repeats an earlier job's random numbers")] = None,
) -> Result:
    """Run Python in a sandbox with no network and no memory of earlier jobs. market.NAME(...) calls any data tool and
    evidence("E3") loads an earlier result, both as DataFrames. What main() returns becomes citable values or rows.
    Printed output, Matplotlib figures and files written to the working folder come back too."""
    earlier = tools.earlier_trials() if MAY_BACKTEST.search(code) else None
    reply = run_code(tools, code, context, seed, earlier)
    fetched = _describe_inputs(tools)
    if reply.error is not None:
        raise ToolError("\n\n".join([reply.error, *_output_so_far(reply.output), *fetched]))
    try:
        citable = make_citable(reply.result)
    except Refused as refusal:
        raise ToolError(str(refusal)) from None
    caveats = tools.caveats_on(f"{code} {context}", {name for row in (citable.values, *citable.rows) for name in row})
    result = Result(
        title="Python",
        values=citable.values,
        rows=citable.rows,
        units=citable.units,
        source=Source(provider="python"),
        notes=[*(Note(note, "advice") for note in [*fetched, *citable.notes]), *caveats],
        output=reply.output,
        figures=[Artifact(**vars(figure)) for figure in reply.figures],
        files=[Artifact(**vars(file)) for file in reply.files],
    )
    assumed = assumed_fields(code, context or {}, reply.result)
    result.calculation = Calculation(code=code, seed=reply.seed, assumed=assumed)
    if reply.trials:
        result.calculation.trials, result.calculation.earlier_trials = reply.trials, earlier or {}
        own = (Note(text, "caveat") for text in reply.backtest_notes)
        result.notes = distinct([*_biases_of_prices(tools), *own, *result.notes])
    return result


def _biases_of_prices(tools: ToolContext) -> list[str]:
    """Which of the prices that a job read were held is not known, so all of them count."""
    read = [evidence.result for evidence in filter(None, map(tools.store.get, tools.inputs))]
    priced = [result for result in read if result.rows and result.rows[-1].get("close") is not None]
    histories = {name: history_in(each, name) for each in priced if (name := each.values.get("symbol"))}
    is_a_list = len(histories) > 1 or any(len(result.values.get("series") or ()) > 1 for result in read)
    return biases(list(histories.values()), is_a_list)


def run_code(
    tools: ToolContext,
    code: str,
    context: dict[str, Any] | None = None,
    seed: int | None = None,
    trials: Trials | None = None,
) -> host.Reply:
    def serve(name: str, positional: list[Any], named: dict[str, Any]) -> bytes:
        try:
            return _for_the_job(_look_up(tools, name, positional, named))
        except ToolError as error:
            raise Refused(str(error)) from None
        except Exception:  # Its text could hold an address with a key in it.
            logger.exception("A job's call to %.80s failed.", name)
            raise Refused(f"{name} failed unexpectedly.") from None

    return host.run(code, context, seed=seed, serve=serve, cancelled=tools.cancelled, owner=tools.owner, trials=trials)


def _look_up(tools: ToolContext, name: str, positional: list[Any], named: dict[str, Any]) -> Evidence:
    if name == "evidence" and len(positional) == 1:
        return tools.evidence(str(positional[0]))
    declared = tools.find(name.removeprefix("market.")[:100])
    if declared.kind != "data":
        raise ToolError(f"{declared.name} is not a data tool. Call it as a tool, then load its result with evidence().")
    parameters = list(declared.arguments.model_fields)
    if len(positional) > len(parameters):
        raise ToolError(f"Too many arguments for {declared.name}. It takes: {', '.join(parameters) or 'none'}.")
    in_order = dict(zip(parameters, positional, strict=False))
    if twice := in_order.keys() & named.keys():
        raise ToolError(f"{declared.name} was given {', '.join(sorted(twice))} twice.")
    return tools.call(declared.name, **in_order, **named)


def _for_the_job(evidence: Evidence) -> bytes:
    result = evidence.result
    return pydantic_core.to_json(
        {
            "evidence": evidence.id,
            "title": result.title,
            "values": result.values,
            "rows": result.rows,
            "units": result.units,
            "source": result.source,
            "notes": result.notes,
            "passages": [passage.text for passage in result.passages],
            "output": result.output,
        }
    )


def _describe_inputs(tools: ToolContext) -> list[str]:
    described, inputs = [], list(tools.inputs)
    for evidence in filter(None, map(tools.store.get, inputs[:INPUTS_LISTED])):
        arguments = ", ".join(str(value)[:30] for name, value in evidence.arguments.items() if name != "code")
        described.append(f"{evidence.id} {evidence.tool}({arguments})")
    described += inputs[INPUTS_LISTED:]
    return [f"Read as evidence, which can be cited too: {'; '.join(described)}."] if described else []


def _output_so_far(output: str) -> list[str]:
    if len(output) > OUTPUT_SHOWN_ON_FAILURE:
        half = OUTPUT_SHOWN_ON_FAILURE // 2
        output = f"{output[:half]}\n… {len(output) - 2 * half:,} characters left out …\n{output[-half:]}"
    return [f"Output so far:\n{output.rstrip()}"] if output.strip() else []
