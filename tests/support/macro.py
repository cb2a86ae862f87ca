"""Downloads in the shape of FRED's and the Treasury's, built from a few figures as they publish them."""

from itertools import groupby

# Par yields in percent, from the Treasury's daily tables.
MATURITIES = ("1 Mo", "3 Mo", "6 Mo", "1 Yr", "2 Yr", "5 Yr", "10 Yr", "30 Yr")
YIELDS = {
    "2023-12-29": (5.60, 5.40, 5.26, 4.79, 4.23, 3.84, 3.88, 4.03),
    "2024-01-02": (5.55, 5.46, 5.24, 4.80, 4.33, 3.93, 3.95, 4.08),
    "2024-01-12": (5.55, 5.45, 5.16, 4.65, 4.14, 3.84, 3.96, 4.20),
    "2024-01-16": (5.54, 5.45, 5.18, 4.70, 4.22, 3.95, 4.07, 4.30),
    "2024-06-03": (5.49, 5.52, 5.39, 5.14, 4.82, 4.42, 4.41, 4.55),
}


def serve_yields(mirror, curves=YIELDS, maturities=MATURITIES):
    """`curves` maps a day to its yields. The Treasury has a file for each year, with the newest day first."""
    for year, days in groupby(sorted(curves, reverse=True), lambda day: day[:4]):
        lines = [("Date", *maturities), *((f"{day[5:7]}/{day[8:]}/{year}", *curves[day]) for day in days)]
        mirror.override(rf"daily-treasury-rates\.csv/{year}/", _csv(lines), content_type="text/csv")


def serve_series(mirror, series_id, observations):
    """FRED's keyless download. `observations` maps a day to its value, in the series' own units."""
    lines = [("observation_date", series_id), *observations.items()]
    mirror.override(rf"/fredgraph\.csv\?id={series_id}(&|$)", _csv(lines), content_type="text/csv")


def _csv(lines):
    return "".join(",".join(map(str, line)) + "\n" for line in lines)
