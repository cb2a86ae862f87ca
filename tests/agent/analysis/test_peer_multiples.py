from datetime import date
from statistics import median

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.analysis.comparables import compare
from agent.analyst.sections.multiples import against_peers
from agent.bundles.bundle import build
from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.checking.reading import read
from sandbox.vocabulary.multiples import MULTIPLES
from tests.support.analyst import ask
from tests.support.mirror import on_recordings
from tests.support.peers import MILLION, Listed, compared, on_exchange


def table_of(**companies):
    return compare(on_exchange(**companies), list(companies)).against_peers


def test_a_case_worked_by_hand():
    """A is worth 2,000 with net debt of 300. B's EV is 3,300, C's 4,300 and D's 8,300, all on the same accounts."""
    table = table_of(A=Listed(earlier_price=20), B=Listed(price=60), C=Listed(price=80), D=Listed(price=160))
    own, values = table.rows["A"], table.values
    names = ("ev_to_sales", "ev_to_ebitda", "pe_ratio", "free_cash_flow_yield")
    assert [own[f"ltm_{name}"] for name in names] == pytest.approx([2.3, 11.5, 20, 0.06])
    assert [values[f"peer_median_ltm_{name}"] for name in names] == pytest.approx([4.3, 21.5, 40, 0.03])
    assert [values[f"implied_price_ltm_{name}"] for name in names] == pytest.approx([80] * 4)
    assert (own["ltm_pe_ratio_5y_median"], own["ltm_pe_ratio_vs_5y"]) == pytest.approx((10, 1))


def test_a_june_year_is_calendarised_and_so_are_its_estimates():
    june = Listed(year_end="2025-06-30", growth=0.25, estimates=(3, 4))
    table = table_of(A=Listed(), B=june)
    assert table.year == 2024
    assert table.rows["A"]["cy_revenue"] == 1_000 * MILLION
    # 184 days of 2024 lie in the year to June 2025, and the next twelve months run 64 days past June 2026.
    assert table.rows["B"]["cy_revenue"] == pytest.approx((1_000 * 184 + 800 * 181) / 365 * MILLION)
    assert table.rows["B"]["ntm_pe_ratio"] == pytest.approx(40 / ((3 * 301 + 4 * 64) / 365))
    assert table.rows["A"]["ntm_pe_ratio"] is None


def test_all_are_priced_on_one_day_and_a_delisted_peer_does_not_move_it():
    later = Listed(price=50, earlier_price=44, last_day="2025-09-12")
    table = table_of(A=later, B=Listed(), C=Listed(), D=Listed(last_day="2025-04-01"))
    assert (table.day, table.rows["A"]["price"], table.rows["D"]) == ("2025-09-02", 44, {})
    assert "D is left out of the peers' median for every multiple. It has no price on 2025-09-02." in table.notes


@pytest.mark.parametrize(
    ("peer", "field", "said"),
    [
        (Listed(net_income=-5), "ltm_pe_ratio", "for P/E. Its earnings are negative"),
        (Listed(kind="bank"), "ltm_ev_to_sales", "for EV/Sales, EV/EBITDA and FCF yield. A bank's"),
        (Listed(cash=9_000), "ltm_ev_to_ebitda", "its enterprise value is negative"),
        (Listed(doubtful={"ebitda": "It does not add up."}), "ltm_ev_to_ebitda", "doubtful figure. EBITDA, FY2024"),
        (Listed(price_currency="EUR"), "ltm_pe_ratio", "The price is in EUR and the statements in USD"),
    ],
)
def test_a_peer_that_a_median_leaves_out_is_named_with_the_reason(peer, field, said):
    context, evidence = compared(A=Listed(), B=Listed(price=60), C=peer)
    values = evidence.result.values
    assert (values[f"peers_{field}"], values[f"peer_median_{field}"]) == (1, evidence.result.rows[1][field])
    report = read(against_peers(evidence), context.store.get)
    assert "C is left out of the peers' median" in report.text and said in report.text
    assert {claim.verdict for claim in report.claims} - {"doubtful"} == {"verified"}


