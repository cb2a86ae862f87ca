import gzip
import json
from itertools import chain

from tests.support.companies import COMPANIES


def test_every_typed_figure_is_one_that_its_filing_tagged(shared):
    for company in (company for company in COMPANIES if company.filings):
        record = gzip.decompress((shared / f"market/sec/companyfacts/CIK{company.cik:010d}.json.gz").read_bytes())
        taxonomies = json.loads(record)["facts"]
        concepts = taxonomies["us-gaap"] | taxonomies["dei"]
        unknown = [
            (concept, typed)
            for filing in company.filings
            for concept, _, typed in filing.facts
            if not any(typed.items() <= filed.items() for filed in chain(*concepts[concept]["units"].values()))
        ]
        assert unknown == []
