from __future__ import annotations

import asyncio
import json
import signal
import sys
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sandbox import host
from vquant import options
from vquant.environment import load_saved_settings
from vquant.startup import collect_little_garbage, migrate, setup_django

if TYPE_CHECKING:
    from agent.ledger.entries import Totals
    from agent.models import Run
    from reports.document import Report


def _format_names(context: click.Context, parameter: click.Parameter, text: str) -> list[str]:
    if not text:
        return []
    from reports.exports import FORMATS

    names = list(dict.fromkeys(name.strip().lower() for name in text.split(",") if name.strip()))
    if unknown := [name for name in names if name not in FORMATS]:
        raise click.BadParameter(f"{unknown[0]} is not one of {', '.join(FORMATS)}.")
    return names


@click.command("ask")
@click.argument("question")
@options.attach
@options.as_of
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="report", show_default=True)
@click.option(
    "--format", "formats", default="", callback=_format_names, metavar="F,…", help="Also export, as pdf,docx."
)
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON, in place of the report.")
def command(
    question: str, attach: tuple[Path, ...], as_of: date | None, out: Path, formats: list[str], as_json: bool
) -> None:
    """Answer one question, and write OUT/report.md with its figures and its bundle."""
    # First, so that it loads on another core while this process does.
    host.warm_up(for_python=False)
    collect_little_garbage()
    setup_django()
    migrate()
    load_saved_settings()
    from agent import runs
    from agent.ledger.entries import Totals
    from agent.runs.preloading import start_sandbox

    try:
        out.mkdir(parents=True, exist_ok=True)
        run = runs.ask(question, list(options.read_attached(attach).items()), as_of=as_of)
    except (runs.BadQuestion, OSError) as error:
        _conclude({"status": "failed", "error": str(error)}, Totals.of([]), as_json)
        return
    start_sandbox()
    asyncio.run(_play(run))
    run.refresh_from_db()
    outcome: dict[str, Any] = {"status": run.status, "error": run.error or None}
    if not run.active and runs.answer_of(run).markdown:
        report = runs.report_of(run)
        outcome |= {
            "report": report.markdown,
            "figures": _write(run, report, out),
            "claims": [claim.model_dump(include={"text", "status", "meaning", "doubtful"}) for claim in report.claims],
        }
        if formats and (failure := _export(run, report, out, formats)) and run.status == "done":
            outcome |= {"status": "failed", "error": failure}
    _conclude(outcome, Totals.of_run(run.id), as_json)


async def _play(run: Run) -> None:
    from agent import runs
    from agent.database.threads import db_blocking
    from agent.progress import events
    from agent.progress.transcript import Transcript
    from agent.runs.rounds import play

    async def show_progress() -> None:
        transcript = Transcript()
        async for batch in events.follow(run.id):
            transcript.extend(batch)
            for event in batch:
                if event.type == "status":
                    _progress(f"{event.data['text']}…")
                elif event.type in ("tool_complete", "tool_error") and (card := transcript.cards.get(event.data["id"])):
                    _progress(f"  {card.name}: {card.state}" + (f". {card.summary[:200]}" if card.summary else ""))

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: db_blocking(runs.stop, run))
    await asyncio.gather(play(run.id), show_progress())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _write(run: Run, report: Report, out: Path) -> list[str]:
    """Returns the paths of the figures."""
    from agent import runs
    from agent.checking.placing import figures_of
    from agent.evidence.session_store import SessionStore

    lookup = SessionStore(run.session_id).get
    results = [evidence for call in run.calls.all() if (evidence := lookup(call.evidence_id))]
    drawn = (figure for evidence in results for figure in figures_of(evidence))
    figures = {out / "figures" / figure.name: figure.data for figure in (*report.figures, *drawn)}
    files = {out / "files" / Path(file.name).name: file.data for e in results for file in e.result.files}
    own = {
        out / "report.md": report.markdown.encode(),
        out / "bundle.zip": runs.bundle_of(run),
    }
    for path, data in (figures | files | own).items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
    _progress(f"Wrote {out / 'report.md'}")
    return [str(path.resolve()) for path in figures]


def _export(run: Run, report: Report, out: Path, formats: list[str]) -> str:
    """Returns what failed."""
    from agent import saved_settings
    from agent.config import Config
    from agent.publishing.places import with_places
    from agent.publishing.slides import outline_for
    from reports.exports import FORMATS, ExportError, export

    report = with_places(report)
    outline, failures = None, []
    if any(FORMATS[name].uses_outline for name in formats):
        outline, warnings = asyncio.run(outline_for(run, report))
        _progress(*warnings)
    for name in formats:
        try:
            exported = export(report, name, firm=Config().firm, logo=saved_settings.logo(), outline=outline)
        except ExportError as error:
            failures.append(f"The {name} export failed. {error}")
            continue
        path = out / f"report{FORMATS[name].suffix}"
        path.write_bytes(exported.data)
        _progress(*exported.warnings, f"Wrote {path}")
    return " ".join(failures)


def _conclude(outcome: dict[str, Any], totals: Totals, as_json: bool) -> None:
    usage = asdict(totals) | {"cost_usd": None if totals.cost_usd is None else float(totals.cost_usd)}
    outcome = {"status": "", "report": "", "figures": [], "claims": [], "usage": usage} | outcome
    if as_json:
        click.echo(json.dumps(outcome))
    elif outcome["report"]:
        click.echo(outcome["report"])
    if outcome["status"] != "done":
        _progress(outcome["error"] or "Stopped.")
        sys.exit(1)


def _progress(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)
