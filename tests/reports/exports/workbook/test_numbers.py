import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.exports.workbook.numbers import read_number


@pytest.mark.parametrize(
    ("text", "value", "format"),
    [
        ("1,920", 1920, "#,##0"),
        ("2025", 2025, "0"),
        ("−5.0%", -0.05, "0.0%"),
        ("(2.5%)", -0.025, "0.0%;(0.0%)"),
        ("+3%", 0.03, "+0%;-0%;0%"),
        ("$(1.20)", -1.2, '"$"#,##0.00;("$"#,##0.00)'),
        ("-€42M", -42e6, '"€"#,##0,,"M"'),
        ("US$3.2 billion", 3.2e9, '"US$"#,##0.0,,," billion"'),
        ("24.5×", 24.5, '0.0"×"'),
        ("25 bps", 25, '0" bps"'),
    ],
)
def test_a_printed_number_becomes_a_value_and_a_format(text, value, format):
    number = read_number(text)
    assert (number.value, number.format) == (value, format)


@pytest.mark.parametrize("text", ["00731", "1E5", "=1+1", "+2 notches", "$18-$22", "1,23", "(-5)", "4" * 16, "", "٣"])
def test_what_only_resembles_a_number_stays_text(text):
    assert read_number(text) is None


@given(st.integers(-(10**12), 10**12))
def test_any_amount_survives_being_printed(cents):
    assert read_number(f"${cents / 100:,.2f}").value == cents / 100


def test_a_rounded_cell_gains_its_sources_digits_in_the_tables_own_unit():
    assert read_number("130,497").refined(130_497_400_000).value == 130_497.4
    assert read_number("57.00").refined(50).value == 57
