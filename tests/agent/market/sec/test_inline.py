import io
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ixbrlparse import IXBRL

from agent.market.sec.documents import element_at, parse_html
from agent.market.sec.inline import read_tags
from agent.market.sec.transforms import printed_number
from tests.support.inline import PRODUCT, Report, year
from tests.support.sec import filed_document

TAGGED_FILINGS = {
    "nvda-10-k-2025-02-26.html": 1229,
    "nvda-10-k-fy2024.html": 1218,
    "nvda-10-q-2025-08-27.html": None,
    "aapl-10-k-2024-11-01.html": 963,
    "aapl-10-k-fy2025.html": 969,
    "aapl-10-q-2025q2/aapl-20250329.htm": 674,
    "trv-10-q-2023.html": 1598,
    "axp-10-q-2023.html": 1568,
    "rkt-10-k-2023.html": 1672,
    "wfc-10-k-2024-main-only.html": 18,
    "cabot-def14a.html": 84,
}


def read(page):
    return read_tags({"main.htm": parse_html(page.encode() if isinstance(page, str) else page)})


def one_tag(change):
    report = Report("10-K", "2025-02-01", [year(2024)])
    return read(change(report.table(report.row("Sales", [1234])).page()))


@pytest.mark.filterwarnings("ignore:::ixbrlparse.core")
@pytest.mark.parametrize("name", TAGGED_FILINGS)
def test_every_tagged_value_equals_the_peers(shared, name):
    body = filed_document(shared, name)
    tags, peer = read(body), IXBRL(io.BytesIO(body), raise_on_error=False)
    position = {id(tag): index for index, tag in enumerate(peer.soup.find_all("nonFraction"))}
    assert tags.unreadable == 0 and len(tags.numbers) == len(position) == (TAGGED_FILINGS[name] or len(position))
    # The peer gives up on the word "nil", which American Express prints four times.
    assert len(peer.numeric) >= len(tags.numbers) - 4
    for theirs in peer.numeric:
        number, context = tags.numbers[position[id(theirs.soup_tag)]], theirs.context
        assert number.concept == f"{theirs.schema}:{theirs.name}"
        assert (number.start, number.end) == (
            context.startdate and str(context.startdate),
            str(context.enddate or context.instant),
        )
        assert dict(number.dimensions) == {
            part["dimension"]: part["value"] for part in context.segments or [] if "dimension" in part
        }
        if number.value is None:
            assert theirs.soup_tag["xsi:nil"] == "true"
        else:
            assert number.value == pytest.approx(theirs.value, rel=1e-12)


def test_a_number_knows_its_row_its_page_and_its_tag():
    report = Report("10-K", "2025-02-01", [year(2024)], currency="EUR")
    page = report.table(report.row("Cloud<sup>1</sup>", [-1234], {PRODUCT: "ex:CloudMember"})).page()
    [number] = read(page).numbers
    assert number[:-1] == (
        *("us-gaap:Revenues", -1_234_000_000, "EUR", "2024-01-01", "2024-12-31", ((PRODUCT, "ex:CloudMember"),)),
        *(1e6, "Cloud", "main.htm", "f1"),
    )


def test_a_tag_with_no_id_is_placed_by_its_cell():
    [number] = one_tag(lambda page: page.replace('id="f1"', "")).numbers
    assert element_at(number.element.getroottree().getroot(), number.place).text_content() == "1,234"


def test_any_prefix_will_do_for_the_inline_namespace():
    tags = one_tag(lambda page: page.replace("xmlns:ix", "xmlns:in").replace("ix:", "in:").replace("xbrli:", ""))
    assert [number.value for number in tags.numbers] == [1_234_000_000]


def test_a_nil_fact_has_no_value():
    tags = one_tag(lambda page: page.replace(">1,234</ix:nonFraction>", ' xsi:nil="true"/>'))
    assert [number.value for number in tags.numbers] == [None]


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        ("1,234", "1,2x4"),
        ("1,234", "NaN"),
        ('scale="6"', 'scale="999999999"'),
        ("num-dot-decimal", "num-from-the-future"),
        ("2024-12-31", "2024-13-31"),
        ('unitRef="USD"', 'unitRef="gone"'),
    ],
)
def test_a_tag_that_cannot_be_read_is_counted_and_left_out(sound, damaged):
    tags = one_tag(lambda page: page.replace(sound, damaged))
    assert (tags.numbers, tags.unreadable) == ([], 1)


@pytest.mark.parametrize(
    ("text", "format_name", "expected"),
    [
        ("1,234.5", "ixt:numdotdecimal", "1234.5"),
        ("1\xa0234.5", "ixt:num-dot-decimal", "1234.5"),
        ("1.234,5", "ixt:num-comma-decimal", "1234.5"),
        ("1'234.5", "ixt:num-dot-decimal-apos", "1234.5"),
        ("5 dollars 7 cents", "ixt:num-unit-decimal", "5.07"),
        ("—", "ixt:zerodash", "0"),
        ("nil", "ixt:fixed-zero", "0"),
        ("None", "ixt-sec:numwordsen", "0"),
        ("Two hundred and twenty-one thousand, six", "ixt-sec:numwordsen", "221006"),
        (".25", "", "0.25"),
    ],
)
def test_formats(text, format_name, expected):
    assert printed_number(text, format_name) == Decimal(expected)


@given(st.decimals(0, 10**15, places=2))
def test_a_number_reads_the_same_with_either_decimal_sign(number):
    printed = f"{abs(number):,f}"
    swapped = printed.translate(str.maketrans(",.", ".,"))
    assert printed_number(printed, "num-dot-decimal") == printed_number(swapped, "num-comma-decimal") == number
