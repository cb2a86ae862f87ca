import pytest

from agent.market.errors import NotFound, Unavailable, Unsupported
from tests.support.macro import serve_series
from tests.support.market import asked, by_key, run
from tests.support.mirror import on_recordings

KEY = "abcdefghijklmnopqrstuvwxyz123456"
VINTAGES = "fred/series_observations_file_type-json_realtime_end-2019-01-01_realtime_start-1776-07-04_series_id-GDP"


@pytest.fixture
def keyed(mirror, monkeypatch):
    monkeypatch.setenv("FRED_API_KEY", KEY)
    return mirror


@on_recordings
@pytest.mark.parametrize("layout", ["fredgraph-2026_DGS10", "graph_fredgraph.csv_id-DGS10"])
def test_either_layout_gives_fractions_and_no_row_for_a_gap(mirror, layout):
    mirror.replay("id=DGS10", f"fred/{layout}.json.gz")
    result = run("get_macro_series", series_id="dgs10", start="2005-01-14", end="2005-01-18")
    assert result.rows == [{"key": "2005-01-14", "value": 0.0423}, {"key": "2005-01-18", "value": 0.0421}]
    assert result.units["value"] == "fraction"


@pytest.mark.parametrize(
    ("series", "day", "published", "value", "unit"),
    [
        ("GDP", "2023-10-01", 27_938.831, 27_938_831_000_000, "USD"),
        ("PAYEMS", "2024-04-01", 158_286, 158_286_000, "count"),
    ],
)
def test_billions_and_thousands_become_whole_units(mirror, series, day, published, value, unit):
    serve_series(mirror, series, {day: published})
    result = run("get_macro_series", series_id=series)
    assert (result.values["date"], result.values["value"], result.units["value"]) == (day, value, unit)


def test_a_price_index_comes_with_its_inflation(mirror):
    serve_series(mirror, "CPIAUCSL", {"2021-06-01": 200, "2022-06-01": 218})
    result = run("get_macro_series", series_id="CPIAUCSL", start="2022-06-01", end="2022-06-01")
    assert round(result.values["change_on_year"], 3) == 0.09


def test_unknown_units_are_not_guessed(mirror):
    mirror.override("id=RARE", "observation_date,RARE\n2024-01-01,4.5\n")
    result = run("get_macro_series", series_id="RARE")
    assert (result.values["value"], result.units) == (4.5, {})
    assert "units unknown" in result.notes[0]


def test_an_unknown_series_is_not_found_and_a_web_page_is_no_series(mirror):
    with pytest.raises(NotFound, match="NOSUCH was not found"):
        run("get_macro_series", series_id="NOSUCH")
    mirror.override("id=GDP", "<html>Maintenance</html>")
    with pytest.raises(Unavailable, match="no series"):
        run("get_macro_series", series_id="GDP")


@on_recordings
def test_with_a_key_the_api_gives_the_title_and_units(keyed):
    result = run("get_macro_series", series_id="WGS10YR", end="1962-01-05")
    assert (result.rows, result.title[:12]) == ([{"key": "1962-01-05", "value": 0.0403}], "Market Yield")
    assert asked(keyed, f"api_key={KEY}")
    assert KEY not in result.model_dump_json()


def test_a_refused_key_falls_back_to_the_download_and_says_so(keyed):
    serve_series(keyed, "GDP", {"2023-10-01": 27_938.831})
    keyed.override(r"api\.stlouisfed", '{"error_message": "The value for variable api_key is not registered."}', 400)
    result = run("get_macro_series", series_id="GDP")
    assert result.notes[-1].startswith("Fell back to FRED's keyless download. FRED did not accept FRED_API_KEY.")


@on_recordings
def test_as_of_a_date_later_releases_and_revisions_are_withheld(keyed):
    keyed.replay(r"fred/series\?", "fred/series_file_type-json_series_id-GDP.json.gz")
    keyed.replay("observations.*realtime_start=2018-06-01&realtime_end=2018-06-01", f"{VINTAGES}.json.gz")
    values = run("get_macro_series", as_of="2018-06-01", series_id="GDP").values
    assert (values["date"], values["value"]) == ("2018-01-01", 19_956_811_000_000)


def test_with_no_key_a_vintage_comes_from_the_archive(mirror):
    mirror.override(r"alfredgraph\.csv\?id=GDP&vintage_date=2018-06-01", "DATE,GDP_20180601\n2018-01-01,19956.811\n")
    assert run("get_macro_series", as_of="2018-06-01", series_id="GDP").values["value"] == 19_956_811_000_000


@pytest.mark.parametrize("column", ["GDP_20240125", "GDP"])
def test_a_later_vintage_than_was_asked_for_is_withheld(mirror, column):
    mirror.override("alfredgraph", f"observation_date,{column}\n2018-01-01,20328.553\n")
    with pytest.raises(Unsupported, match="withheld"):
        run("get_macro_series", as_of="2018-06-01", series_id="GDP")


def test_with_no_key_the_usual_series_are_searched(mirror):
    assert next(iter(by_key(run("search_macro_series", query="U.S. unemployment rate")))) == "UNRATE"
    assert mirror.requests == []


@on_recordings
def test_with_a_key_all_of_fred_is_searched(keyed):
    keyed.replay(r"series/search\?search_text=core\+prices", "fred/series_file_type-json_series_id-CPILFESL.json.gz")
    assert by_key(run("search_macro_series", query="core prices"))["CPILFESL"]["frequency"] == "Monthly"
