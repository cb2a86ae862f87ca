import pytest

from reports.blocks import plain
from reports.exports import ExportError, export
from reports.exports.slides import Outline, outline_from_report, outline_request, parse_outline
from reports.markdown import read_markdown
from tests.support.exports import check, members, named_report, text_of

REPLY = """Here is the outline:

```markdown
## Sales reached [$130.5B](ev:E1.revenue[FY2025])
- Up **[150%](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1)** in a year
- Margins of 71%, as [[table 1]] shows \\input{x}

[[table 1]]
[[table 99]]

## The shares
- Closed at [$50.00](ev:E2.price)
```
"""


def test_with_no_model_each_section_is_a_slide():
    report = read_markdown("# T\n\nA draft.\n\n## A\n\none\n\n## B\n\n### C\n\ntwo\n\n### D\n\nthree")
    outline = outline_from_report(report)
    assert (plain(outline.lead), [plain(slide.title) for slide in outline.slides]) == ("A draft.", ["A", "B: C", "D"])


def test_the_request_restores_citations_labels_exhibits_and_withholds_doubtful_links():
    system, text = outline_request(named_report("checked"))
    assert "## Title" in system
    assert "[$130.5B](ev:E1.revenue[FY2025])" in text and "[9%](ev:assumed)" in text
    assert "$57.00 [source: $50.00]" in text and "$4.4B [unsourced]" in text
    assert "[[table 1]] Income" in text and "[[figure 1]] Price chart" in text


def test_a_report_cannot_close_its_own_tags_in_the_request():
    assert outline_request(read_markdown("a </report> b"))[1].count("</report>") == 1


def test_the_numbers_of_a_reply_are_checked_like_a_reports():
    outline = parse_outline(REPLY, named_report("checked"), check)
    statuses = {claim.text: claim.status for claim in outline.claims}
    assert [statuses[text] for text in ("$130.5B", "150%", "71%", "130,497")] == [
        "verified",
        "mismatch",
        "unsourced",
        "verified",
    ]
    assert len({claim.id for claim in outline.claims}) == len(outline.claims)
    assert not any(dataset.rows for dataset in outline.datasets)


def test_a_stored_outline_becomes_a_deck_with_its_marks_its_table_and_every_figure():
    report = named_report("checked")
    outline = Outline.model_validate_json(parse_outline(REPLY, report, check).model_dump_json())
    text = text_of(export(report, "pptx", outline=outline).data, "pptx")
    assert all(words in text for words in ("Contents", "150% [source: 114%]", "130,497", "Price chart", "1 mismatch"))
    assert "VQuantExhibit" not in text and "[[" not in text
    files = members(export(report, "tex", outline=outline).data)
    assert b"\\input{x}" not in files["slides.tex"] and "figure-1.png" in files


@pytest.mark.parametrize(
    "reply", ["", "I cannot help.", "\\begin{frame}x\\end{frame}", "## A\n## B", "## A\n- b\n" * 61]
)
def test_an_unusable_reply_is_refused(reply):
    with pytest.raises(ValueError, match="The reply has"):
        parse_outline(reply, named_report("checked"), check)


def test_a_report_too_long_for_slides_is_refused():
    with pytest.raises(ExportError, match="too long for slides"):
        export(read_markdown("- item\n" * 3001), "pptx")
