"""CONTRIBUTING's recipe, applied to a copy of the source. The filer and its figures are fictional."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.sec import fact, serve_facts

ROOT = Path(__file__).parents[3]
USE_IT = """
import json
from agent.checking.reading import read
from tests.support.analyst import ask

answer = ask("What was HLV's declared dividend in FY2023?")
income = answer.store.get("E1")
def report(text):
    return read(text, answer.store.get)
print(json.dumps({
    "statement": [income.result.rows[0]["dividends_declared"], income.result.units["dividends_declared"]],
    "opening": answer.opening,
    "analyst": [(claim.text, claim.status) for claim in answer.claims][0],
    "checker": [
        next(iter(report(f"Dividends declared were [{number}](ev:E1.{line}[FY2023]).").claims)).status
        for number, line in (("$0.64", "dividends_declared"), ("$2.10", "eps_diluted"))
    ],
    "table": report("![](table:E1?fields=dividends_declared)").html,
}))
"""


def insert_after(file, marker, text):
    file.write_text(file.read_text(encoding="utf-8").replace(marker, marker + text, 1), encoding="utf-8")


def test_a_line_item_needs_only_the_vocabulary_and_a_providers_mapping(mirror, tmp_path):
    recipe = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("## Add a line item")[2]
    definition, mapping = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)[:2]
    for package in ("agent", "reports", "sandbox", "vquant"):
        shutil.copytree(ROOT / package, tmp_path / package)
    insert_after(tmp_path / "sandbox/vocabulary/measures.toml", "[income_statement]\n", definition)
    insert_after(tmp_path / "agent/market/sec/concepts.py", "US_GAAP = name_lists(\n", mapping)
    year, filed = "2023-01-01/2023-12-31", "2024-02-20"
    mirror.override("company_tickers", json.dumps({"0": {"cik_str": 7, "ticker": "HLV", "title": "Halvern"}}))
    serve_facts(
        mirror,
        fact("Revenues", year, 3_214e6, filed),
        fact("EarningsPerShareDiluted", year, 2.10, filed, unit="USD/shares"),
        fact("CommonStockDividendsPerShareDeclared", year, 0.64, filed, unit="USD/shares"),
    )

    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]), "VQUANT_PROVIDERS": "sec"}
    ran = subprocess.run([sys.executable, "-c", USE_IT], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)

    assert seen["statement"] == [0.64, "USD/share"]
    assert "dividends declared per share" in seen["opening"]
    assert seen["analyst"] == ["$0.64", "verified"]
    assert seen["checker"] == ["verified", "mismatch"]
    assert "Dividends declared per share ($)" in seen["table"] and ">0.64<" in seen["table"]
