"""Write the data folder that later releases must open: `python -m tests.releases.make tests/releases/format-N.zip`.

It holds no market data. The upload is a made-up series, and a scripted model writes the first answer.
"""

import os
import sqlite3
import sys
import tempfile
import zipfile
from datetime import date, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.messages import MessagesServer, say, thinking, use
from tests.support.site import Site, ask, launch_chromium

UPLOAD = "Date,Close\n" + "".join(f"{date(2024, 1, 1) + timedelta(days=day)},{100 + day}\n" for day in range(22))
CODE = """
def main():
    close = market.get_price_history("made-up.csv")["close"]
    close.plot(title="A made-up series")
    return {"gain": close.iloc[-1] / close.iloc[0] - 1, "units": {"gain": "fraction"}}
"""
REPORT = """# A made-up series

It gained [21%](ev:E1.gain). A call is worth [10.45](ev:E2.price), and not [11.45](ev:E2.price).

![A made-up series](figure:E1.1)
"""
OPTION = {"kind": "call", "spot": 100, "strike": 100, "years": 1, "rate": 0.05, "volatility": 0.2}
USAGE = {"input_tokens": 1_000, "output_tokens": 500}


def use_the_product(home, page):
    with MessagesServer() as model, Site(home, ANTHROPIC_BASE_URL=model.url) as site:
        model.script = [
            say(thinking("Read the file."), use("run_python", code=CODE), use("price_option", **OPTION), usage=USAGE),
            say(REPORT, usage=USAGE),
        ]
        site.create_admin(page)
        page.set_input_files("[name=files]", {"name": "made-up.csv", "mimeType": "text/csv", "buffer": UPLOAD.encode()})
        ask(page, "How did this do?")
        bundle_address = page.get_attribute("[data-export$='bundle.zip']", "data-export")
        run_address = site.url + bundle_address.removesuffix("bundle.zip")
        token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
        assert page.request.post(f"{run_address}share/", form={"csrfmiddlewaretoken": token}).ok
        bundle = page.request.get(site.url + bundle_address).body()
    with Site(home) as site:
        page.goto(site.url)
        ask(page, "Price a 1-year call with spot 100, strike 100, volatility 20% and rate 5%")
        page.wait_for_selector(".run-foot[data-status=done]")
        site.process.terminate()
        site.process.wait()
    return bundle


def main(target):
    os.environ["VQUANT_PROVIDERS"] = "sample"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        home, page = Path(folder), launch_chromium(playwright).new_page()
        page.set_default_timeout(120_000)
        bundle = use_the_product(home, page)
        for database in home.glob("*.sqlite3"):
            sqlite3.connect(database).executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("bundle.zip", bundle)
            for path in [*home.glob("*.sqlite3"), home / "secret-key", *(home / "artifacts").rglob("*")]:
                archive.write(path, Path("home") / path.relative_to(home))


if __name__ == "__main__":
    main(sys.argv[1])
