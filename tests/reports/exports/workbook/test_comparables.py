import math
from dataclasses import replace

import pytest

from agent.analyst.sections.multiples import against_peers
from agent.checking.reading import read
from reports.exports import export
from sandbox.vocabulary.multiples import BASES, on_basis
from tests.support.exports import libreoffice, resaved, workbook
from tests.support.peers import Listed, compared

COMPANIES = {
    "A": Listed(earlier_price=31, growth=0.1, estimates=(2.4, 2.9)),
    "B": Listed(price=61, year_end="2025-06-30", growth=0.2, estimates=(3, 4)),
    "LOSS": Listed(price=17, net_income=-30, free_cash_flow=-10),
    "BANK": Listed(price=25, kind="bank"),
    "DOUBT": Listed(price=300, doubtful={"ebitda": "It does not add up."}),
    "EURO": Listed(price_currency="EUR"),
    "C": Listed(price=83, total_debt=50),
}


def in_python(result):
    """Each line's multiples, in the order of the sheet."""
    lines = []
    for basis in BASES:
        fields = [each.field for each in on_basis(basis)]
        lines += [[row[field] for field in fields] for row in result.rows]
        lines += [[result.values[f"{name}_{field}"] for field in fields] for name in ("peer_median", "implied_price")]
    past = [f"{each.field}_{ending}" for ending in ("5y_median", "vs_5y") for each in on_basis("ltm")]
    lines += [[row[field] for field in past] for row in result.rows]
    return lines


def in_sheet(data, expected):
    rows = workbook(data, values=True)["Comparables"].iter_rows(values_only=True)
    wanted = [row for row in rows if row[0] in (*COMPANIES, "Peers' median", "Implied price of A")][len(COMPANIES) :]
    filled = ([math.nan if value == "n.m." else value for value in row[1:] if value is not None] for row in wanted)
    return [line[-len(other) :] for line, other in zip(filled, expected, strict=True)]


def assert_same(data, result):
    expected = [[math.nan if value is None else value for value in line] for line in in_python(result)]
    assert in_sheet(data, expected) == [pytest.approx(line, rel=1e-9, nan_ok=True) for line in expected]


@pytest.mark.needs("soffice")
def test_libreoffice_recalculates_every_multiple_before_and_after_a_price_changes(tmp_path):
    context, evidence = compared(**COMPANIES)
    data = export(read(against_peers(evidence), context.store.get), "xlsx").data
    assert workbook(data).sheetnames[:3] == ["Comparables", "Multiples by quarter", "Report"]
    assert_same(data, evidence.result)

    changed = workbook(data)
    next(row[2] for row in changed["Comparables"].iter_rows() if row[0].value == "B").value = 45
    results = libreoffice(tmp_path, "xlsx", same=("xlsx", resaved(workbook(data))), changed=("xlsx", resaved(changed)))
    assert_same(results["same"], evidence.result)
    cheaper = COMPANIES | {"B": replace(COMPANIES["B"], price=45, earlier_price=61)}
    assert_same(results["changed"], compared(**cheaper)[1].result)
