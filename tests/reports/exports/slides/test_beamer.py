import re

import pytest

from reports.blocks import Heading, Paragraph, Span
from reports.document import Report
from reports.exports import ExportError, export
from reports.exports.slides.pdflatex import TexFailed, compile_deck
from reports.exports.slides.tex_text import ESCAPES, NATIVE
from reports.markdown import read_markdown
from tests.support.exports import members, text_of

needs_tex = pytest.mark.needs("pdflatex", "pdftotext")


@needs_tex
def test_every_character_said_to_be_supported_compiles_in_a_title_and_in_text():
    characters = " ".join(sorted((NATIVE | set(ESCAPES)) - set("<&\n")))
    body = [
        Heading([Span("σ ≥ 5% # _ \\ é")], 2),
        Paragraph([Span(f"{characters} END")]),
        Paragraph([Span(characters, bold=True, code=True)]),
    ]
    made = export(Report(title="β ≥ ₹ 100% #1 {x}", markdown="", body=body), "beamer", author="\\and ~", firm="A&B σ")
    text = text_of(made.data, "beamer")
    assert made.warnings == [] and "END" in text and "[?]" not in text


@pytest.mark.parametrize("tex", [r"\input{a}", r"\text{\}\input{a}\pdfobj\end{document}}", r"\text{^^5cinput a}"])
def test_a_command_inside_a_formula_never_reaches_the_source_as_one(tex):
    report = Report(title="T", markdown="", body=[Paragraph([Span("formula", tex=tex)])])
    source = members(export(report, "tex").data)["slides.tex"].decode()
    assert not re.search(r"\\input|\\pdfobj|\^\^", source) and source.count("\\end{document}") == 1


@needs_tex
def test_a_formula_that_tex_refuses_shows_as_its_source_and_spares_the_others():
    made = export(read_markdown(r"Both \(a \coloneqq \oiint b\) and \(\alpha + 1\) here."), "beamer")
    text = text_of(made.data, "beamer")
    assert "\\oiint" in text and "α" in text
    assert len(made.warnings) == 1 and "shows as its source" in made.warnings[0]


@needs_tex
def test_a_missing_tex_package_gives_the_command_that_installs_tex():
    with pytest.raises(ExportError, match=r"TeX lacks nosuch\.sty.* Run: ") as failure:
        compile_deck({"slides.tex": rb"\documentclass{article}\usepackage{nosuch}\begin{document}"}, pages=1)
    assert not isinstance(failure.value, TexFailed)
