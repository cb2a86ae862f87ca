import re

import pytest
from lxml import html

from reports.markdown import split_settled
from reports.privacy import public_copy
from tests.support.analyst import ask
from tests.support.evidence import checked, make, picture, statuses


def grid(markdown, *more):
    page = html.fromstring(checked(markdown, *more).html)
    return [[cell.text_content() for cell in row] for row in page.iter("tr")]


def test_a_statement_has_periods_as_columns_and_units_in_its_labels():
    assert grid("![Income](table:E1?fields=revenue,eps_diluted&last=2)") == [
        ["Period", "FY2024", "FY2025"],
        ["Revenue ($M)", "60,922", "130,497"],
        ["Diluted EPS ($)", "1.19", "2.94"],
    ]


def test_every_amount_in_a_cash_flow_statement_is_in_millions():
    rows = [{"key": "FY2025", "operating_cash_flow": 64_089e6, "dividends_paid": 834e6}]
    flows = make("E9", rows=rows, units={"operating_cash_flow": "USD", "dividends_paid": "USD"})
    assert grid("![](table:E9)", flows)[1:] == [["Operating cash flow ($M)", "64,089"], ["Dividends paid ($M)", "834"]]


def test_the_built_in_analysts_nvda_report_has_no_mismatch_and_nothing_unsourced(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    claims = ask("Give me a full analysis of NVDA").claims
    assert {claim.status for claim in claims} <= {"verified", "assumed"}
    revenue = next(claim for claim in claims if claim.reference.endswith(".revenue[FY2025]"))
    assert (revenue.value, revenue.cited[0].form) == (130_497e6, "10-K")


def test_projection_years_and_rates_in_field_names_read_as_words():
    projection = make("E9", rows=[{"key": "year_1", "growth_1_5pct": 7}])
    assert grid("![](table:E9)", projection) == [["Item", "Growth 1.5%"], ["Year 1", "7"]]


def test_each_placed_cell_is_a_claim_that_leads_to_its_filing():
    [claim] = checked("![](table:E1?fields=revenue&rows=FY2025)").claims
    assert (claim.status, claim.reference, claim.value) == ("verified", "E1.revenue[FY2025]", 130_497e6)
    assert claim.cited[0].form == "10-K"


def test_rows_in_different_currencies_each_show_their_own():
    assert grid("![](table:E3)") == [
        ["Symbol", "Market cap", "Weight"],
        ["HVC-B", "$4.80B", "60.0%"],
        ["OSTR.L", "£21.0B", "40.0%"],
    ]


def test_a_result_with_no_rows_shows_its_values_and_marks_the_assumed():
    assert grid("![](table:E2?fields=price,change_percent)")[1:] == [["Price", "$50.00"], ["Change", "−12.0%"]]
    assert statuses("![](table:E7?fields=fair_value,target)") == ["verified", "assumed"]


@pytest.mark.parametrize("evidence_id", ["E1", "E2", "E3", "E4", "E7", "E8"])
def test_a_placed_table_typed_out_with_its_references_checks_the_same(evidence_id):
    report = checked(f"![](table:{evidence_id})")
    claims = iter(report.claims)
    rows = [
        [f"[{cell.text_content()}](ev:{next(claims).reference})" if len(cell) else cell.text or "" for cell in row]
        for row in html.fromstring(report.html).iter("tr")
    ]
    typed = "\n".join(f"|{'|'.join(row)}|" for row in [rows[0], ["-"] * len(rows[0]), *rows[1:]])
    assert [(c.text, c.status) for c in checked(typed).claims if c.reference] == [
        (c.text, c.status) for c in report.claims
    ]


def test_a_long_history_shows_its_latest_rows_and_says_so():
    prices = make("E9", rows=[{"key": f"{year}-01-02", "close": year / 10} for year in range(1900, 2000)])
    assert grid("![](table:E9)", prices)[-1] == ["1999-01-02", "199.90"]
    assert "The latest 60 of 100 rows." in checked("![](table:E9)", prices).html


def test_text_from_a_provider_stays_text_in_a_table():
    news = make("E9", rows=[{"key": "1", "title": "<b>Up</b> | [$5](ev:E2.price) *now*"}])
    report = checked("![](table:E9)", news)
    assert grid("![](table:E9)", news) == grid(report.markdown) == [["Title"], ["<b>Up</b> | [$5](ev:E2.price) *now*"]]


def test_what_cannot_be_placed_shows_its_caption_and_a_notice():
    report = checked("![Margins](table:E1?fields=margin)\n\n![Fan](figure:E7.2)")
    assert html.fromstring(report.html).text_content().split() == ["Margins", "Fan"]
    assert report.notices[1:] == [
        "A table could not be shown. E1 has none of the fields asked for.",
        "A figure could not be shown. E7 has no figure 2.",
    ]


def test_a_figure_gets_a_safe_name_and_its_own_caption():
    report = checked("See ![](figure:E7.1) and again ![Two](figure:E7.1).")
    assert [(figure.name, figure.data) for figure in report.figures] == [("E7-1.png", picture())]
    assert "\n\n![Closes](figures/E7-1.png)\n\n" in report.markdown


def test_the_inputs_of_a_calculation_are_datasets_and_their_sample_data_is_announced():
    report = checked("# Halvern\n\nWorth [$61.24](ev:E7.fair_value).")
    assert [(dataset.id, len(dataset.rows)) for dataset in report.datasets] == [("E7", 0), ("E8", 3)]
    assert report.datasets[0].assumptions == ["Target 57"]
    assert "sample data that ends on 2025-02-14" in report.notices[0]
    opening = f"# Halvern\n\n> Data: Sample data as of 2025-02-14.\n\n> {report.notices[0]}"
    assert report.markdown.startswith(f"{opening}\n\nWorth $61.24.\n\n## Sources and checks")


def test_stale_data_is_announced_with_its_end_date():
    old = make("E9", values={"price": 5}, source={"stale": True, "as_of": "2025-02-27"})
    assert re.search("stale.*2025-03-01.*ends on 2025-02-27", checked("[5](ev:E9.price)", old).notices[0])


def test_a_report_past_the_limits_is_still_delivered_and_says_it_is_unchecked():
    report = checked(">" * 200 + " $5 <b>")
    assert "$5 &lt;b&gt;" in report.html
    assert "none of its numbers was checked" in report.notices[0]


def test_a_public_copy_keeps_cited_values_and_nothing_else_of_the_data_or_an_upload():
    upload = make(
        "E9", provider="file", title="secret.pdf", passages=[{"text": "A secret $12.5M bid.", "title": "secret"}]
    )
    derived = make("E10", inputs=["E9"], title="secret.pdf risk", values={"x": 2.5}, calculation={"code": "'secret'"})
    report = checked("[$130.5B](ev:E1.revenue[FY2025]), a [$12.5M](ev:E9) bid, [2.5](ev:E10.x)", upload, derived)
    public = public_copy(report).model_dump_json()
    assert "secret" not in public
    assert "60922" not in public
    assert [claim.cited[0].value for claim in public_copy(report).claims] == [130_497e6, 12.5e6, 2.5]
    assert "secret" in report.model_dump_json()


STREAMED = r"""# NVDA

Revenue was **[$130.5B](ev:E1.revenue[FY2025])**, up [114%](ev:(E1.revenue[FY2025]/E1.revenue[FY2024])-1), where
\(g = \frac{a}{b}\) and $\sigma_t^2$ hold. See [the filing](https://example.com/a).

![Income [FY]](table:E1?fields=revenue&rows=FY2025)

\[
EV = \sum_t x_t
\]

$$y = \beta x$$

In millions:

| Item | FY2025 |
|--|--:|
| Revenue | [$130,497](ev:E1.revenue[FY2025]) |

1. One

2. Two
   - Inner

```python
x = 1

y = 2
```

The end of the report.
"""


def test_no_prefix_of_a_report_shows_raw_syntax_or_a_false_mismatch():
    for end in range(len(STREAMED)):
        report = checked(STREAMED[:end], partial=True)
        text = html.fromstring(f"<div>{report.html}</div>").text_content()
        assert not re.search(r"ev:|table:|\]\(|\\|\$\$|\||\*\*|\[\$|https", text), STREAMED[:end]
        assert {claim.status for claim in report.claims} <= {"verified"}, STREAMED[:end]


def test_settled_pieces_read_as_the_whole_does():
    pieces, done = [], 0
    for end in range(len(STREAMED) + 1):
        settled, tail = split_settled(STREAMED[done:end])
        assert settled + tail == STREAMED[done:end]
        pieces, done = pieces + [settled] * bool(settled), done + len(settled)

    def plain(text):
        return re.sub(r'data-claim="\d+"|\s', "", checked(text).html)

    assert len(pieces) >= 6
    assert "".join(map(plain, [*pieces, STREAMED[done:]])) == plain(STREAMED)
