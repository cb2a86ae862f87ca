import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.exports.workbook.numbers import read_number, unit_format
from sandbox.vocabulary.currencies import CODES, MINOR_UNITS, whole_currency
from sandbox.vocabulary.formatting import as_given, in_millions, show
from sandbox.vocabulary.units import unit_of
from tests.support.evidence import make, statuses

# Excel keeps 15 digits, which a larger fraction written as a percentage would pass.
SIZES = st.floats(1e-2, 1e11) | st.integers(1, 10**11)


def price(value, unit):
    return make("E9", values={"price": value}, units={"price": unit})


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (900, "KWF", "KWD 0.900"),
        (1.5, "KWD", "KWD 1.500"),
        (250, "GBp", "250.00p"),
        (250, "GBX/share", "250.00p"),
        (12_345, "ZAc", "ZAR 123.45"),
        (45.25, "TWD/share", "NT$45.25"),
        (-130_497e6, "USD", "−$130.5B"),
        (0.75, "fraction", "75.0%"),
        (45.2, "multiple", "45.2x"),
    ],
)
def test_a_value_is_shown_in_its_unit(value, unit, text):
    assert show(value, unit) == text


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("KWD 0.900", "verified"),
        ("900 fils", "verified"),
        ("900.00 KWF", "verified"),
        ("KWD 9.00", "mismatch"),
        ("KWD 900", "mismatch"),
        ("$0.90", "mismatch"),
    ],
)
def test_a_thousand_fils_make_a_dinar(text, status):
    assert whole_currency("KWF") == ("KWD", 1_000)
    assert statuses(f"[{text}](ev:E9.price)", price(900, "KWF")) == [status]


@pytest.mark.parametrize("unit", [*CODES, *MINOR_UNITS])
def test_an_amount_in_any_currency_is_verified_however_it_is_written(unit):
    for value in (12.5, -2_345_678_901):
        for text in (show(value, unit), show(value, unit, in_words=True), in_millions(value, unit)):
            assert statuses(f"[{text}](ev:E9.price)", price(value, unit)) == ["verified"]
    assert statuses(f"[{show(12.5, unit)}](ev:E9.price)", price(12.5, "SEK" if unit == "EUR" else "EUR")) == [
        "mismatch"
    ]


@given(SIZES, st.sampled_from([*CODES, "fraction", "multiple", "shares"]), st.booleans())
def test_a_workbook_reads_back_whatever_is_shown(value, unit, in_words):
    number = read_number(show(value, unit, in_words=in_words))
    assert number.shows(value)


def test_a_workbook_gives_a_dinar_three_decimals():
    assert unit_format("KWD/share", 0.9) == '"KWD "#,##0.000'


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [(0.09, "fraction", "9%"), (0.0425, "fraction", "4.25%"), (42, "USD", "$42"), (1_250_000, "USD", "$1.25 million")],
)
def test_an_input_keeps_the_decimals_that_it_was_given(value, unit, text):
    assert as_given(value, unit) == text


@pytest.mark.parametrize(
    ("field", "factor"),
    [("revenue_b", 1e9), ("debt_mm", 1e6), ("cash_musd", 1e6), ("sales_millions_usd", 1e6), ("rmse_trn", 1), ("t", 1)],
)
def test_a_field_with_no_unit_may_name_its_scale(field, factor):
    assert unit_of(None, field).factor == factor
