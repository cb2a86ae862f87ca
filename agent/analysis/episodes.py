"""Past falls of the US market, each from the S&P 500's highest close to its lowest."""

from typing import Literal, NamedTuple

EpisodeName = Literal[
    "ltcm_1998",
    "dot_com",
    "financial_crisis",
    "euro_crisis",
    "china_2015",
    "late_2018",
    "covid",
    "inflation_2022",
    "tariffs_2025",
]


class Episode(NamedTuple):
    label: str
    start: str
    end: str


EPISODES: dict[EpisodeName, Episode] = {
    "ltcm_1998": Episode("Russia and LTCM", "1998-07-17", "1998-08-31"),
    "dot_com": Episode("Dot-com bust", "2000-03-24", "2002-10-09"),
    "financial_crisis": Episode("Financial crisis", "2007-10-09", "2009-03-09"),
    "euro_crisis": Episode("Euro debt crisis", "2011-04-29", "2011-10-03"),
    "china_2015": Episode("China and oil slump", "2015-05-21", "2016-02-11"),
    "late_2018": Episode("Fed tightening scare", "2018-09-20", "2018-12-24"),
    "covid": Episode("Covid crash", "2020-02-19", "2020-03-23"),
    "inflation_2022": Episode("Inflation bear market", "2022-01-03", "2022-10-12"),
    "tariffs_2025": Episode("Tariff sell-off", "2025-02-19", "2025-04-08"),
}
