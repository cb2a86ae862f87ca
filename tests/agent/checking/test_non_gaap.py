"""An earnings release gives most figures twice. These are Adobe's, for the first quarter of fiscal 2023."""

import re

import pytest

from tests.support.printed import Session, page, table

RELEASE = page(
    "<h3>Statements of income</h3>",
    "(In millions, except per share data)",
    table(
        "| Fiscal 2023",
        "Revenue:",
        ">Subscription | $4,373",
        ">Product | 120",
        "Operating income | $1,586",
        "Diluted net income per share | $2.71",
    ),
    "<h3>Reconciliation</h3>",
    "(In millions, except per share data)",
    table(
        "| Fiscal 2023",
        "GAAP operating income | $1,586",
        "Non-GAAP operating income | $2,131",
        "Diluted net income per share:",
        ">GAAP diluted net income per share | $2.71",
        ">Non-GAAP diluted net income per share | $3.80",
        ">Shares used to compute diluted net income per share | 460",
        "Non-GAAP net income:",
        ">Net income | $1,247",
    ),
    "<h3>Targets</h3>",
    table("| GAAP | Non-GAAP", "Earnings per share | $2.65 | $3.75"),
    "(In millions)",
    table("| Fiscal 2023", "Digital Experience subscription revenue | $1,060", "Digital Media revenue | $3,450"),
)


@pytest.fixture
def check():
    """In a text, each number in braces cites the cell of that value in the table with that number: {2:3.80}."""
    session = Session(release=RELEASE)
    rows = session.call("read_file", name="release.html").result.rows

    def cite(match):
        size = float(match[2].strip("$M").replace(",", "")) * (1e6 if match[2].endswith("M") else 1)
        cells = ((row["key"], *cell) for row in rows if row["key"].startswith(f"t{match[1]}:") for cell in row.items())
        return next(f"[{match[2]}](ev:E1.{field}[{key}])" for key, field, value in cells if value == size)

    return lambda text: session.report(re.sub(r"\{(\d):(.+?)\}", cite, text)).claims


@pytest.mark.parametrize(
    "text",
    [
        "Diluted EPS was {1:$2.71} GAAP and {2:$3.80} non-GAAP.",
        "GAAP operating income was {1:$1,586M}, and non-GAAP operating income was {2:$2,131M}.",
        "The target is GAAP EPS of {3:$2.65} and non-GAAP EPS of {3:$3.75}.",
        "| | FY2023 |\n|---|---|\n| GAAP EPS | {2:$2.71} |\n| Non-GAAP EPS | {2:$3.80} |",
        "| | FY2023 |\n|---|---|\n| Diluted shares | {2:460M} |",
        "| | FY2023 |\n|---|---|\n| of which subscription | {4:$1,060M} |",
        "GAAP net income was {2:$1,247M}.",
        "EPS excluding GAAP charges was {2:$3.80}.",
        "EPS before non-GAAP adjustments was {2:$2.71}.",
    ],
)
def test_right_numbers_are_not_flagged(check, text):
    assert {claim.status for claim in check(text)} == {"verified"}


@pytest.mark.parametrize(
    "text",
    [
        "GAAP EPS was {2:$3.80}.",
        "Non-GAAP EPS was {2:$2.71}.",
        "Operating income was {2:$2,131M} on a GAAP basis.",
        "| | Target |\n|---|---|\n| Non-GAAP EPS | {3:$2.65} |",
        "Subscription revenue was {4:$3,450M}.",
    ],
)
def test_a_figure_under_the_wrong_name_is_a_mismatch(check, text):
    assert [claim.status for claim in check(text)] == ["mismatch"]


@pytest.mark.parametrize(
    ("text", "meaning", "about"),
    [
        ("GAAP operating income was {2:$1,586M} in FY2023.", "confirmed", "GAAP operating income, FY2023"),
        ("Operating income was {2:$2,131M} in FY2023.", "unconfirmed", "non-GAAP operating income, FY2023"),
        ("Net income was {2:$1,247M} in FY2023.", "unconfirmed", "net income under a non-GAAP heading, FY2023"),
        ("Non-GAAP operating income was {1:$1,586M} in FY2023.", "unconfirmed", "operating income, FY2023"),
    ],
)
def test_the_rules_confirm_no_figure_that_may_be_adjusted(check, text, meaning, about):
    (claim,) = check(text)
    assert (claim.meaning, claim.about) == (meaning, about)
