"""Factor returns from Kenneth French's data library at Dartmouth."""

from __future__ import annotations

import io
import zipfile
import zlib
from datetime import date
from functools import lru_cache

from agent.evidence.result import Result, Row
from agent.market.errors import NotFound, Unavailable
from agent.market.factors import Frequency, Model, factors_result, read_factors
from agent.market.fetch import DAY, Reply, fetch
from agent.market.provider import Provider
from sandbox.vocabulary.notes import Note

LIBRARY = "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp"
THREE, FIVE, MOMENTUM = "F-F_Research_Data_Factors", "F-F_Research_Data_5_Factors_2x3", "F-F_Momentum_Factor"
# The largest file unpacks to about a megabyte.
MOST_BYTES = 20_000_000
OTHER_SIZE = "The three-factor file is missing, so size is the five-factor file's, which is built from more sorts."


class French(Provider):
    name = "french"
    rate = "2/second"

    def factor_returns(self, model: Model, frequency: Frequency, start: date | None, end: date | None) -> Result:
        notes: list[str] = []
        try:
            replies = [self._file(THREE if model in ("capm", "ff3") else FIVE, frequency)]
        except NotFound:
            if model not in ("capm", "ff3"):
                raise
            replies = [self._file(FIVE, frequency)]
            notes += [Note(OTHER_SIZE, "caveat")] * (model == "ff3")
        rows = _rows(replies[0].body)
        if model == "ff5_momentum":
            replies.append(self._file(MOMENTUM, frequency))
            momentum = {row["key"]: row for row in _rows(replies[1].body)}
            rows = [row | momentum[row["key"]] for row in rows if row["key"] in momentum]
        source = replies[0].source(self.name)
        source.stale = any(reply.stale for reply in replies)
        return factors_result(rows, model, frequency, start, end, self.as_of, source, notes)

    def _file(self, name: str, frequency: Frequency) -> Reply:
        url = f"{LIBRARY}/{name}{'_daily' * (frequency == 'daily')}_CSV.zip"
        return fetch(self.config, self.name, url, lifetime=DAY, rate=self.rate, check=_check)


def _check(reply: Reply) -> None:
    if reply.status == 404:
        raise NotFound(f"Kenneth French's library has no file {reply.url.rpartition('/')[2]}.")
    try:
        _rows(reply.body if reply.status == 200 else b"")
    except (zipfile.BadZipFile, zlib.error, ValueError, LookupError, ArithmeticError):
        raise Unavailable(f"Kenneth French's library answered with status {reply.status} and no factors.") from None


@lru_cache(maxsize=3)
def _rows(body: bytes) -> list[Row]:
    with zipfile.ZipFile(io.BytesIO(body)) as archive, archive.open(archive.namelist()[0]) as file:
        return read_factors(file.read(MOST_BYTES).decode("latin-1"))


PROVIDER = French
