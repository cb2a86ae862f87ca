"""The forecast on every shared filer, its workbook against LibreOffice, and the time that a workbook takes.

Each filer is modelled with the defaults from its company facts alone, as of its last filing. Those that count are
neither banks nor insurers, and have three years of income statements. LibreOffice then works out every workbook from
its formulas twice: as it was made, and with the scenario and four inputs changed in the sheet.

The time is that of Apple's workbook, with its stored values, against the PDF of a memo that places the model's tables,
from a warm Chromium. `forecast time` measures that alone.
"""

import gzip
import json
import os
import random
import statistics
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

from agent.checking.reading import read
from agent.evidence.result import ToolError
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from benchmarks.reporting import report
from reports.exports import export
from reports.exports.workbook.forecast import model_workbook
from sandbox.forecast.assumptions import SCENARIOS
from sandbox.forecast.basis import Basis
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.model import Model
from tests.support.exports import libreoffice
from tests.support.forecast import differences, edited
from tests.support.mirror import Mirror
from tests.support.shared import shared_folder

CHANGES = {"scenario": "bear", "discount_rate": 0.11, "terminal_growth": 0.02, "revenue_growth": 0.07, "tax_rate": 0.3}
# Few enough that a fault shows early, and enough that starting LibreOffice costs little.
FILES_A_CALL = 20
ROUNDS = 5


def modelled(mirror: Mirror) -> tuple[dict[str, Model], dict[str, str]]:
    """Each model, or why a filer that counts has none."""
    paths = sorted((shared_folder() / "market/sec").glob("*facts/*.json.gz"))
    ciks = {f"F{path.name[-15:-8]}": path for path in paths}
    tickers = [{"cik_str": int(symbol[1:]), "ticker": symbol, "title": symbol} for symbol in ciks]
    mirror.override("company_tickers", json.dumps(dict(enumerate(tickers))))
    built, refused = {}, {}
    for symbol, path in ciks.items():
        mirror.override(f"companyfacts/{path.name[-21:-8]}", gzip.decompress(path.read_bytes()))
        context = new_context(Market())
        try:
            income = context.call("get_income_statement", symbol=symbol, period="annual", limit=5).result
        except ToolError:
            continue
        if len(income.rows) >= 3 and income.values["company_kind"] not in ("bank", "insurer"):
            try:
                values = context.run("forecast_basis", {"symbol": symbol}).result.values
                built[symbol] = Model(Basis.model_validate(values["basis"]))
            except (ToolError, ForecastError) as error:
                refused[income.values["name"]] = str(error)
    return built, refused


def balances(model: Model) -> bool:
    rows = (row for scenario in SCENARIOS for row in model.revised({"scenario": scenario}).rows)
    return all(abs(row["total_assets"] - row["total_liabilities"] - row["total_equity"]) < 1 for row in rows)


def sweep(mirror: Mirror, folder: Path) -> None:
    built, refused = modelled(mirror)
    for name, reason in refused.items():
        print(f"  {name}: {reason}")
    balanced, counted = sum(balances(model) for model in built.values()), len(built) + len(refused)
    report(f"Percent that build and balance ({balanced} of {counted})", 100 * balanced / counted, at_least=90)
    print(f"With no share count, so no value per share: {sum(not model['shares'] for model in built.values())}")
    print(f"With equity worth nothing, and a warning: {sum(model['equity_value'] <= 0 for model in built.values())}")

    cases = [
        (symbol, changes) for symbol in random.Random(0).sample(sorted(built), len(built)) for changes in ({}, CHANGES)
    ]
    agreeing = 0
    for start in range(0, len(cases), FILES_A_CALL):
        batch = {f"{symbol}_{len(changes)}": (symbol, changes) for symbol, changes in cases[start:][:FILES_A_CALL]}
        files = {name: ("xlsx", edited(built[symbol], **changes)) for name, (symbol, changes) in batch.items()}
        for name, data in libreoffice(folder, "xlsx", **files).items():
            symbol, changes = batch[name]
            if found := differences(built[symbol].revised(changes), data):
                print(f"  {name}: {found[:3]}", flush=True)
            agreeing += not found
        print(f"  {agreeing} of {start + len(batch)} so far", flush=True)
    report(
        f"Percent that LibreOffice agrees with ({agreeing} of {len(cases)})", 100 * agreeing / len(cases), at_least=100
    )


def timing() -> None:
    context = new_context(Market(date(2024, 11, 15)))
    evidence = context.run("forecast_company", {"symbol": "AAPL"})
    values = evidence.result.values
    tables = [f"{evidence.id}?fields=revenue,operating_income,net_income,free_cash_flow"]
    tables += [values[name] for name in ("scenarios", "bridge", "sensitivity", "operations")]
    memo = read("# Apple\n\n" + "\n\n".join(f"![Table](table:{table})" for table in tables), context.store.get)

    def seconds(make) -> float:
        started = time.perf_counter()
        make()
        return time.perf_counter() - started

    makers = (lambda: model_workbook(Model.restored(values)), lambda: export(memo, "pdf"))
    rounds = [[seconds(make) for make in makers] for _ in range(ROUNDS + 1)][1:]
    excel, pdf = map(statistics.median, zip(*rounds, strict=True))
    report(f"Time for the workbook over a PDF ({excel:.2f} s against {pdf:.2f} s)", excel / pdf, at_most=2)


def main() -> None:
    for part in sys.argv[1:] or ("time", "filers"):
        with tempfile.TemporaryDirectory() as home, Mirror(shared_folder()) as mirror:
            os.environ.update(VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_EXPORT_CACHE_MB="0")
            os.environ["VQUANT_PROVIDERS"] = "sec,yahoo,treasury" if part == "time" else "sec"
            timing() if part == "time" else sweep(mirror, Path(home))


if __name__ == "__main__":
    main()
