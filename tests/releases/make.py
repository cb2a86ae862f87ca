"""Write what later releases must open: `python -m tests.releases.make tests/releases/format-N.zip`.

The zip has `bundle.zip`, a data folder in `home/`, its `backup.zip`, and in `interrupted/` a data folder whose server
was killed during a run. Name some of these four after the zip's path to get only those.

It holds no market data. The upload is a made-up series, and a scripted model writes the answers but one.
"""

import os
import sqlite3
import subprocess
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
CITES_TOO_EARLY = "It is [10.45](ev:E1.price) now, and [10.45](ev:E2.price) later."
DEPOSIT = "Date,Type,Symbol,Quantity,Price,Amount\n2024-01-02,Deposit,,,,1234.5\n"
THESIS = "Demand outlasts the cycle."
PARTS = ("bundle.zip", "home", "backup.zip", "interrupted")
USAGE = {"input_tokens": 1_000, "output_tokens": 500}


def use_the_product(home, page):
    with MessagesServer() as model, Site(home, ANTHROPIC_BASE_URL=model.url, VQUANT_REVIEW="off") as site:
        model.script = [
            say(thinking("Read the file."), use("run_python", code=CODE), use("price_option", **OPTION), usage=USAGE),
            say(REPORT, usage=USAGE),
        ]
        site.create_admin(page)
        page.set_input_files("[name=files]", {"name": "made-up.csv", "mimeType": "text/csv", "buffer": UPLOAD.encode()})
        ask(page, "How did this do?")
        bundle_address = page.get_attribute("[data-export$='bundle.zip']", "data-export")
        run_address = site.url + bundle_address.removesuffix("bundle.zip")
        share = page.request.post(f"{run_address}share/", form={"with_file_figures": "on"} | csrf_field(page))
        assert share.ok and page.request.post(f"{share.url}continue/", form=csrf_field(page)).ok
        bundle = page.request.get(site.url + bundle_address).body()

        model.script = [say(use("price_option", **OPTION)), say(CITES_TOO_EARLY)]
        model.script += [say(use("price_option", **OPTION)), say("The same again.")]
        page.goto(site.url)
        for number, question in enumerate(["Cite too early", "Price it again"]):
            ask(page, question)
            page.locator(".run-foot[data-status=done]").nth(number).wait_for()
    with Site(home) as site:
        page.goto(site.url)
        ask(page, "Price a 1-year call with spot 100, strike 100, volatility 20% and rate 5%")
        page.wait_for_selector(".run-foot[data-status=done]")
        keep_things(site, page)
        site.process.terminate()
        site.process.wait()
    return bundle


def keep_things(site, page):
    """A portfolio, a watched company, an alert, and a schedule that waits for a filing, so that no date sets it off."""
    page.goto(f"{site.url}/portfolios/")
    page.set_input_files("[name=file]", {"name": "Savings.csv", "mimeType": "text/csv", "buffer": DEPOSIT.encode()})
    for button in ("Preview", "Save the portfolio"):
        page.get_by_role("button", name=button, exact=True).click()
    page.wait_for_selector(".company-tabs")
    forms = {
        "watchlist/add/": {"companies": "NVDA"},
        "watchlist/NVDA/thesis/": {"thesis": THESIS},
        "schedules/new/": {"name": "After each filing", "task": "recipe", "recipe": "review", "repeat": "filing"},
        "schedules/alerts/new/": {"symbol": "NVDA", "kind": "price", "direction": "above", "level": "987"},
    }
    for path, form in forms.items():
        assert page.request.post(f"{site.url}/{path}", form=form | csrf_field(page)).ok


def csrf_field(page):
    return {
        "csrfmiddlewaretoken": next(each["value"] for each in page.context.cookies() if each["name"] == "csrftoken")
    }


def interrupt_a_run(home, page):
    """The server dies after the run's tool has finished, while the model writes."""
    with MessagesServer() as model, Site(home, ANTHROPIC_BASE_URL=model.url) as site:
        model.script = [
            say(use("price_option", **OPTION)),
            say("It is worth, " + "on reflection, " * 5 + "$", hold_at="$"),
        ]
        site.create_admin(page)
        ask(page, "Price the call")
        page.wait_for_selector("text=It is worth")


def add_data_folder(archive, home):
    for database in home.glob("*.sqlite3"):
        sqlite3.connect(database).executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    for path in [*home.glob("*.sqlite3"), home / "secret-key", *(home / "artifacts").rglob("*")]:
        archive.write(path, path.relative_to(home.parent))


def main(target, *parts):
    os.environ["VQUANT_PROVIDERS"] = "sample"
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, page = Path(name), launch_chromium(playwright).new_page()
        home, interrupted = folder / "home", folder / "interrupted"
        home.mkdir(), interrupted.mkdir()
        page.set_default_timeout(120_000)
        (folder / "bundle.zip").write_bytes(use_the_product(home, page))
        backup = [sys.executable, "-P", "-m", "vquant", "backup", folder / "backup.zip"]
        subprocess.run(backup, env=os.environ | {"VQUANT_HOME": str(home)}, cwd=folder, check=True)
        interrupt_a_run(interrupted, page)
        with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
            for part in parts or PARTS:
                if (folder / part).is_dir():
                    add_data_folder(archive, folder / part)
                else:
                    archive.write(folder / part, part)


if __name__ == "__main__":
    main(*sys.argv[1:])
