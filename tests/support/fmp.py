"""FMP on the mirror, answering by path with a test's own records or with the recorded ones."""

import csv
import io
import json
import re
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support import recordings

KEY = "fmp-test-key-0123456789"
PREFIX = "financialmodelingprep.com/stable/"
# The status of each refusal, and the words that tell it from the others.
REFUSALS = {
    "key": (401, "Invalid API KEY."),
    "path": (402, "Restricted Endpoint"),
    "period": (402, "Premium Query Parameter: value set for 'period'"),
    "symbol": (402, "Premium Query Parameter: value set for 'symbol'"),
    "limit": (402, "Premium Query Parameter: 'limit' must be between 0 and 10"),
    "legacy": (403, "Legacy Endpoint"),
    "allowance": (429, "Limit Reach"),
}


@cache
def documented(market):
    """Each path's line of `fmp-endpoints.csv`, with the query and the kind of its sample."""
    with (market / "recorded/index.csv").open(encoding="utf-8") as file:
        samples = {line["file"]: line for line in csv.DictReader(file)}
    with (market / "fmp-endpoints.csv").open(encoding="utf-8") as file:
        lines = [line for line in csv.DictReader(file) if line["sample_file"]]
    for line in lines:
        sample = samples[line["sample_file"]]
        line |= {"query": dict(parse_qsl(urlsplit(sample["url"]).query)), "kind": sample["kind"]}
    return {line["path"]: line for line in lines}


class Fmp:
    """A path has no records until `answer` gives it some. On recordings, it has its sample whatever the query."""

    def __init__(self, mirror, monkeypatch):
        monkeypatch.setenv("FMP_API_KEY", KEY)
        monkeypatch.setenv("VQUANT_PROVIDERS", "fmp")
        self.mirror = mirror
        mirror.script(f"^{PREFIX}", lambda address: self._sample(urlsplit(address.removeprefix(PREFIX)).path))

    @property
    def paths(self):
        return documented(self.mirror.market)

    def run(self, tool, as_of=None, /, **arguments):
        return new_context(Market(as_of)).run(tool, arguments).result

    def answer(self, path, records, status=200):
        self.mirror.override(self.pattern(path), json.dumps(records), status)

    def refuse(self, pattern, refusal):
        """Answer matching addresses with one of `REFUSALS`."""
        status, words = REFUSALS[refusal]
        self.mirror.override(pattern, words if status == 402 else json.dumps({"Error Message": words}), status)

    def replay(self, path, name):
        self.mirror.replay(self.pattern(path), f"{name}.json.gz")

    def pattern(self, path):
        return rf"^{PREFIX}{re.escape(path)}(\?|$)"

    def queries(self, path):
        asked = [address for address, _ in self.mirror.requests if re.search(self.pattern(path), address)]
        return [dict(parse_qsl(urlsplit(address).query)) for address in asked]

    def records(self, path):
        text = self._sample(path)[2].decode("utf-8-sig")
        return json.loads(text) if text[0] in "[{" else list(csv.DictReader(io.StringIO(text), skipinitialspace=True))

    def _sample(self, path):
        if not self.mirror.market:
            return 200, "application/json", b"[]"
        return recordings.recording(self.mirror.market, self.paths[path]["sample_file"])
