"""A provider's prices are checked as a file's are."""

import json

import pandas as pd
import pytest

from agent.market.price_checks import file_checks, provider_checks
from sandbox.vocabulary.notes import of_kind
from tests.support.fmp import Fmp
from tests.support.market import run
from tests.support.yahoo import CLOSING, serve_chart, stamp

# US exchanges were open on every weekday from July 8 to August 30.
DAYS = [str(day.date()) for day in pd.bdate_range("2024-07-08", "2024-08-30")]
SPLIT_DAY = DAYS[10]
SOUND = {day: 60.0 + n % 3 for n, day in enumerate(DAYS)}
UNSPLIT = {day: close * (3 if day < SPLIT_DAY else 1) for day, close in SOUND.items()}


def serve_at_fmp(fmp, closes, splits=()):
    fmp.answer("historical-price-eod/full", [{"date": day, "close": close} for day, close in closes.items()])
    fmp.answer("historical-price-eod/dividend-adjusted", [{"date": d, "adjClose": c} for d, c in closes.items()])
    fmp.answer("splits", [{"date": day, "numerator": 3, "denominator": 1} for day in splits])


def test_a_listed_split_that_was_not_applied_makes_results_across_it_doubtful(mirror):
    serve_chart(mirror, "OSTR", UNSPLIT, splits={SPLIT_DAY: (3, 1)})
    across = run("risk_metrics", symbol="OSTR")
    assert f"3-for-1 split on {SPLIT_DAY} was not applied" in across.doubt("total_return")
    assert not run("risk_metrics", symbol="OSTR", start=SPLIT_DAY).has_doubts


def test_a_split_that_was_applied_needs_no_word(mirror):
    serve_chart(mirror, "OSTR", SOUND, splits={SPLIT_DAY: (3, 1)})
    assert run("get_price_history", symbol="OSTR").notes == []


def test_a_crash_is_pointed_out_but_not_doubted(mirror):
    serve_chart(mirror, "OSTR", UNSPLIT)
    result = run("risk_metrics", symbol="OSTR")
    assert not result.has_doubts and SPLIT_DAY in of_kind(result.notes, "caveat")[0]


def test_suspect_prices_give_way_to_the_next_providers(mirror, monkeypatch):
    fmp = Fmp(mirror, monkeypatch)
    serve_at_fmp(fmp, UNSPLIT, [SPLIT_DAY])
    assert of_kind(fmp.run("get_price_history", symbol="OSTR").notes, "suspect")
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,yahoo")
    serve_chart(mirror, "OSTR", SOUND)
    result = fmp.run("get_price_history", symbol="OSTR")
    assert (result.source.provider, result.has_doubts) == ("yahoo", False)


def test_a_null_close_is_named_and_the_last_one_comes_from_the_quote(mirror):
    meta = {"regularMarketPrice": 64.5, "regularMarketTime": stamp(DAYS[-1], CLOSING)}
    serve_chart(mirror, "OSTR", SOUND | {DAYS[-2]: None, DAYS[-1]: None}, **meta)
    history = run("get_price_history", symbol="OSTR")
    assert (history.values["last_date"], history.values["last_close"]) == (DAYS[-1], 64.5)
    assert [note.mentions for note in history.notes] == [(DAYS[-2],)]
    quote = run("get_quote", symbol="OSTR").values
    assert (quote["price"], quote["change_percent"]) == (64.5, None)


def test_fmps_null_close_is_named(mirror, monkeypatch):
    fmp = Fmp(mirror, monkeypatch)
    serve_at_fmp(fmp, SOUND | {DAYS[5]: None})
    assert f"no close for {DAYS[5]}" in fmp.run("get_price_history", symbol="OSTR").notes[0]


@pytest.mark.parametrize(
    ("symbol", "absent", "named"),
    [
        ("OSTR", ["2024-07-04"], None),
        ("OSTR", ["2024-07-04", "2024-07-10"], "2024-07-10"),
        ("OSTR.L", ["2024-07-10"], None),
        ("OSTR.L", DAYS[:8], DAYS[7]),
    ],
    ids=["a holiday", "a trading day", "perhaps a holiday abroad", "longer than any holiday"],
)
def test_a_missing_day_is_named(symbol, absent, named):
    closes = {
        str(day.date()): 60 for day in pd.bdate_range("2024-07-01", "2024-08-30") if str(day.date()) not in absent
    }
    assert [note.mentions[-1] for note in provider_checks(symbol, closes, dict)] == [named] * bool(named)


def test_a_files_long_gap_is_named_but_weekly_prices_have_none():
    assert DAYS[12] in file_checks(dict.fromkeys(DAYS[:3] + DAYS[13:], 60))[0]
    assert file_checks({str(day.date()): 60 for day in pd.date_range("2020-01-03", periods=60, freq="2W")}) == []


def test_the_known_fault_of_a_split_that_was_not_applied(mirror, shared):
    fault = json.loads((shared / "faults/facts/split_not_applied.json").read_text(encoding="utf-8"))
    days = [str(day.date()) for day in pd.bdate_range("2020-01-02", periods=len(fault["_closes"]))]
    splits = {days[int(at)]: (ratio, 1) for at, ratio in fault["_splits"].items()}
    serve_chart(mirror, "TEST", dict(zip(days, fault["_closes"], strict=True)), splits=splits)
    assert "2-for-1 split" in run("risk_metrics", symbol="TEST").notes[0]
