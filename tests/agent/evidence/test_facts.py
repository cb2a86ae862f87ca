"""Halvern and Ostra are fictional, and so are their figures."""

from datetime import date

import pytest
from lxml.html import fromstring

from agent.checking.reading import read
from agent.evidence.fields import Fields
from agent.evidence.result import Calculation, Origin, Scope
from sandbox.vocabulary.periods import Period
from tests.support.evidence import EVIDENCE, TEN_K, make


def find(reference, **result):
    return Fields({"E1": make("E1", **result)}.get).find(reference)


def test_a_statement_line_knows_its_period_measure_unit_and_filing():
    fact = Fields(EVIDENCE.get).find("E1.revenue[FY2025]")
    assert (fact.measure.name, fact.period, fact.end) == ("revenue", Period(2025), date(2025, 1, 26))
    assert (fact.number, fact.unit.currency, fact.origin, fact.member) == (130_497e6, "USD", TEN_K, "")


@pytest.mark.parametrize("key", ["FY2025", "2025-01-02", "TTM2027Q1", "7203"])
def test_a_declared_symbol_is_one_whatever_it_looks_like(key):
    fact = find(f"E1.revenue[{key}]", keyed_by="symbol", rows=[{"key": key, "revenue": 5}])
    assert (fact.entity, fact.period, fact.end, fact.when) == (key, None, None, "")


@pytest.mark.parametrize(
    "key, entity, when, member",
    [
        ("FY2025Q2", "HLV", "FY2025Q2", ""),
        ("2025-01-02", "HLV", "2025-01-02", ""),
        ("TTMI", "TTMI", "", ""),
        ("2018.HK", "2018.HK", "", ""),
        ("historical", "HLV", "", "historical"),
        ("FY2025:storage", "HLV", "FY2025", "storage"),
    ],
)
def test_rows_stored_with_no_declaration_still_resolve(key, entity, when, member):
    fact = find(f"E1.amount[{key}]", values={"symbol": "HLV"}, rows=[{"key": key, "amount": 5}])
    assert (fact.entity, fact.when, fact.member) == (entity, when, member)


SEGMENTS = {
    "keyed_by": "period_and_member",
    "values": {"symbol": "HLV"},
    "units": {"revenue": "USD"},
    "rows": [{"key": "FY2025:cold_storage", "period": "FY2025", "member": "Cold Storage", "revenue": 1_920e6}],
}


def test_a_segments_row_has_a_period_and_a_member():
    fact = find("E1.revenue[FY2025:cold_storage]", **SEGMENTS)
    assert (fact.entity, fact.period, fact.member) == ("HLV", Period(2025), "Cold Storage")


@pytest.mark.parametrize("year, status", [(2025, "verified"), (2024, "mismatch")])
def test_the_checker_reads_a_segments_period(year, status):
    text = f"Storage had [$1.92B](ev:E1.revenue[FY2025:cold_storage]) in FY{year}."
    assert [claim.status for claim in read(text, {"E1": make("E1", **SEGMENTS)}.get).claims] == [status]


def test_a_printed_table_has_a_period_for_each_column_and_a_unit_for_each_cell():
    table = {
        "keyed_by": "member",
        "rows": [{"key": "sales", "label": "Net sales", "c1": 3_214e6}, {"key": "eps", "label": "Diluted", "c1": 1.63}],
        "columns": {"c1": Scope(period="FY2025Q2", end="2025-06-30", unit="USD", label="Three months")},
        "cells": {"eps": {"c1": Scope(unit="USD/share", measure="eps_diluted")}},
        "origins": {"eps": {"c1": Origin(concept="EarningsPerShareDiluted")}},
    }
    sales, eps = find("E1.c1[sales]", **table), find("E1.c1[eps]", **table)
    assert (sales.member, sales.unit_name, sales.measure, sales.origin) == ("Net sales", "USD", None, None)
    assert (eps.unit_name, eps.measure.name) == ("USD/share", "eps_diluted")
    assert eps.origin.concept == "EarningsPerShareDiluted"
    assert (eps.period, eps.end, eps.label) == (Period(2025, 2), date(2025, 6, 30), "Three months")


@pytest.mark.parametrize(
    "field, measure, statistic, period, end",
    [
        ("revenue", "revenue", "", "TTM2026Q1", "2025-03-31"),
        ("gross_margin", "gross_margin", "", "TTM2026Q1", "2025-03-31"),
        ("revenue_growth", "revenue", "growth", "TTM2026Q1", "2025-03-31"),
        ("revenue_cagr_3y", "revenue", "cagr_3y", "TTM2026Q1", "2025-03-31"),
        ("net_debt", "net_debt", "", "FY2026Q1", "2025-03-31"),
        ("pe_ratio", "pe_ratio", "", "", "2025-06-02"),
        ("market_cap", "market_cap", "", "", "2025-06-02"),
    ],
)
def test_key_metrics_tell_flows_from_balances_and_prices(field, measure, statistic, period, end):
    values = {"symbol": "HLV", "period": "TTM2026Q1", "period_end": "2025-03-31", "price_date": "2025-06-02", field: 2}
    fact = find(f"E1.{field}", values=values, calculation=Calculation())
    assert (fact.entity, fact.measure.name, fact.statistic) == ("HLV", measure, statistic)
    assert (fact.when, str(fact.end)) == (period, end)


def test_a_quote_is_of_its_day():
    fact = find("E1.price", values={"symbol": "HLV", "price": 41.5}, source={"as_of": "2025-06-02T20:00:00+00:00"})
    assert (fact.entity, fact.measure.name, fact.end) == ("HLV", "price", date(2025, 6, 2))


def test_a_median_is_no_companys_figure():
    fact = find("E1.median_revenue_growth", values={"median_revenue_growth": 0.1})
    assert (fact.entity, fact.measure.name, fact.statistic) == ("", "revenue", "median growth")


def cells(text, **result):
    html = read(text, {"E1": make("E1", **result)}.get).html
    return [" ".join(cell.text_content().split()) for cell in fromstring(html).xpath("//th|//td")]


def test_a_table_of_segments_shows_periods_and_members_and_no_key():
    assert cells("![](table:E1?fields=revenue)", **SEGMENTS) == [
        *("Period", "Member", "Revenue ($M)"),
        *("FY2025", "Cold Storage", "1,920"),
    ]


def test_a_printed_table_keeps_its_own_headings():
    rows = [{"key": "net_sales_2", "label": "Net sales", "c1": 3_214e6}]
    columns = {"c1": Scope(unit="USD", label="Three months")}
    shown = cells("![](table:E1)", keyed_by="member", rows=rows, columns=columns)
    assert shown == ["Label", "Three months ($M)", "Net sales", "3,214"]
