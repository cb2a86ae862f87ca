import pytest
from click.testing import CliRunner

from tests.support.exports import picture, text_of
from vquant.cli import main

MARKDOWN = "# Malmö review\r\n\r\nSales rose from €31M to €42M – a record.\r\n\r\n![Sales](figures/a.png)\r\n"


def run(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_report_is_exported_with_its_figures_however_it_was_saved(tmp_path, home, encoding):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/a.png").write_bytes(picture())
    (tmp_path / "note.md").write_bytes(MARKDOWN.encode(encoding))
    result = run(tmp_path / "note.md", "--to", "HTML", "-o", tmp_path / "new/out.html", "--firm", "Example Capital")
    assert result.exit_code == 0
    data = (tmp_path / "new/out.html").read_bytes()
    assert all(words in text_of(data, "html") for words in ("Malmö", "€31M to €42M – a record", "Example Capital"))
    assert b"data:image/png;base64" in data
    assert [path.name for path in home.iterdir()] == ["cache"]


def test_the_file_goes_beside_the_report_and_warnings_go_to_standard_error(tmp_path):
    (tmp_path / "note.md").write_text("北", encoding="utf-8")
    result = run(tmp_path / "note.md", "--to", "tex")
    assert result.stdout.strip() == str(tmp_path / "note-slides.zip")
    assert "Warning: TeX has no glyph for 北" in result.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [(b" \n", "is empty"), (picture(), "not a text file"), (b"word " * 300_000, "the limit is")],
    ids=["empty", "binary", "huge"],
)
def test_what_is_not_a_report_is_refused(tmp_path, content, message):
    (tmp_path / "note.md").write_bytes(content)
    result = run(tmp_path / "note.md", "--to", "html")
    assert result.exit_code == 1 and message in result.stderr


def test_the_report_is_never_overwritten(tmp_path):
    (source := tmp_path / "note.md").write_text("Mine")
    assert run(source, "--to", "md", "-o", source).exit_code == 1
    assert source.read_text() == "Mine"
