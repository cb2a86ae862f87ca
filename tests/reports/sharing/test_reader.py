import re
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from lxml import html

from agent.models import LedgerEntry
from agent.publishing import publish
from reports.models import Share
from tests.support.evidence import picture
from tests.support.exports import pdf_text
from tests.support.sharing import cached_exports, finished, visitor

PARTS = ("", "figures/E7-1.png", "report.pdf")


def read(share, part="", client=None, **options):
    return (client or visitor()).get(share.get_absolute_url() + part, **options)


def tags(response):
    found = html.fromstring(response.text).xpath("//meta[@content]")
    return {tag.get("property") or tag.get("name"): tag.get("content") for tag in found}


def test_a_stranger_reads_the_report_and_the_source_of_each_number(share):
    assert re.fullmatch("/s/[A-Za-z0-9]{8}/", share.get_absolute_url())
    page = html.fromstring(read(share).text)
    numbers = page.xpath("//button[@data-claim]")
    cards = {number.text: page.get_element_by_id(number.get("popovertarget")).text_content() for number in numbers}
    assert len(cards) == 9
    assert "130,497,000,000" in cards["$130.5B"]
    assert "10-K filed 2025-02-26" in cards["$130.5B"]
    assert "Source: $50.00" in cards["$57.00"]
    assert "approximately 36,000 employees" in cards["36,000"]
    assert read(share, "figures/E7-1.png").content == picture()


def test_preview_tags_name_the_public_address_and_own_up_to_doubts(share, settings):
    settings.PUBLIC_URL = "https://research.example"
    found = tags(read(share))
    assert found["og:title"] == "NVIDIA and Halvern"
    assert found["og:image"] == f"https://research.example/s/{share.id}/figures/E7-1.png"
    assert found["og:description"] == (
        "Uses sample data. FY2025 revenue was $130.5B, up 114%. "
        "Numbers: 5 confirmed, 1 digits only, 1 mismatch, 1 unsourced, 1 assumed."
    )
    assert "noindex" in found["robots"]


@pytest.mark.parametrize("words", range(44, 54, 2))
def test_a_preview_never_shows_a_wrong_number_without_its_correction(words):
    preview = publish(finished(f"# T\n\n{'word ' * words}at [$57.00](ev:E2.price) and so on {'and on ' * 9}")).preview
    assert ("$57.00" in preview) == ("$50.00]" in preview)


def test_nothing_of_a_share_is_indexed_or_cached(share):
    for response in (read(share), read(share, "figures/E7-1.png"), visitor().get("/gallery/")):
        assert "noindex" in response["X-Robots-Tag"]
        assert "no-store" in response["Cache-Control"]


def test_views_count_readers_but_not_the_owner_or_figures(share):
    for client in (visitor(), visitor("reader"), visitor("owner")):
        read(share, client=client)
        read(share, "figures/E7-1.png", client)
        client.head(share.get_absolute_url())
    assert Share.objects.get().views == 2


def test_an_expired_link_looks_like_one_that_never_was(share):
    Share.objects.update(expires_at=timezone.now() - timedelta(seconds=1), listed=True)
    unknown = visitor().get("/s/AAAAAAAA/")
    for part in PARTS:
        assert (read(share, part).status_code, read(share, part).text) == (404, unknown.text)
    assert visitor("reader").post(f"/s/{share.id}/continue/").status_code == 404
    assert share.title not in visitor().get("/gallery/").text


@pytest.mark.parametrize("name", ["E7-2.png", "..%2F..%2Fsecret-key", "%00.png", "..", "a" * 300 + ".png"])
def test_a_figure_that_the_report_lacks_is_not_found(share, name):
    assert read(share, f"figures/{name}").status_code == 404


def test_after_thirty_guesses_even_a_right_one_is_refused(share, monkeypatch):
    guesser = visitor(REMOTE_ADDR="2001:db8::1")
    assert {guesser.get(f"/s/guess{n:03}/{PARTS[n % 3]}").status_code for n in range(30)} == {404}
    refused = read(share, client=guesser)
    assert (refused.status_code, refused["Retry-After"]) == (429, "600")
    assert read(share, REMOTE_ADDR="2001:db8::2").status_code == 429
    assert read(share, client=visitor("owner"), REMOTE_ADDR="2001:db8::1").status_code == 200
    assert read(share).status_code == 200
    monkeypatch.setattr("reports.sharing.gate.time", lambda: 1_800_000_600)
    assert read(share, client=guesser).status_code == 200


@pytest.mark.needs("chromium", "pdftotext")
def test_the_pdf_is_made_once_is_limited_and_calls_no_model(claude, monkeypatch, home):
    monkeypatch.setenv("VQUANT_FIRM", "Halvern Capital")
    share = publish(finished())
    responses = [read(share, "report.pdf") for _ in range(11)]
    assert [response.status_code for response in responses] == [200] * 10 + [429]
    assert "Ada Analyst · Halvern Capital" in pdf_text(responses[0].content)
    assert cached_exports(home) == 1
    assert read(share).status_code == 200
    assert (claude.requests, LedgerEntry.objects.count()) == ([], 0)


def test_only_the_owner_learns_why_a_pdf_failed(share, monkeypatch):
    monkeypatch.setenv("VQUANT_CHROMIUM", "/opt/private/chrome")
    assert read(share, "report.pdf").status_code == 503
    assert "/opt/private" not in read(share, "report.pdf").text
    assert "/opt/private" in read(share, "report.pdf", visitor("owner")).text


def test_the_gallery_shows_only_what_was_listed(monkeypatch):
    monkeypatch.setattr("reports.sharing.reader.GALLERY_PAGE", 1)
    older, hidden, newer = (publish(finished(), listed=listed) for listed in (True, False, True))
    first, second = (visitor().get("/gallery/", {"page": page}).text for page in ("nonsense", 2))
    assert (newer.id in first, older.id in first, older.id in second) == (True, False, True)
    assert hidden.id not in first + second


def test_markup_in_a_title_stays_text():
    title = '"><script>alert(1)</script>'
    written = title.replace("<", "\\<")
    share = publish(finished(f"# {written}\n\n{written}"), listed=True)
    for response in (read(share), visitor().get("/gallery/"), visitor("owner").get("/shares/")):
        assert "<script>alert" not in response.text
    assert tags(read(share))["og:title"] == title


@pytest.mark.needs("chromium", "pdftotext")
def test_a_figure_lost_from_storage_leaves_its_caption_in_the_pdf(share):
    default_storage.delete(f"{share.folder}/E7-1.png")
    assert "Closes" in pdf_text(read(share, "report.pdf").content)
