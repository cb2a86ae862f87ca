from hypothesis import given
from hypothesis import strategies as st

from agent.market.sec.tables import Cell, table_rows


def cells(*texts):
    return [Cell(text) for text in texts]


def test_signs_and_brackets_rejoin_their_figures_under_the_right_heading():
    heading = [Cell("", rows=2), Cell("Year ended", columns=7)]
    years = [Cell("2024", columns=3), Cell(""), Cell("2023", columns=3)]
    rows = [cells("Loss", "$", "(5", ")", "", "$", "7", ""), cells("Tax", "", "", "", "", "", "2", "%")]
    assert table_rows([heading, years, *rows]) == [
        ["", "Year ended", "Year ended"],
        ["", "2024", "2023"],
        ["Loss", "$(5)", "$7"],
        ["Tax", "", "2%"],
    ]


@given(st.lists(st.lists(st.tuples(st.booleans(), st.integers(1, 4), st.integers(1, 3)), max_size=6), max_size=6))
def test_no_figure_is_lost_or_repeated_whatever_the_spans(layout):
    rows = [[Cell(f"{r}.{c}" * full, *spans) for c, (full, *spans) in enumerate(row)] for r, row in enumerate(layout)]
    table = table_rows(rows)
    assert " ".join(text for row in table for text in row).split() == [c.text for row in rows for c in row if c.text]
    assert len({len(row) for row in table}) <= 1