amounts, flows = st.floats(1, 5_000), st.integers(-300, 900)
companies = st.builds(
    Listed,
    price=st.floats(5, 900),
    shares=st.integers(20, 900),
    revenue=amounts,
    ebitda=flows,
    net_income=flows,
    free_cash_flow=flows,
    total_debt=amounts,
    cash=amounts,
    growth=st.floats(-0.3, 0.6),
    year_end=st.sampled_from(["2024-12-31", "2025-01-26", "2025-06-30", "2024-09-28"]),
    last_day=st.sampled_from(["2025-09-02", "2025-09-05", "2025-10-20"]),
    estimates=st.sampled_from([(), (3, 4), (-1, 0.1)]),
)


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(companies, min_size=2, max_size=4))
def test_every_multiple_is_the_division_of_the_figures_beside_it(listed):
    table = table_of(**dict(zip("ABCD", listed, strict=False)))
    subject, *peers = table.rows.values()
    for row in filter(None, table.rows.values()):
        value = row["price"] * row["listed_shares"]
        enterprise = value + row["adjusted_net_debt"]
        assert (row["market_value"], row["adjusted_enterprise_value"]) == pytest.approx((value, enterprise))
        for basis in ("ltm", "cy", "ntm"):
            for name, top, line in (
                ("ev_to_sales", enterprise, "revenue"),
                ("ev_to_ebitda", enterprise, "ebitda"),
                ("pe_ratio", row["price"], "eps_diluted"),
            ):
                bottom = row.get(f"{basis}_{line}") or 0
                assert row[f"{basis}_{name}"] == (pytest.approx(top / bottom) if min(top, bottom) > 0 else None)
            if (flow := row.get(f"{basis}_free_cash_flow")) is not None:
                assert row[f"{basis}_free_cash_flow_yield"] == pytest.approx(flow / value)
    for each in (each for each in MULTIPLES if table.values.get(f"implied_price_{each.field}")):
        price = table.values[f"implied_price_{each.field}"]
        value = price * subject["listed_shares"]
        repriced = {"price": price, "market_value": value}
        repriced["adjusted_enterprise_value"] = value + subject["adjusted_net_debt"]
        level = median(row[each.field] for row in peers if row.get(each.field) is not None)
        assert each.of(subject | repriced) == pytest.approx(level)


def test_a_comparison_replays_and_so_does_one_that_read_only_key_metrics(tmp_path):
    def replayed(markdown):
        (tmp_path / "bundle.zip").write_bytes(build(markdown, context.store.get))
        return replay(open_bundle(tmp_path / "bundle.zip"))

    context, evidence = compared(A=Listed(estimates=(3, 4)), B=Listed(price=60))
    assert replayed(against_peers(evidence)).identical

    old = evidence.model_copy(deep=True)
    old.inputs = [id for id in evidence.inputs[:2] if context.store.get(id).tool == "get_key_metrics"]
    old.result.rows = [{name: row[name] for name in ("key", "pe_ratio", "market_cap")} for row in old.result.rows]
    old.result.values = {"median_pe_ratio": 25}
    context.store.put(old)
    outcome = replayed(f"The median is [25x](ev:{old.id}.median_pe_ratio).")
    assert outcome.identical and [each.tool for each in outcome.calculations].count("compare_companies") == 1


@on_recordings
def test_the_analysts_comparison_of_filed_figures_is_cited_throughout():
    answer = ask("Compare AAPL, NVDA and GOOGL", as_of=date(2025, 2, 14))
    apple, nvidia, _ = next(o for o in answer.rounds[-1] if o.call.name == "compare_companies").evidence.result.rows
    # Apple's four quarters of 2024, as its reports print them.
    assert apple["cy_revenue"] == (90_753 + 85_777 + 94_930 + 124_300) * MILLION
    assert nvidia["ltm_pe_ratio"] == pytest.approx(nvidia["pe_ratio"])
    assert "All multiples are on the prices of 14 February 2025" in answer.text and answer.doubtful == []
