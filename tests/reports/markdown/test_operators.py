import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from reports.markdown import read_markdown
from tests.support.exports import check

ARITHMETIC = [
    "2*12 hour shifts on 3*7 day rosters",
    "price*quantity less cost*quantity",
    "(1+g)*(1-t)*(1-r) and β*(Rm−Rf)*w",
    "2**10 is less than 3**7, and (1+r)**n than (1+g)**n",
    "=A1*B1*C1, 5%*$40 and 7%*$60, 2*-3*.5",
    "Margins of 5%*, 7%*, and 0.52***, 0.31***.",
    "E[r]_t less r_(t+1), and (a)_i times w_(i)",
    "5~~10 or 20~~30",
    "每天2小时*12天，每周3班*7天",
    ">5% growth",
    ">=2x cover",
]


def page(markup):
    return html.fromstring(f"<div>{markup}</div>")


def shown(markup):
    return page(markup).text_content().strip()


@pytest.mark.parametrize("text", ARITHMETIC)
@pytest.mark.parametrize("frame", ["{}", "# {}", "- {}", "**Note:** {}", "|{}|\n|-|"])
def test_arithmetic_reads_as_typed_here_and_in_any_markdown_viewer(text, frame):
    report = read_markdown(frame.format(text))
    viewer = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    assert text in shown(report.html)
    assert text in shown(viewer.render(report.markdown))
    assert read_markdown(report.markdown).html == report.html


@pytest.mark.parametrize(
    ("text", "tag", "inside"),
    [
        ("*It runs 2*12 hour shifts*", "em", "It runs 2*12 hour shifts"),
        ("**2**10 is 1024**", "strong", "2**10 is 1024"),
        ("**Note:** a **5**x rise", "strong[2]", "5"),
        ("**Revenue**(FY25) rose", "strong", "Revenue"),
        ("(*restated*), then", "em", "restated"),
        ("***Both*** and _one_", "em", "one"),
        ("**bold *and italic***, then", "strong/em", "and italic"),
        ("**over\ntwo lines**.", "strong", "over two lines"),
        ("It is *not*[^1] so.\n\n[^1]: Really.", "em", "not"),
        ("这是**重点**内容，Q3**增长**很快", "strong[2]", "增长"),
        ("~~$5~~$6", "s", "$5"),
        ("`2*3*4` and `a_(b)_c`", "code", "2*3*4"),
        ("<https://example.com/a*b*c>", "a", "https://example.com/a*b*c"),
    ],
)
def test_emphasis_and_code_still_work(text, tag, inside):
    assert page(read_markdown(text).html).find(f"p/{tag}").text_content() == inside


def test_a_comparison_in_a_list_is_not_a_quotation():
    body = page(read_markdown("- > 5% growth\n\n> 5 analysts agree").html)
    assert (body.findtext("ul/li"), body.findtext("blockquote/p")) == ("> 5% growth", "5 analysts agree")


def test_cited_numbers_and_captions_keep_the_signs_between_them():
    price = "[$50.00](ev:E2.price)"
    report = check(f"{price}*{price}*{price} over [2**10](ev:assumed) runs\n\n![2**3 by 4**5](figure:E2.1)")
    for text in (shown(report.html), shown(read_markdown(report.markdown).html)):
        assert "$50.00*$50.00*$50.00 over 2**10 runs" in text and "2**3 by 4**5" in text
    assert [claim.status for claim in report.claims[:3]] == ["verified"] * 3


def test_a_power_in_text_that_is_still_being_written_opens_no_bold():
    assert shown(read_markdown("It takes 2**10 runs", partial=True).html) == "It takes 2**10 runs"


OPERAND = st.sampled_from(["2", "12.5", "x", "EBIT", "(1+r)", "5%", "β"])
TERM = st.tuples(OPERAND, st.sampled_from(["*", "**", " * ", "+", " and "])).map("".join)


@given(st.lists(TERM, max_size=8).map("".join), OPERAND)
def test_no_expression_loses_a_sign(terms, last):
    assert shown(read_markdown(terms + last).html) == terms + last
