"""What a tagged number's dimensions say: which segment, product or region it is for."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from agent.market.sec.inline import Dimensions

By = Literal["segment", "product", "geography"]

# By their names without a prefix, in US GAAP and in IFRS.
AXES = {
    "StatementBusinessSegmentsAxis": "segment",
    "SegmentsAxis": "segment",
    "SubsegmentsAxis": "subsegment",
    "ProductOrServiceAxis": "product",
    "ProductsAndServicesAxis": "product",
    "StatementGeographicalAxis": "geography",
    "GeographicalAreasAxis": "geography",
    "ConsolidationItemsAxis": "consolidation",
    "SegmentConsolidationItemsAxis": "consolidation",
}
# These say that a figure is for segments, or for all of them, and name no part of the company.
ALL_SEGMENTS = re.compile(
    r"(OperatingSegments|ReportableSegments|ReportableSubsegments|ReportableGeographicalComponents"
    r"|ReportableSegmentAggregationBeforeOtherOperatingSegment|SegmentContinuingOperations)Member"
)
CONTINUING = ("StatementOperatingActivitiesSegmentAxis", "ContinuingAndDiscontinuedOperationsAxis")


class Part(NamedTuple):
    """A part of the company. `within` is the segment inside which a product, region or subsegment is given, and
    `region` the one to which a product's figure is limited."""

    member: str
    within: str = ""
    region: str = ""


class Slot(NamedTuple):
    """A `reconciling` figure is corporate, or an elimination: it leads from the segments to the company's total."""

    part: Part
    reconciling: bool
    as_segment_reports: bool


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


@lru_cache(maxsize=4096)
def slot_of(dimensions: Dimensions, by: By) -> Slot | None:
    """None for a figure that is not part of this breakdown, or that is narrowed in some further way."""
    members: dict[str, str] = {}
    as_segment_reports = False
    for axis, member in dimensions:
        if local_name(axis) in CONTINUING and local_name(member).endswith("ContinuingOperationsMember"):
            continue
        if local_name(axis) not in AXES:
            return None
        if ALL_SEGMENTS.fullmatch(local_name(member)):
            as_segment_reports = True
        else:
            members[AXES[local_name(axis)]] = member
    item, segment = members.pop("consolidation", ""), members.pop("segment", "")
    if by == "segment" and not members and (segment or item):
        return Slot(Part(segment or item), bool(item), as_segment_reports)
    if item and (segment or not re.search("Corporate|Unallocated", item)):
        return None
    region = members.pop("geography", "") if by == "product" else ""
    # Many companies tag their lines of business as subsegments, and no products.
    kinds = {"segment": {"subsegment"}, "product": {"product", "subsegment"}, "geography": {"geography"}}[by]
    if not members or not members.keys() <= kinds or (by == "segment" and not segment):
        return None
    return Slot(Part(members.get(by) or members["subsegment"], segment or item, region), False, as_segment_reports)
