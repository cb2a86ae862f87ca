"""A forecast's memo, its revisions and its saved cases, through the real loop and views, on Apple's fiscal 2024."""

import html
import io
import json
import re
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner
from django.urls import reverse

from agent import runs
from agent.evidence.session_store import SessionStore
from agent.models import StoredEvidence
from agent.tools.toolbox import new_context
from reports.exports import export
from tests.support.accounts import browser_of, member
from tests.support.messages import say, use
from tests.support.runs import answer, results
from vquant.cli import main

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("mirror")]
REVENUE = 391_035e6


class Modelled:
    def __init__(self, question="Build a model of AAPL"):
        owner = member("owner")
        self.run, self.client = answer(question, owner_id=owner.id), browser_of(owner)
        self.store = SessionStore(self.run.session_id)

    def get(self, route, **data):
        return self.client.get(reverse(route, args=[self.run.id, "E1"]), data)

    def post(self, route, data):
        return self.client.post(reverse(route, args=[self.run.id, "E1"]), data)

    def follow_up(self, question):
        run = answer(question, session=self.run.session)
        return run, self.store.get(run.calls.last().evidence_id)

    @property
    def saved(self):
        return list(StoredEvidence.objects.filter(tool="revise_forecast").values_list("name", flat=True))


def state(response):
    return json.loads(html.unescape(re.search('data-state="(.*?)"', response.text)[1]))


def named_value(workbook, name):
    book = openpyxl.load_workbook(io.BytesIO(workbook), data_only=True)
    ((sheet, cell),) = book.defined_names[name].destinations
    return book[sheet][cell].value


def assert_replays(run, tmp_path):
    (bundle := tmp_path / "bundle.zip").write_bytes(runs.bundle_of(run))
    result = CliRunner().invoke(main, ["replay", str(bundle)])
    assert result.exit_code == 0, result.output
    return result.output


def unconfirmed(run):
    claims = runs.answer_of(run).report.claims
    assert len(claims) > 100
    return [(c.text, c.reference, c.reason) for c in claims if c.verdict not in ("verified", "assumed")]


def test_the_memo_and_its_workbook_agree_and_the_bundle_replays(tmp_path):
    modelled = Modelled()
    first = runs.answer_of(modelled.run).report.claims[0]
    (workbook,) = modelled.store.get("E1").result.files
    assert first.text == f"${named_value(workbook.data, 'value_per_share'):.2f}"
    assert unconfirmed(modelled.run) == []
    assert "same     E1 forecast_company" in assert_replays(modelled.run, tmp_path)
    page = modelled.client.get(modelled.run.session.get_absolute_url()).text
    assert f"↓ {workbook.name}" in page and page.count("Change the assumptions") == 1


def test_follow_ups_change_one_assumption_each_and_replay(tmp_path):
    modelled = Modelled("Build a model of AAPL with a 10% discount rate")
    modelled.follow_up("What about 20% growth?")
    failed, _ = modelled.follow_up("What if terminal growth is 12%?")
    assert "must exceed terminal growth" in failed.answer
    run, revised = modelled.follow_up("And a 35% operating margin?")
    assert revised.result.values["discount_rate"] == 0.1
    assert revised.rows_by_key["FY2026"]["operating_income"] == pytest.approx(REVENUE * 1.2**2 * 0.35)
    assert unconfirmed(run) == []
    exported = export(runs.report_of(run), "xlsx").data
    assert named_value(exported, "value_per_share") == pytest.approx(revised.result.values["value_per_share"])
    assert f"same     {revised.id} revise_forecast" in assert_replays(run, tmp_path)
    assert modelled.client.get(reverse("earlier_run", args=[run.id])).text.count("Change the assumptions") == 1


