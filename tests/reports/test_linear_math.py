import pytest

from reports.linear_math import linear
from reports.mathml import typeset


@pytest.mark.parametrize(
    ("tex", "line"),
    [
        (r"r_e = r_f + \beta \cdot ERP", "r_e = r_f + β · ERP"),
        (r"\frac{a+b}{2c}", "(a + b)/(2c)"),
        (r"\frac{TV}{(1+w)^5}", "TV/(1 + w)^5"),
        (r"\frac{1}{(1+a)(1+b)}", "1/((1 + a)(1 + b))"),
        (r"\frac{P}{SK}", "P/(SK)"),
        (r"\frac{a}{b}^2", "(a/b)^2"),
        (r"e^{-rT}", "e^(−rT)"),
        (r"e^{rT}", "e^(rT)"),
        (r"\sqrt{a+b}", "√(a + b)"),
        (r"\binom{n}{k}", "(n; k)"),
    ],
)
def test_a_formula_on_one_line_keeps_its_meaning(tex, line):
    assert "".join(piece.text for piece in linear(typeset(tex, False), scripts=False)) == line
