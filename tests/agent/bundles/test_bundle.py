import io
import json
import zipfile
from datetime import date

import nbformat
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient

from agent.bundles import unpacking
from agent.bundles.bundle import build
from agent.market.config import MarketConfig
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from sandbox import host
from sandbox.vocabulary.formatting import show
from tests.support.evidence import EVIDENCE
from tests.support.processes import vquant
from vquant.cli import main

CODE = """\
def main():
    close = market.get_price_history("NVDA", start="2025-01-02")["close"]
    try:
        market.get_quote("ZZZQ")
        missing = 0
    except DataError:
        missing = close.count()
    draws = np.random.default_rng().normal(close.iloc[-1], spread, 500)
    return {"mean": draws.mean(), "first": close.iloc[0], "missing": missing}
"""


@pytest.fixture(scope="module")
def files():
    if not host.isolation().on:
        pytest.skip("needs the sandbox")
    context = new_context(Market(config=MarketConfig(providers="sample")))
    python = context.run("run_python", {"code": CODE, "context": {"spread": 5}}, "E20").result.values
    rsi = context.run("get_rsi", {"symbol": "MSFT"}, "E21").result.values["rsi"]
    markdown = (
        f"# NVDA\n\nIt closed at [$138.85](ev:E1.close[2025-02-14]) and began at [{show(python['first'], 'USD')}]"
        f"(ev:E20.first). The draws average [{show(python['mean'], 'USD')}](ev:E20.mean)."
        f" RSI is [{rsi:.1f}](ev:E21.rsi)."
    )
    with zipfile.ZipFile(io.BytesIO(build(markdown, context.store.get, question="How is NVDA?"))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, folder):
    with zipfile.ZipFile(folder / "bundle.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return folder / "bundle.zip"


def replayed(files, folder, *options):
    return CliRunner().invoke(main, ["replay", str(zipped(files, folder)), *options])


def edited(files, name, change):
    content = json.loads(files[name])
    change(content)
    return files | {name: json.dumps(content).encode()}


def test_the_manifest_records_its_version_seeds_and_packages(files):
    manifest = json.loads(files["manifest.json"])
    assert (manifest["version"], manifest["question"]) == (1, "How is NVDA?")
    assert [entry["id"] for entry in manifest["evidence"] if entry["seed"] is not None] == ["E20"]
    assert {"numpy", "pandas", "vquant-research"} <= manifest["packages"].keys()
    assert files["code/E20.py"].decode() == CODE


def test_a_bundle_replays_identically_under_another_home_with_no_provider(files, tmp_path):
    other = {"VQUANT_HOME": str(tmp_path / "other"), "VQUANT_PROVIDERS": "fmp"}
    done = vquant("replay", zipped(files, tmp_path), cwd=tmp_path, **other)
    assert "Calculations: 2 same.\nNumbers: 4 same." in done.stdout


def test_with_one_input_altered_replay_names_the_numbers_that_moved(files, tmp_path):
    altered = edited(files, "evidence/E1.json", lambda e: e["result"]["rows"][-1].update(close=148.85))
    result = replayed(altered, tmp_path, "--json")
    outcome = json.loads(result.output)
    moved = {n["reference"]: n["value"] - n["recorded"] for n in outcome["numbers"] if n["verdict"] == "changed"}
    assert moved == pytest.approx({"E1.close[2025-02-14]": 10, "E20.mean": 10}, abs=1e-4)
    assert (result.exit_code, outcome["altered"]) == (1, ["evidence/E1.json"])
    assert "changed  $138.85  E1.close[2025-02-14]: now $148.85" in replayed(altered, tmp_path).output


def test_a_forged_result_is_found_out_by_running_the_calculation(files, tmp_path):
    forged = edited(files, "evidence/E21.json", lambda e: e["result"]["values"].update(rsi=99.0))
    assert "changed  E21 get_rsi: rsi" in replayed(forged, tmp_path).output


def test_a_calculation_that_fails_is_reported_and_its_numbers_are_not_called_the_same(files, tmp_path):
    result = replayed(files | {"code/E20.py": b"raise ValueError('\x1b[2Jbroken')"}, tmp_path)
    assert result.exit_code == 1
    assert "Numbers: 2 same, 2 failed." in result.output
    assert "broken" in result.output
    assert "\x1b" not in result.output


def test_code_that_counts_back_from_today_still_finds_its_data(files, tmp_path):
    later = CODE.replace("2025-01-02", "2025-01-09").encode()
    assert replayed(files | {"code/E20.py": later}, tmp_path).exit_code == 0


def test_a_bundle_zipped_again_inside_a_folder_replays(files, tmp_path):
    assert replayed({f"nvda/{name}": data for name, data in files.items()}, tmp_path).exit_code == 0


def test_a_run_pinned_to_a_date_replays_as_of_that_date(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    context = new_context(Market(date(2024, 12, 2)))
    ratio = context.run("get_key_metrics", {"symbol": "NVDA"}, "E50").result.values["pe_ratio"]
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(build(f"[{ratio:.1f}x](ev:E50.pe_ratio)", context.store.get, as_of=context.as_of))
    mirror.requests.clear()
    assert "Calculations: 1 same.\nNumbers: 1 same." in CliRunner().invoke(main, ["replay", str(bundle)]).output
    assert mirror.requests == []


def test_calculations_on_an_upload_and_those_that_call_others_replay(shared, tmp_path):
    context = new_context(attachments={"mine.csv": (shared / "market/prices/daily/AAPL.csv").read_bytes()})
    context.run("value_at_risk", {"symbol": "mine.csv", "method": "simulated"}, "E50")
    dcf = context.run("value_dcf", {"base_cash_flow": 1e9, "net_debt": 0, "shares": 1e8}, "E51").result
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(
        build(f"![](table:E50) ![](table:E51) ![](table:{dcf.values['sensitivity']})", context.store.get)
    )
    result = CliRunner().invoke(main, ["replay", str(bundle)])
    assert (result.exit_code, "Calculations: 3 same." in result.output) == (0, True), result.output


def test_values_copied_from_a_share_page_replay_as_frozen_data(files, tmp_path):
    copied = edited(files, "evidence/E21.json", lambda e: e.update(tool="shared_report"))
    assert "Calculations: 1 same.\nNumbers: 4 same." in replayed(copied, tmp_path).output


def test_the_notebook_runs_on_the_frozen_data_and_gets_the_same_numbers(files, tmp_path):
    zipfile.ZipFile(zipped(files, tmp_path)).extractall(tmp_path)
    notebook = nbformat.read(tmp_path / "notebook.ipynb", as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert [line.partition(",")[0] for line in printed.splitlines()] == ["mean: same", "first: same", "missing: same"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda files: files | {"../escape.txt": b""}, "leads outside"),
        (lambda files: files | {"/etc/escape": b""}, "leads outside"),
        (lambda files: files | {"a\\..\\..\\b": b""}, "leads outside"),
        (lambda files: {"other.txt": b""}, "no manifest.json"),
        (lambda files: files | {"manifest.json": b"[" * 100_000}, "manifest.json is not valid"),
        (lambda files: files | {"evidence/E1.json": b"{}"}, "evidence/E1.json is not valid"),
        (lambda files: files | {"source.md": b"\xff"}, "not UTF-8"),
        (lambda files: {n: d for n, d in files.items() if n != "evidence/E1.json"}, "has no evidence/E1.json"),
        (lambda files: edited(files, "manifest.json", lambda m: m.update(version=2)), "version 2"),
        (lambda files: edited(files, "manifest.json", lambda m: m["evidence"][0].update(id="../E1")), "not valid"),
        (lambda files: edited(files, "evidence/E20.json", lambda e: e.update(inputs=["E20"])), "its own input"),
        (lambda files: files | {"large": bytes(5_000_000)}, "too large"),
    ],
)
def test_a_damaged_oversized_or_escaping_bundle_is_refused_clearly(files, tmp_path, monkeypatch, damage, message):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 5_000_000)
    result = replayed(damage(files), tmp_path)
    assert result.exit_code == 2
    assert message in result.output


def test_a_truncated_or_corrupted_download_is_refused_clearly(files, tmp_path):
    path = zipped(files, tmp_path)
    whole = path.read_bytes()
    for broken in (whole[: len(whole) // 2], whole[:200] + bytes(50) + whole[250:], b""):
        path.write_bytes(broken)
        result = CliRunner().invoke(main, ["replay", str(path)])
        assert (result.exit_code, "damaged" in result.output) == (2, True)


def test_a_flag_that_a_later_checker_drops_is_no_change_but_a_forged_verdict_is(tmp_path):
    markdown = "Growth of $1 is [](ev:E1.revenue[FY2025]/E1.revenue[FY2024]), at [$57](ev:E2.price)."
    with zipfile.ZipFile(io.BytesIO(build(markdown, EVIDENCE.get))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert "is 2.14x" in files["report.md"].decode()
    flag = {"text": "$1", "status": "unsourced"}
    earlier = edited(files, "manifest.json", lambda manifest: manifest["claims"].insert(0, flag))
    assert "Numbers: 3 same." in replayed(earlier, tmp_path).output
    forged = edited(files, "manifest.json", lambda manifest: manifest["claims"][1].update(status="verified"))
    assert "changed  $57" in replayed(forged, tmp_path).output
