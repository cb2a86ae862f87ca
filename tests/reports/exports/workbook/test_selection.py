from datetime import date, timedelta

import pytest

from agent.bundles.bundle import build
from agent.bundles.manifest import evidence_path
from agent.checking.reading import read
from agent.evidence.fields import MAX_INPUT_ROWS
from agent.evidence.result import Evidence, Result, Source
from reports.exports import export, forget, service
from reports.exports.workbook.selection import MAX_CELLS, MAX_DATA_SETS, select_data
from tests.support.exports import members, workbook
from tests.support.sharing import cached_exports


def stored(number, tool, inputs=(), **content):
    result = Result(title=f"Set {number}", source=Source(provider="test"), **content)
    return Evidence(id=f"E{number}", tool=tool, arguments={}, inputs=list(inputs), result=result)


def prices(number, days):
    rows = [{"key": str(date(1950, 1, 1) + timedelta(day)), "close": day + 1.5} for day in range(days)]
    return stored(number, "get_price_history", rows=rows)


def report_on(text, *evidence):
    return read(text, {each.id: each for each in evidence}.get)


def portfolio(positions, days):
    inputs = [stored(2, "read_file", rows=[{"key": "A", "quantity": 5}])]
    inputs += [prices(number, days) for number in range(3, 3 + positions)]
    risk = stored(1, "value_at_risk", [each.id for each in inputs], values={"var": 0.025}, units={"var": "fraction"})
    return report_on("The value at risk is [2.5%](ev:E1.var).", risk, *inputs)


@pytest.mark.parametrize("positions", [4, 200])
def test_a_portfolios_workbook_holds_its_results_and_points_to_the_bundle_for_its_prices(positions):
    exported = export(portfolio(positions, 600), "xlsx")
    book = workbook(exported.data)
    assert book.sheetnames == ["Report", "Sources", "Checked numbers", "E1 Set 1"]
    assert book["Checked numbers"]["C4"].value == "='E1 Set 1'!B5"
    assert book["Sources"].max_row == 3 + 2 + positions
    assert "bundle" in book["Sources"]["A2"].value and not exported.warnings


def test_one_day_of_a_long_series_takes_one_row():
    book = workbook(export(report_on("At [366.5](ev:E1.close[1951-01-01]).", prices(1, 15_500)), "xlsx").data)
    assert book["Checked numbers"]["C4"].value == "='E1 Set 1'!B5"
    assert book["E1 Set 1"]["B5"].value == 366.5 and book["E1 Set 1"].max_row < 10
    assert "Of its 15,500 rows" in book["Sources"]["G4"].value


def test_many_tables_and_data_sets_share_two_sheets_and_keep_their_formulas():
    def table(n):
        first, second = (f"E{n}.close[1950-01-0{day}]" for day in (1, 2))
        lines = [f"A | [1.5](ev:{first})", f"B | [2.5](ev:{second})", f"Total | [4.0](ev:{first}+{second})"]
        return f"## Part {n}\n\nItem | Close\n---|--:\n" + "\n".join(lines)

    data = export(report_on("\n\n".join(map(table, range(1, 13))), *(prices(n, 2) for n in range(1, 13))), "xlsx").data
    book = workbook(data)
    assert book.sheetnames == ["Report", "Tables", "Sources", "Checked numbers", "Data"]
    totals = [row[1] for row in book["Tables"].iter_rows() if row[0].value == "Total"]
    assert [cell.value for cell in totals] == [f"=SUM(B{cell.row - 2}:B{cell.row - 1})" for cell in totals]
    checked = [cell.value for cell in workbook(data, values=True)["Checked numbers"]["C"][3:]]
    assert sorted(checked) == sorted([1.5, 2.5, 4] * 12)
    links = [row[0].hyperlink.location for row in book["Report"].iter_rows() if row[0].hyperlink]
    assert [book["Tables"][link.partition("!")[2]].value for link in links] == [f"Part {n}" for n in range(1, 13)]


def test_reading_keeps_few_rows_of_inputs_but_the_bundle_and_a_later_citation_have_them_all():
    inputs = [prices(number, 30_000) for number in range(2, 8)]
    risk = stored(1, "value_at_risk", [each.id for each in inputs], values={"var": 2.5})
    text = "It is [2.5](ev:E1.var).\n\nIt closed at [366.5](ev:E2.close[1951-01-01])."
    report = report_on(text, risk, *inputs)
    assert [claim.status for claim in report.claims] == ["verified"] * 2
    assert sum(len(each.rows) for each in report.datasets if each.id != "E2") <= MAX_INPUT_ROWS
    assert [len(each.rows) for each in select_data(report)[0]] == [0, 1, 0, 0, 0, 0, 0]
    files = members(build(text, {each.id: each for each in (risk, *inputs)}.get))
    assert [Evidence.model_validate_json(files[evidence_path(each.id)]) for each in inputs] == inputs


def test_cited_data_shares_the_total_and_keeps_its_cited_and_last_rows():
    def items(number, count):
        return stored(number, "read_file", rows=[{"key": f"n{n}", "close": n + 1.5} for n in range(count)])

    text = "At [1.5](ev:E1.close[n0]), [2.5](ev:E2.close[n1]) and [1.5](ev:E3.close[n0])."
    datasets, remarks = select_data(report_on(text, items(1, 70_000), items(2, 70_000), items(3, 10)))
    assert [len(each.rows) for each in datasets] == [49_995, 49_995, 10]
    assert sum(2 * len(each.rows) for each in datasets) == MAX_CELLS
    assert [(each.rows[0]["close"], each.rows[-1]["close"]) for each in datasets[:2]] == [
        (1.5, 70_000.5),
        (2.5, 70_000.5),
    ]
    assert len(remarks) == 2 and "49,995 of its 70,000 rows" in remarks[0]


def test_a_number_whose_data_has_no_sheet_keeps_its_value():
    numbers = range(1, MAX_DATA_SETS + 2)
    text = "\n\n".join(f"It closed at [1.5](ev:E{number}.close[1950-01-01])." for number in numbers)
    book = workbook(export(report_on(text, *(prices(number, 1) for number in numbers)), "xlsx").data, values=True)
    assert sum(cell.value == "key" for cell in book["Data"]["A"]) == MAX_DATA_SETS
    assert [cell.value for cell in book["Checked numbers"]["C"][3:]] == [1.5] * len(numbers)


def test_other_formats_are_sent_no_rows(monkeypatch):
    jobs, run = [], service.office_worker.run
    monkeypatch.setattr(service.office_worker, "run", lambda job, seconds: jobs.append(job) or run(job, seconds))
    export(portfolio(2, 10), "html")
    assert [each.rows for each in jobs[0].report.datasets] == [[]] * 4


def test_a_cut_workbook_is_forgotten_with_its_report(home):
    report = report_on("[7](ev:E1.f7[a])", stored(1, "wide", rows=[{"key": "a"} | {f"f{n}": n for n in range(300)}]))
    assert export(report, "xlsx").warnings and cached_exports(home) == 1
    forget(report)
    assert cached_exports(home) == 0
