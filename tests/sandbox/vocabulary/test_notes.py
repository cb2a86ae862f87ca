import copy
import json

import pytest

from agent.evidence.result import Evidence, Result, Source
from reports.document import Dataset, Report
from sandbox.vocabulary.notes import Note, distinct, subjects_by_note

LEASES = Note("Debt includes leases.", "caveat", ["total_debt"], ["FY2024"])


def evidence_with(*notes):
    return Evidence(id="E1", tool="t", arguments={}, result=Result(source=Source(provider="sec"), notes=list(notes)))


def test_a_kind_survives_storage_whatever_the_wording():
    stored = evidence_with(LEASES, "Fell back on old habits.").model_dump_json()
    caveat, remark = copy.deepcopy(Evidence.model_validate_json(stored)).result.notes
    assert (caveat, caveat.kind, caveat.fields, caveat.rows) == (LEASES, "caveat", ("total_debt",), ("FY2024",))
    assert remark.kind == "remark"


def test_a_tools_json_has_only_strings():
    given = json.loads(evidence_with(LEASES).result.public_json())
    assert given["notes"] == ["Debt includes leases."] and "note_details" not in given


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("Fell back to sec. FMP refused the key.", {"kind": "fallback"}),
        ("The jump on 2024-06-10 looks like an unadjusted 10-for-1 split.", {"kind": "suspect"}),
        ("Sample data, not live: A prices end on 2025-02-14.", {"kind": "sample", "mentions": ("A", "2025-02-14")}),
        ("Expiries: 2025-11-07, 2025-11-14.", {"kind": "expiries", "mentions": ("2025-11-07", "2025-11-14")}),
        ("cash (FY2024, FY2023), ebitda: as filed.", {"kind": "remark"}),
        ("Left out: ZZZQ. It was not found.", {"kind": "remark"}),
    ],
)
def test_the_first_releases_bare_strings_get_their_kinds(text, details):
    stored = json.dumps({"id": "E1", "tool": "t", "title": "", "provider": "sec", "notes": [text]})
    (note,) = Dataset.model_validate_json(stored).notes
    assert (note, note.details) == (text, details)


def test_copies_of_a_note_are_merged_and_lose_no_figure():
    (merged,) = distinct([LEASES, LEASES.but(fields=["net_debt"], rows=())])
    assert (merged.fields, merged.rows) == (("total_debt", "net_debt"), ())
    assert subjects_by_note({"A": [LEASES, LEASES], "B": ["Old.", LEASES]}) == {LEASES: ["A", "B"], "Old.": ["B"]}


def test_a_report_that_the_first_release_shared_still_knows_that_a_provider_fell_back():
    dataset = {"id": "E1", "tool": "t", "title": "", "provider": "sec", "notes": ["Fell back to sec."]}
    stored = json.dumps({"title": "", "markdown": "", "html": "<p>Text</p>", "datasets": [dataset]})
    assert Report.model_validate_json(stored).datasets[0].fell_back
