from datetime import date, timedelta

from agent.bundles.bundle import build
from agent.bundles.manifest import evidence_path
from agent.checking.reading import read
from agent.evidence.fields import MAX_INPUT_ROWS
from agent.evidence.result import Evidence, Result, Source
from reports.exports import export, forget, service
from reports.exports.workbook.selection import MAX_CELLS, MAX_SHEETS, select_data
from tests.support.exports import members, text_of, workbook
from tests.support.sharing import cached_exports


def stored(number, tool, inputs=(), **content):
    result = Result(title=f"Set {number}", source=Source(provider="test"), **content)
    return Evidence(id=f"E{number}", tool=tool, arguments={}, inputs=list(inputs), result=result)


def prices(number, days):
    rows = [{"key": str(date(1800, 1, 1) + timedelta(day)), "close": day + 1.5} for day in range(days)]
    return stored(number, "get_price_history", rows=rows)


def report_on(text, *evidence):
    return read(text, {each.id: each for each in evidence}.get)


def portfolio(positions, days):
    inputs = [stored(2, "read_file", rows=[{"key": "A", "quantity": 5}])]
    inputs += [prices(number, days) for number in range(3, 3 + positions)]
    risk = stored(1, "value_at_risk", [each.id for each in inputs], values={"var": 0.025}, units={"var": "fraction"})
    return report_on("The value at risk is [2.5%](ev:E1.var).", risk, *inputs)


def test_a_large_portfolios_workbook_holds_its_results_and_points_to_the_bundle_for_its_prices():
    exported = export(portfolio(200, 600), "xlsx")
    book = workbook(exported.data)
    assert book.sheetnames == ["Report", "Sources", "Checked numbers", "E1 Set 1", "E2 Set 2"]
    assert book["Checked numbers"]["C4"].value == "='E1 Set 1'!B5"
    assert book["Sources"].max_row == 3 + 202
    [warning] = exported.warnings
    assert all(words in warning for words in ("200,000 cells", "200 of the 202 data sets", "bundle"))
    assert warning in text_of(exported.data, "xlsx").partition("The value at risk")[0]


def test_reading_keeps_few_rows_of_inputs_but_the_bundle_and_a_later_citation_have_them_all():
    inputs = [prices(number, 30_000) for number in range(2, 8)]
    risk = stored(1, "value_at_risk", [each.id for each in inputs], values={"var": 2.5})
    text = "It is [2.5](ev:E1.var).\n\nIt closed at [366.5](ev:E2.close[1801-01-01])."
    report = report_on(text, risk, *inputs)
    assert [claim.status for claim in report.claims] == ["verified"] * 2
    assert sum(len(each.rows) for each in report.datasets if each.id != "E2") <= MAX_INPUT_ROWS
    assert [len(each.rows) for each in select_data(report)[0]] == [0, 30_000, 0, 0, 0, 0, 0]
    files = members(build(text, {each.id: each for each in (risk, *inputs)}.get))
    assert [Evidence.model_validate_json(files[evidence_path(each.id)]) for each in inputs] == inputs


def test_a_small_portfolios_workbook_holds_everything():
    report = portfolio(4, 6_000)
    assert select_data(report) == (report.datasets, [])


def test_cited_data_shares_the_total_and_keeps_its_cited_and_last_rows():
    text = "At [1.5](ev:E1.close[1800-01-01]), [2.5](ev:E2.close[1800-01-02]) and [1.5](ev:E3.close[1800-01-01])."
    datasets, remarks = select_data(report_on(text, prices(1, 70_000), prices(2, 70_000), prices(3, 10)))
    assert [len(each.rows) for each in datasets] == [49_995, 49_995, 10]
    assert sum(2 * len(each.rows) for each in datasets) == MAX_CELLS
    assert [(each.rows[0]["close"], each.rows[-1]["close"]) for each in datasets[:2]] == [
        (1.5, 70_000.5),
        (2.5, 70_000.5),
    ]
    assert len(remarks) == 2 and "49,995 of its 70,000 rows" in remarks[0]


def test_a_number_whose_data_has_no_sheet_keeps_its_value():
    numbers = range(1, MAX_SHEETS + 2)
    text = "\n\n".join(f"It closed at [1.5](ev:E{number}.close[1800-01-01])." for number in numbers)
    book = workbook(export(report_on(text, *(prices(number, 1) for number in numbers)), "xlsx").data, values=True)
    assert len(book.sheetnames) == 3 + MAX_SHEETS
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
