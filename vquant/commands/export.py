from __future__ import annotations

from pathlib import Path

import click

from reports.exports import FORMATS, ExportError, export
from vquant.environment import load_saved_settings


@click.command("export")
@click.argument("source", metavar="REPORT.md", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--to", "format", required=True, type=click.Choice(list(FORMATS), case_sensitive=False))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. By default it goes beside the report.",
)
@click.option("--author", default="", help="For the title block.")
@click.option("--firm", help="For the title block and the running header, in place of the site's firm and logo.")
def command(source: Path, format: str, output: Path | None, author: str, firm: str | None) -> None:
    """Turn a Markdown report into a document, a deck or a workbook. Figures are read from the report's folder."""
    from charset_normalizer import from_path

    from agent import saved_settings
    from agent.config import Config
    from reports.markdown import ReportTooLarge, folder_figures, read_markdown
    from reports.summary import take_as_of

    logo = ""
    if firm is None:
        load_saved_settings()
        firm, logo = Config().firm, saved_settings.logo()
    output = output or source.with_name(source.stem + FORMATS[format].suffix)
    if output.resolve() == source.resolve():
        raise click.ClickException(f"{output} is the report itself. Give another file with -o.")
    try:
        text = from_path(source, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
        if text is None:
            raise click.ClickException(f"{source} is not a text file. Give a Markdown report.")
        if not str(text).strip():
            raise click.ClickException(f"{source} is empty.")
        markdown, as_of = take_as_of(str(text))
        report = read_markdown(markdown, figures=folder_figures(source.parent))
        report.as_of = as_of
        exported = export(report, format, author=author, firm=firm, logo=logo)
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(exported.data)
    except (ExportError, ReportTooLarge, OSError) as error:
        raise click.ClickException(str(error)) from None
    for warning in exported.warnings:
        click.echo(f"Warning: {warning}", err=True)
    click.echo(output)
