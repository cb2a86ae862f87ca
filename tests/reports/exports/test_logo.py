import io

import pytest
from PIL import Image
from pypdf import PdfReader

from reports.exports import export
from reports.exports.logo import Logo, encode_logo
from reports.markdown import read_markdown
from tests.support.exports import members, picture


def picture_sizes(data):
    if data.startswith(b"%PDF"):
        return [each.image.size for each in PdfReader(io.BytesIO(data)).pages[0].images]
    return [Image.open(io.BytesIO(png)).size for name, png in members(data).items() if name.endswith(".png")]


@pytest.mark.needs("chromium", "pdflatex")
@pytest.mark.parametrize("format", ["pdf", "docx", "pptx", "beamer"])
def test_the_logo_is_shown_and_a_new_one_is_not_hidden_by_the_cache(format):
    report = read_markdown("# A note\n\nWords.")
    for size in [(300, 80), (60, 60)]:
        assert picture_sizes(export(report, format, logo=encode_logo(picture(size))).data) == [size]


def test_sixteen_bit_grey_keeps_its_shade():
    Image.new("I;16", (8, 8), 257 * 100).save(png := io.BytesIO(), "PNG")
    kept = Image.open(io.BytesIO(Logo.fitted(encode_logo(png.getvalue())).png))
    assert kept.getpixel((0, 0)) == pytest.approx((100, 100, 100, 255), abs=1)
