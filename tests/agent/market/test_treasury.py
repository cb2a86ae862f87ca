import pytest

from agent.market.errors import NotFound, Unavailable
from tests.support.market import by_key, run
from tests.support.mirror import on_recordings


@on_recordings
def test_a_weekend_takes_fridays_curve(mirror):
    curve = run("get_yield_curve", on="2025-07-06")
    assert [curve.values[f] for f in ("date", "month_1_5", "year_10", "spread_10y_2y")] == [
        "2025-07-03",
        0.0443,
        0.0435,
        0.0047,
    ]
    assert by_key(curve)["month_6"] == {"key": "month_6", "years": 0.5, "yield": 0.0434}


def test_new_years_day_takes_the_last_curve_of_the_old_year(mirror):
    assert run("get_yield_curve", on="2024-01-01").values["date"] == "2023-12-29"


@on_recordings
def test_yields_agree_with_freds_across_years(mirror):
    dates = {"start": "2022-06-01", "end": "2025-06-30"}
    fred = by_key(run("get_macro_series", series_id="DGS2", **dates))
    rows = run("get_yield_history", **dates).rows
    assert (rows[0]["key"], rows[-1]["key"], rows[0]["month_4"]) == ("2022-06-01", "2025-06-30", None)
    assert [row["year_2"] for row in rows] == [fred[row["key"]]["value"] for row in rows]


def test_the_treasurys_own_dates_read_the_same(mirror, shared):
    mirror.override("2025/all", (shared / "market/prices/as-saved/treasury_yield_curve_2025.csv").read_bytes())
    assert run("get_yield_curve", on="2025-07-03").values["year_10"] == 0.0435


def test_as_of_a_date_later_curves_are_withheld(mirror):
    assert run("get_yield_curve", as_of="2024-01-15").values["date"] == "2024-01-12"
    assert run("get_yield_history", as_of="2024-01-15", end="2024-12-31").rows[-1]["key"] == "2024-01-12"


def test_a_missing_year_is_named(mirror):
    assert run("get_yield_history", start="2022-12-01", end="2023-12-31").notes == [
        "The Treasury sent nothing for 2022."
    ]


def test_a_date_before_the_curve_began_is_not_found(mirror):
    with pytest.raises(NotFound, match="begins in 1990"):
        run("get_yield_curve", on="0001-01-01")


def test_a_web_page_is_not_read_as_yields(mirror):
    mirror.override("treasury", "<html>Access denied</html>")
    with pytest.raises(Unavailable, match="no yields"):
        run("get_yield_curve", on="2024-06-03")


def test_a_file_that_has_moved_is_not_taken_for_a_day_without_yields(mirror):
    mirror.override("treasury", "", 404)
    with pytest.raises(Unavailable, match="404"):
        run("get_yield_curve", on="2024-06-03")
