import io
import zipfile

import pytest

from agent.evidence.result import ToolError
from tests.support.market import asked, by_key, run
from tests.support.mirror import on_recordings

MONTHLY = """Prose, with commas,,

,Mkt-RF,SMB,HML,RF,
202311,   8.84,  -0.02,   1.64,   0.44,
202312,   4.87, -99.99,   4.93,   0.43,

 Annual Factors: January-December
,Mkt-RF,SMB,HML,RF
  2023,  21.69,  -3.23, -13.60,   4.95
"""


def zipped(text):
    body = io.BytesIO()
    with zipfile.ZipFile(body, "w") as archive:
        archive.writestr("factors.CSV", text.replace("\n", "\r\n"))
    return body.getvalue()


@pytest.fixture(autouse=True)
def french(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "french,sample")


def test_a_monthly_file_gives_fractions_without_its_yearly_block_and_is_fetched_once(mirror):
    mirror.override("Research_Data_Factors_CSV", zipped(MONTHLY))
    for _ in range(2):
        result = run("get_factor_returns", model="ff3", frequency="monthly")
    assert result.rows == [
        {"key": "2023-11-30", "market": 0.0884, "size": -0.0002, "value": 0.0164, "risk_free": 0.0044},
        {"key": "2023-12-31", "market": 0.0487, "size": None, "value": 0.0493, "risk_free": 0.0043},
    ]
    assert (result.source.provider, result.source.sample, result.units["market"]) == ("french", False, "fraction")
    assert len(asked(mirror, "ken.french")) == 1


@pytest.mark.parametrize(("as_of", "last"), [("2024-01-31", "2023-11-30"), ("2024-02-01", "2023-12-31")])
def test_a_month_is_withheld_until_the_next_has_ended(mirror, as_of, last):
    mirror.override("Research_Data_Factors_CSV", zipped(MONTHLY))
    result = run("get_factor_returns", as_of=as_of, model="capm", frequency="monthly")
    assert result.rows[-1]["key"] == result.values["last_published"] == last


@pytest.mark.parametrize(
    "body",
    [b"<html>Down for maintenance</html>", zipped("No table"), zipped(MONTHLY)[:80]],
    ids=["a page", "no table", "a broken zip"],
)
def test_a_reply_with_no_factors_falls_back_on_labelled_samples(mirror, body):
    mirror.override("ken.french", body)
    result = run("get_factor_returns")
    assert result.source.sample
    assert (result.values["model"], result.values["frequency"]) == ("ff3", "monthly")
    assert by_key(result)["2018-11-30"]["market"] == 0.0169
    assert "no factors" in result.notes[0]


def test_dates_past_the_end_say_where_the_factors_end(mirror):
    mirror.override("Research_Data_Factors_CSV", zipped(MONTHLY))
    with pytest.raises(ToolError, match="2023-11-30 to 2023-12-31"):
        run("get_factor_returns", model="ff3", frequency="monthly", start="2024-03-01")


@on_recordings
def test_the_real_files_are_joined_by_date():
    result = run("get_factor_returns", model="ff5_momentum")
    assert result.rows[0]["key"] == "1963-07-01"
    assert result.rows[-1] == {
        "key": "2026-05-29",
        "market": 0.0019,
        "size": -0.0103,
        "value": -0.0026,
        "profitability": -0.0066,
        "investment": 0.0015,
        "momentum": -0.0168,
        "risk_free": 0.0002,
    }


@on_recordings
def test_without_the_three_factor_file_it_says_whose_size_it_gives():
    assert "five-factor file's" in run("get_factor_returns", model="ff3").notes[0]
