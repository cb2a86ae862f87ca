"""How soon the model's text is on the page, and how the bytes sent grow with the report.

A scripted model streams numbered words to the real server, and Chromium watches the page. Latency runs from a word's
leaving the model to its entering the DOM, on one clock, at 100 words a second. For the bytes, both reports stream
at 500 words a second, and every WebSocket frame is counted, the finished report included.
"""

import os
import statistics
import tempfile
import time

from playwright.sync_api import Page, sync_playwright

from benchmarks.reporting import report
from tests.support.messages import MessagesServer, say
from tests.support.site import Site, ask, launch_chromium

WORD_LENGTH = 8
WATCH = """() => {
  window.seen = {};
  new MutationObserver((changes) => {
    const now = Date.now();
    for (const change of changes) for (const node of change.addedNodes)
      for (const word of node.textContent.match(/w[a-j]{5}/g) ?? []) seen[word] ??= now;
  }).observe(document.getElementById("runs"), { childList: true, subtree: true });
}"""


def prose(words: int) -> str:
    letters = str.maketrans("0123456789", "abcdefghij")
    return "".join(
        f"w{number:05}".translate(letters) + ("\n\n" if number % 80 == 79 else ", ") for number in range(words)
    )


def stream(page: Page, server: MessagesServer, words: int, per_piece: int, pace: float) -> tuple[list[float], int]:
    """Each word's latency in ms, and the bytes received."""
    sent: dict[str, float] = {}
    sizes: list[int] = []

    def count(socket):
        socket.on("framereceived", lambda frame: sizes.append(len(frame.encode())))

    page.on("websocket", count)
    server.on_piece = lambda piece: sent.update({piece[:6]: time.time() * 1000})
    server.release.clear()
    server.script = [say(prose(words), piece=WORD_LENGTH * per_piece, pace=pace, hold_at="w")]
    finished = page.locator(".run-foot").count()
    page.evaluate(WATCH)
    ask(page, "Write")
    page.wait_for_selector(".working:has-text('Thinking')")
    server.release.set()
    page.locator(".run-foot").nth(finished).wait_for(timeout=300_000)
    page.remove_listener("websocket", count)
    seen = page.evaluate("seen")
    return [seen[word] - moment for word, moment in sent.items()], sum(sizes)


def main() -> None:
    with MessagesServer() as server, tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ.update(VQUANT_PROVIDERS="sample", ANTHROPIC_BASE_URL=server.url, VQUANT_REVIEW="off")
        with Site(home) as site:
            page = launch_chromium(playwright).new_page()
            site.create_admin(page)
            server.script = [say("Ready.")]
            ask(page, "Warm up")
            page.wait_for_selector(".run-foot")
            latencies, _ = stream(page, server, 1_000, 1, 0.01)
            short, long = (stream(page, server, words, 10, 0.02)[1] for words in (2_000, 20_000))
    print(f"Median latency {statistics.median(latencies):.0f} ms; {short:,} bytes for 2,000 words, {long:,} for 20,000")
    report("Text reaches the page, 95th percentile in ms", statistics.quantiles(latencies, n=20)[-1], at_most=150)
    report("Bytes a word at 20,000 words, over those at 2,000", long / short / 10, at_most=1.2)


if __name__ == "__main__":
    main()
