"""An earlier report with a number of each verdict. The figures are from NVIDIA's 10-K for fiscal 2025."""

from datetime import UTC, datetime

from agent import runs
from agent.evidence.result import Evidence, Result, Source
from agent.evidence.session_store import SessionStore
from agent.models import Session

THEN = datetime(2025, 3, 3, 12, tzinfo=UTC)
ANSWER = """# NVDA has a moat

NVDA's revenue was [$130.5B](ev:E1.revenue[FY2025]) in FY2025, up [](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1).
It trades at [$50.00](ev:E2.price). Net income was [$72.9B](ev:E1.net_income[FY2025]) in FY2025.

My target is $57.25, and the price was [$61.50](ev:E2.price). I discount at [9.25%](ev:assumed).
"""


def earlier_report(owner, text=ANSWER):
    session = Session.objects.create(owner=owner, title="NVDA", evidence_count=2, created_at=THEN)
    run = session.runs.create(question="Review NVDA", status="done", answer=text, created_at=THEN, finished_at=THEN)
    rows = [
        {"key": "FY2024", "revenue": 60_922e6, "net_income": 29_760e6},
        {"key": "FY2025", "revenue": 130_497e6, "net_income": 72_880e6, "doubtful": {"net_income": "It failed."}},
    ]
    source, units = (
        Source(provider="test", as_of="2025-03-03"),
        dict.fromkeys(("revenue", "net_income", "price"), "USD"),
    )
    results = {
        "get_income_statement": Result(values={"symbol": "NVDA"}, rows=rows, units=units, source=source),
        "get_quote": Result(values={"symbol": "NVDA", "price": 50.0}, units=units, source=source),
    }
    message = session.messages.create(run=run, step="1", role="assistant", content=[])
    for number, (tool, result) in enumerate(results.items(), 1):
        SessionStore(session.id).put(Evidence(id=f"E{number}", tool=tool, arguments={"symbol": "NVDA"}, result=result))
        run.calls.create(message=message, name=tool, arguments={"symbol": "NVDA"}, evidence_id=f"E{number}")
    run.events.create(type="done", data={"status": "done"})
    runs.answer_of(run)
    return run