def test_a_model_revises_one_year_and_is_told_what_holds(claude, tmp_path):
    claude.script = [
        say(use("forecast_company", symbol="AAPL", revenue_growth=0.1)),
        say(use("revise_forecast", forecast="E1", changes={"revenue_growth": {"FY2026": 0}})),
        say(use("revise_forecast", forecast="E2", changes={"revenue_growth": 0})),
        say("Done."),
    ]
    run = answer()
    _, revised, refused = run.calls.all()
    rows = SessionStore(run.session_id).get(revised.evidence_id).rows_by_key
    assert rows["FY2027"]["revenue"] == pytest.approx(REVENUE * 1.1**2)
    assert "Revised from E1" in results(claude.requests[2])[0]["content"]
    assert refused.failed and "is not a result of forecast_company" in refused.reply


def test_a_change_to_one_year_or_to_the_terminal_value_takes_effect_and_moves_nothing_else():
    context = new_context()
    given = {"symbol": "AAPL", "gross_margin": 0.5, "operating_expense_ratio": 0.1, "exit_multiple": 12}
    changes = {"operating_margin": {"FY2026": 0.2}, "terminal_growth": 0.01}
    first = context.run("forecast_company", given)
    revised = context.run("revise_forecast", {"forecast": first.id, "changes": changes}).result
    assert [row["operating_margin"] for row in revised.rows[-5:]] == pytest.approx([0.4, 0.2, 0.4, 0.4, 0.4])
    assert revised.values["implied_terminal_growth"] == 0.01


def test_an_edit_moves_the_statements_and_stores_nothing():
    modelled = Modelled()
    stored = StoredEvidence.objects.count()
    response = modelled.post("edit_case", {"revenue_growth": "10", "revenue_growth:FY2026": "0", "scenario": "bull"})
    assert f">{REVENUE * 1.13 * 1.03 / 1e6:,.0f}<" in response.text
    assert "Your case, not saved · bull" in response.text
    assert StoredEvidence.objects.count() == stored


@pytest.mark.parametrize(
    ("data", "field", "words"),
    [
        ({"tax_rate:FY2026": "lots"}, "tax_rate:FY2026", "FY2026: Type a number"),
        ({"discount_rate": "2"}, "discount_rate", "must exceed terminal growth"),
        ({"valuation_date": "1999-01-01"}, "valuation_date", "within the forecast"),
        ({"operating_margin": "30", "operating_expense_ratio": "10"}, "operating_margin", "Clear one"),
        ({"scenario": "best"}, "scenario", "must be one of"),
    ],
)
def test_a_bad_assumption_is_explained_at_its_field_and_gives_nothing(data, field, words):
    modelled = Modelled()
    response = modelled.post("save_case", data | {"then": "ask"})
    assert field in state(response)["invalid"] and words in state(response)["errors"][field.partition(":")[0]]
    assert "No value" in response.text and "HX-Trigger" not in response and modelled.saved == []
    assert modelled.get("case_workbook", **data).status_code == 422


def test_a_saved_case_is_kept_once_and_goes_where_the_session_does(tmp_path):
    modelled, typed = Modelled(), {"revenue_growth:FY2025": "8,5", "scenario": "bear", "case_name": "<b>Slow</b>"}
    report = runs.answer_of(modelled.run).report.markdown
    for data in (typed, typed, typed | {"case_name": ""}):
        assert "Saved case: &lt;b&gt;Slow" in modelled.post("save_case", data).text
    (case,) = modelled.saved
    assert 'name="revenue_growth:FY2025" value="8.5"' in modelled.get("cases", case=case).text
    assert runs.answer_of(modelled.run).report.markdown == report

    run, revised = modelled.follow_up(f"From the AAPL case {case}: what about a 30% operating margin?")
    assert revised.rows_by_key["FY2025"]["operating_income"] == pytest.approx(REVENUE * 1.055 * 0.28)
    assert f"same     {case} revise_forecast" in assert_replays(run, tmp_path)

    archive = zipfile.ZipFile(io.BytesIO(modelled.client.post(reverse("export_account")).getvalue()))
    assert any(name.endswith(f"/evidence/{case}.json") for name in archive.namelist())
    runs.delete_session(modelled.run.session)
    assert modelled.saved == [] and modelled.get("cases").status_code == 404


def test_only_a_forecast_has_cases():
    modelled = Modelled()
    assert modelled.client.get(reverse("cases", args=[modelled.run.id, "E2"])).status_code == 404
