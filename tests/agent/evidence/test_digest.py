import csv

from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.digest import digest
from agent.evidence.result import Evidence, Passage, Result, Source
from agent.tools.toolbox import new_context


def evidence(**parts):
    return Evidence(id="E1", tool="t", arguments={}, result=Result(source=Source(provider="test"), **parts))


def test_a_long_series_shows_its_newest_whole_rows_and_says_how_to_read_the_rest():
    rows = [{"key": f"{year}-01-01", "close": year + 0.25} for year in range(1000, 3500)]
    *lines, closing = digest(evidence(rows=rows), 3_000).splitlines()
    shown = list(csv.DictReader(lines[1:]))
    assert shown == [{"key": row["key"], "close": str(row["close"])} for row in rows[-len(shown) :]]
    assert f"{2_500 - len(shown):,} of 2,500 rows" in closing
    assert 'evidence("E1")' in closing


def test_reading_on_reaches_every_row_once():
    context = new_context()
    context.store.put(evidence(rows=[{"key": f"S{number}", "size": number} for number in range(900)]))
    seen = []
    while len(seen) < 900:
        page = context.run("read_evidence", {"id": "E1", "offset": len(seen)}).result.output
        seen += [line for line in page.splitlines() if line.startswith("S")]
    assert seen == [f"S{number},{number}" for number in range(900)]


words = st.text(max_size=12) | st.text(min_size=1, max_size=5).map(lambda text: text * 900)
records = st.dictionaries(words, st.none() | st.floats() | st.integers() | words, max_size=8)


@given(values=records, row=records, count=st.integers(0, 300), notes=st.lists(words, max_size=9), text=words)
def test_no_result_exceeds_the_limit(values, row, count, notes, text):
    parts = {"values": values, "rows": [row] * count, "notes": notes, "passages": [Passage(text=text)], "title": text}
    assert len(digest(evidence(**parts, units=dict.fromkeys(values, "USD")), 3_000)) <= 3_000
