from hypothesis import given, settings
from hypothesis import strategies as st

from reports.blocks import Level, Paragraph, Span, Table, plain
from reports.exports.slides import layout, lines

words = st.lists(st.sampled_from(["a", "1,234.5", "margin", "W" * 40]), min_size=1, max_size=4).map(" ".join)
texts = st.builds(lambda text, times: " ".join([text] * times), words, st.sampled_from([1, 1, 1, 8, 60]))


def letters(spans):
    return plain(spans).replace(" ", "")


@settings(max_examples=25)
@given(st.lists(texts, min_size=1, max_size=12))
def test_paragraphs_of_any_length_fit_their_slides_and_lose_nothing(paragraphs):
    pages = layout.paginate(
        [
            item
            for text in paragraphs
            for item in layout.items(Paragraph([Span(text)], within=(Level("bullet"),), opens=1))
        ]
    )
    assert all(sum(item.height + layout.GAP for item in page) - layout.GAP <= layout.BODY_HEIGHT for page in pages)
    assert "".join(letters(item.spans) for page in pages for item in page) == "".join(paragraphs).replace(" ", "")


@settings(max_examples=15)
@given(st.integers(1, 14), st.lists(texts, min_size=1, max_size=12))
def test_tables_of_any_shape_fit_their_slides_and_lose_nothing(columns, cells):
    rows = [[[Span("Head")]] * columns, *([[Span("7")]] * (columns - 1) + [[Span(cell)]] for cell in cells)]
    grids = [grid for page in layout.paginate(layout.items(Table(rows, ["left"] * columns))) for grid in page]
    assert all(grid.height <= layout.BODY_HEIGHT and sum(grid.widths) <= layout.WIDTH + 0.01 for grid in grids)
    shown = "".join(letters(cell) for grid in grids for row in grid.rows[1:] for cell in row)
    assert shown.replace("7", "") == "".join(cells).replace(" ", "")


def test_a_caption_stays_with_its_table():
    table = Table([[[Span("x")]]] * 6, ["left"], caption=[Span("Caption")])
    content = [*layout.items(Paragraph([Span("line")])) * 7, *layout.items(table)]
    assert isinstance(layout.paginate(content)[-1][-2], layout.Text)


def test_abbreviations_and_decimals_end_no_sentence():
    found = lines.sentences([Span("Acme Inc. Sold $3.5B in the U.S. Midwest vs. Europe. It grew.")])
    assert list(map(plain, found)) == ["Acme Inc. Sold $3.5B in the U.S. Midwest vs. Europe.", "It grew."]
