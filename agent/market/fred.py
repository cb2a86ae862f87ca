"""Economic series from FRED: its API with a key, its CSV downloads without. Both keep each past vintage."""

from __future__ import annotations

import csv
import re
from datetime import date
from typing import Any

from agent.evidence.result import Result, Source
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.fetch import DAY, HOUR, Reply, fetch
from agent.market.macro import USUAL_SERIES, Description, series_result
from agent.market.provider import Provider
from agent.saved_settings import WHERE
from sandbox.vocabulary.notes import Note


class Fred(Provider):
    name = "fred"
    rate = "4/second;100/minute"

    def macro_series(self, series_id: str, start: date | None = None, end: date | None = None) -> Result:
        notes = [f"The vintage of {self.as_of}: later releases and revisions are withheld."] if self.as_of else []
        found = None
        if self.config.fred_api_key:
            try:
                found = self._from_api(series_id)
            except Unavailable as failure:
                notes.append(Note(f"Fell back to FRED's keyless download. {failure}", "fallback"))
        observations, about, reply = found or self._from_download(series_id)
        result = series_result(series_id, observations, about, (start, end), reply.source(self.name))
        result.notes += notes
        return result

    def macro_search(self, query: str, limit: int = 10) -> Result:
        if self.config.fred_api_key:
            reply = self._api("series/search", {"search_text": query, "limit": limit}, DAY)
            fields = ("title", "units", "frequency", "seasonal_adjustment")
            rows = [{"key": one["id"]} | {field: one.get(field) for field in fields} for one in reply.json()["seriess"]]
            source, notes = reply.source(self.name), []
        else:
            rows, source = _usual_matches(query)[:limit], Source(provider="vquant")
            with_a_key = f"FRED_API_KEY opens the search to all of FRED. {WHERE}"
            notes = [f"Searched {len(USUAL_SERIES)} usual series; {with_a_key}"]
        if not rows:
            raise NotFound(" ".join([f"A series for {query} was not found.", *notes]))
        return Result(title=f"Series for {query}", rows=rows, source=source, notes=notes)

    def _from_api(self, series_id: str) -> tuple[dict[str, str], Description | None, Reply]:
        params: dict[str, Any] = {"series_id": series_id}
        if self.as_of:
            params |= {"realtime_start": str(self.as_of), "realtime_end": str(self.as_of)}
        about = self._api("series", params, DAY).json()["seriess"][0]
        reply = self._api("series/observations", params, HOUR)
        body, day = reply.json(), str(self.as_of)
        if body["count"] > len(body["observations"]):
            raise Unavailable(f"FRED's API sent only part of {series_id}.")
        current = [o for o in body["observations"] if not self.as_of or o["realtime_start"] <= day <= o["realtime_end"]]
        title = ", ".join(filter(None, map(about.get, ("title", "frequency", "seasonal_adjustment"))))
        return {o["date"]: o["value"] for o in current}, Description(title, about["units"]), reply

    def _from_download(self, series_id: str) -> tuple[dict[str, str], Description | None, Reply]:
        url, params = "https://fred.stlouisfed.org/graph/fredgraph.csv", {"id": series_id}
        if self.as_of:
            url, params["vintage_date"] = "https://alfred.stlouisfed.org/graph/alfredgraph.csv", str(self.as_of)

        def check(reply: Reply) -> None:
            if reply.status == 404:
                vintage = f" as it stood on {self.as_of}" if self.as_of else ""
                raise NotFound(f"The series {series_id}{vintage} was not found at FRED; try search_macro_series.")
            if reply.status != 200 or not re.match(rb"(\xef\xbb\xbf)?(DATE|observation_date),", reply.body):
                raise Unavailable(f"FRED answered with status {reply.status} and no series.")

        reply = fetch(self.config, self.name, url, params, lifetime=HOUR, rate=self.rate, check=check)
        header, *lines = filter(None, csv.reader(reply.body.decode("utf-8-sig").splitlines()))
        # The column is named for the vintage that was sent, which need not be the one asked for.
        vintage = re.search(r"_(\d{8})$", header[1])
        if self.as_of and (not vintage or vintage[1] > f"{self.as_of:%Y%m%d}"):
            raise Unsupported(f"FRED has no vintage of {series_id} from {self.as_of} or before, so it is withheld.")
        return {line[0]: line[1] for line in lines}, USUAL_SERIES.get(series_id), reply

    def _api(self, path: str, params: dict[str, Any], lifetime: float) -> Reply:
        assert self.config.fred_api_key
        return fetch(
            self.config,
            self.name,
            f"https://api.stlouisfed.org/fred/{path}",
            params | {"file_type": "json"},
            lifetime=lifetime,
            rate=self.rate,
            check=_check_api,
            secret_params={"api_key": self.config.fred_api_key.get_secret_value().strip()},
        )


def _check_api(reply: Reply) -> None:
    if reply.status == 200 and reply.body.lstrip().startswith(b"{"):
        return
    if b"api_key" in reply.body:
        raise Unavailable(f"FRED did not accept FRED_API_KEY. {WHERE}")
    if b"does not exist" in reply.body:
        raise NotFound("That series, or that vintage of it, was not found at FRED; try search_macro_series.")
    if reply.status == 429:
        raise Unavailable("FRED is limiting requests (429); try again in a minute.")
    raise Unavailable(f"FRED's API answered with status {reply.status}.")


def _usual_matches(query: str) -> list[dict[str, Any]]:
    def words(text: str) -> set[str]:
        return {word.removesuffix("s") for word in re.findall(r"\w+", text.lower())} - {"u", "the", "of", "and"}

    shared = {key: len(words(query) & words(f"{key} {about.title}")) for key, about in USUAL_SERIES.items()}
    ranked = sorted(filter(shared.__getitem__, shared), key=lambda key: -shared[key])
    return [{"key": key, "title": USUAL_SERIES[key].title, "units": USUAL_SERIES[key].units} for key in ranked]


PROVIDER = Fred
