"""Which of a report's calculations get a working model in its workbook: those whose result the report states."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from reports.document import Claim, Dataset, Report
from sandbox.forecast import FORECASTING_TOOLS

DCF_TERMS = ("base_cash_flow", "growth", "years", "discount_rate", "terminal_growth", "net_debt", "shares")
# For each tool that has a working model, the fields that are its result, and not its inputs.
RESULTS = {
    **dict.fromkeys(FORECASTING_TOOLS, re.compile(".+")),
    "value_dcf": re.compile("value_per_share|upside|e(?:nterprise|quity)_value"),
    "compare_companies": re.compile("(?:peer_median_|implied_price_)?(?:ltm|cy|ntm)_.+"),
}
VALUE_OF_A_SHARE = re.compile(r"(?:value|price)_?per_?share|(?:fair|intrinsic)_value|target_price|price_target|dcf")


def stated_models(report: Report) -> list[Dataset]:
    """The value per share that the report states most often comes first, or among equals the one stated first."""
    by_id = {dataset.id: dataset for dataset in report.datasets}
    owners = {id: each.id for each in report.datasets for id in _tables_of(each)}
    mentions: Counter[str] = Counter()
    for value in (value for claim in report.claims for value in claim.cited):
        dataset = by_id.get(value.evidence_id)
        if value.evidence_id in owners:
            mentions[owners[value.evidence_id]] += 0
        elif dataset and dataset.tool in RESULTS and RESULTS[dataset.tool].fullmatch(value.field):
            mentions[dataset.id] += value.field == "value_per_share"
    return [by_id[id] for id, _ in mentions.most_common()]


def read_by(model: Dataset, datasets: Sequence[Dataset]) -> list[Dataset]:
    """The inputs that a model's sheets hold too."""
    return [each for each in datasets if each.id in model.inputs and each.tool == "get_multiple_history"]


def value_without_a_model(report: Report) -> Claim | None:
    """The first value of a share that the report states, if Python worked it out. No sheet can then stand for it."""
    tools = {dataset.id: dataset.tool for dataset in report.datasets}
    for claim in report.claims:
        for value in claim.cited:
            tool = tools.get(value.evidence_id)
            if tool in RESULTS and value.field == "value_per_share":
                return None
            if tool == "run_python" and VALUE_OF_A_SHARE.search(value.field.lower()):
                return claim
    return None


def _tables_of(dataset: Dataset) -> list[str]:
    """The ids of the tables that a valuation stored as evidence of their own."""
    ids = (dataset.values.get(name) for name in ("sensitivity", "scenarios", "bridge", "operations"))
    return [id for id in ids if isinstance(id, str) and dataset.tool in RESULTS]
