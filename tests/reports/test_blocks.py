import json

from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from reports.blocks import Code, Heading, Level, Paragraph, Picture, Span, Table, plain, spans_of
from reports.document import Report
from reports.exports import export
from reports.exports.slides import Outline
from reports.markdown import read_markdown
from reports.privacy import public_copy
from tests.support.evidence import checked
from tests.support.exports import members, text_of

MARKDOWN = r"""# Halvern

Revenue was **[$130.5B](ev:E1.revenue[FY2025]) *in all***.[^a] See [the filing](https://example.com/?a=1&b=2).

3. The close was [$57.00](ev:E2.price)
   - at \(\beta = 5%\)
4. `code`

> Quoted
>
> twice

![Income](table:E1)

\[ EV = \sum_t x_t \]

[^a]: Capex was $7bn.
"""
# The same constructs as the first release wrote them into a snapshot.
RELEASED = """<h1>Halvern</h1>
<p>Revenue was <strong><span class="claim claim-verified" data-claim="1">$130.5B</span> <em>in all</em></strong>.<a
href="#fn1" id="fnref1" role="doc-noteref"><sup>1</sup></a> See <a href="https://example.com/?a=1&amp;b=2">the
filing</a>.</p>
<ol start="3"><li>The close was <span class="claim claim-mismatch" data-claim="2">$57.00</span><ul><li>at <math
data-tex="\\beta = 5\\%"><mrow><mi>β</mi><mo>=</mo><mn>5</mn><mi>%</mi></mrow></math></li>
</ul>
</li>
<li><code>code</code></li>
</ol>
<blockquote><p>Quoted</p>
<p>twice</p>
</blockquote>
<table><caption>Income</caption><thead><tr><th></th><th align="right">FY2025</th></tr></thead>
<tbody><tr><td>Revenue</td><td align="right">130,497</td></tr></tbody></table><p class="table-note">In millions.</p>
<figure><img src="figures/E7-1.png" alt="Fan"><figcaption>Value</figcaption></figure>
<pre><code class="language-python">a &lt; 1
b</code></pre>
<section class="footnotes" role="doc-endnotes"><ol><li id="fn1" role="doc-endnote"><p>Capex.</p></li></ol></section>"""
RELEASED_CLAIMS = [
    {"id": 1, "text": "$130.5B", "status": "verified"},
    {"id": 2, "text": "$57.00", "status": "mismatch", "source_text": "$50.00"},
]


def test_a_report_comes_back_from_json_with_each_claim_stored_once():
    report = checked(MARKDOWN)
    stored = report.model_dump_json()
    again = Report.model_validate_json(stored)
    assert (again.body, again.claims) == (report.body, report.claims)
    assert all(span.claim is again.claims[span.claim.id - 1] for span in spans_of(*again.body) if span.claim)
    body = json.dumps(json.loads(stored)["body"])
    assert "<" not in body and "verified" not in body


def test_a_copy_with_other_claims_leaves_the_original_alone():
    report = checked(MARKDOWN)
    copy = public_copy(report)
    for each in (report, copy):
        assert all(span.claim is each.claims[span.claim.id - 1] for span in spans_of(*each.body) if span.claim)


def test_the_html_of_the_first_release_opens_as_blocks_with_its_verdicts():
    report = Report.model_validate({"title": "T", "markdown": "", "html": RELEASED, "claims": RELEASED_CLAIMS})
    assert [(span.text, span.claim.status) for span in spans_of(*report.body) if span.claim] == [
        ("$130.5B", "verified"),
        ("$57.00", "mismatch"),
    ]
    assert [block.marker for block in report.body[2:5]] == ["3.", "•", "4."]
    assert report.body[1].spans[-2] == Span("the filing", url="https://example.com/?a=1&b=2")
    assert report.body[3].spans[-1].tex == r"\beta = 5\%"
    assert report.body[7:] == [
        Table(
            [[[], [Span("FY2025")]], [[Span("Revenue")], [Span("130,497")]]],
            ["", "right"],
            [Span("Income")],
            [Span("In millions.")],
        ),
        Picture("E7-1.png", [Span("Value")], "Fan"),
        Code("a < 1\nb", "python"),
        Paragraph([Span("Capex.")], within=(Level("footnote", 1),), opens=1),
    ]


def test_an_outline_of_version_1_becomes_a_deck_with_its_verdicts():
    slide = {"title": "A <em>title</em>", "html": RELEASED[RELEASED.index("<p>") : RELEASED.index("<table>")]}
    stored = {"version": 1, "lead": "", "slides": [slide], "claims": RELEASED_CLAIMS, "datasets": []}
    outline = Outline.model_validate_json(json.dumps(stored | {"footnotes": {"#fn1": "<p>On capex.</p>"}}))
    text = text_of(export(read_markdown("# T"), "pptx", outline=outline).data, "pptx")
    assert all(words in text for words in ("A title", "$57.00 [source: $50.00]", "On capex."))


def test_no_field_of_a_stored_body_becomes_markup():
    text = '"><script>'
    spans = [Span(text), Span(text, url="javascript:a"), Span(text, note=text), Span(text, tex=text)]
    body = [Heading(spans, 1), Table([[spans]], [text]), Picture(text, spans, text), Code(text, text)]
    written = Report(title="", markdown="", body=body).html
    assert "<script" not in written and "javascript" not in written


def test_a_table_placed_in_a_cell_follows_the_table_with_its_claims():
    report = checked("| A | B |\n|-|-|\n| x | ![Income](table:E1) |")
    assert [plain(table.caption) for table in report.body] == ["", "Income"]
    assert report.html.count("data-claim") == len(report.claims) > 0


def test_a_doubtful_number_in_a_footnote_is_marked_in_markdown():
    assert "Capex was \\$7bn [unsourced]." in members(export(checked(MARKDOWN), "md").data)["report.md"].decode()


LINES = ["- a", "  - b", "1. c", "   2) d", "> e", "> - f", "-", "", "", "g **h *i* j**", "## k", "---", "> > l", "  m"]


@given(st.lists(st.sampled_from(LINES), max_size=12).map("\n".join))
def test_any_nesting_is_written_as_well_formed_html(markdown):
    written = read_markdown(markdown).html
    parser = html.HTMLParser()
    page = html.fromstring(f"<div>{written}</div>", parser=parser)
    assert not len(parser.error_log)
    assert all(item.getparent().tag in ("ul", "ol") for item in page.iter("li"))
    assert [letter for letter in page.text_content() if letter.isalpha()] == list(filter(str.isalpha, markdown))
