"""Words that ask for figures by segment, product or region, or for one such member by its name."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agent.analyst.understanding.scanner import Scanner
from agent.analyst.understanding.words import FILLER, HOUSEHOLD

KINDS = ("segment", "product", "geography")
# In the order in which they are struck out: “geographic segments” asks for regions.
WORDS = {
    "geography": r"geograph\w+(?: (?:segments?|areas?|regions?|markets?))?|regions?|regional|countr(?:y|ies)",
    "product": r"product (?:lines?|categor(?:y|ies)|segments?)|end[ -]markets?|market platforms?|(?<=by )category"
    r"|(?:(?<=by )|(?<=which )|(?<=each )|(?<=and )|(?<=, )|(?<=est ))products?"
    r"|products?(?= mix| breakdown| split| and)",
    "segment": r"(?:business |operating |reportable |reporting )?segments?|segmental|divisions?"
    r"|business (?:units?|lines?)|lines? of business",
}
DIVIDED = r"break[ -]?downs?|broken (?:down|out)|breaks? (?:down|out)|split|mix|divided|composition"
ANY_KIND = (
    rf"(?:revenues?|sales) (?:{DIVIDED})|(?:{DIVIDED}) of (?:\S+ ){{0,2}}(?:revenues?|sales)"
    rf"|break[ -]?down (?:\S+ ){{0,3}}(?:revenues?|sales)"
    r"|where .{0,40}(?:revenues?|sales) comes? from"
)
CONTRIBUTES = r"c[ao]mes?|derived?|contribut\w+|account(?:s|ed)? for|made up|makes? up|represent(?:s|ed)?|per"
LEADS = r"smallest|lowest|slowest|largest|biggest|highest|most(?! recent)|main|top|fastest(?:[ -]growing)?"
# These are dropped from most questions, but beside a figure they name a part of the company.
PLAIN_WORD_MEMBERS = r"(?:(?-i:US)|(?<='s )compute)(?= revenue| sales)|(?:(?<=in the )|(?<=from the ))us(?! dollar)"
UNITED_STATES = r"united states|u\.s\.?|usa|(?-i:US)(?! dollars)|(?<=the )us"


def take_breakdowns(scanner: Scanner) -> dict[str, int]:
    """Each kind that is asked for, with its position. “Which country is it based in?” asks for none."""
    about_revenue = scanner.mentions("revenues?|sales")
    about_figures = about_revenue or scanner.mentions(rf"by|geograph\w+|{DIVIDED}|{LEADS}|income|profit|product lines?")
    about_figures |= scanner.mentions("end[ -]markets?|segments?")
    found = {
        kind: matches[0].start()
        for kind, words in WORDS.items()
        if (about_figures or kind == "segment") and (matches := scanner.take(words))
    }
    if not found and (vague := re.search(rf"\b(?:{ANY_KIND})\b", scanner.rest, re.IGNORECASE)):
        found = dict.fromkeys(KINDS, vague.start())
        scanner.take("where")
    if found:
        scanner.take(f"{DIVIDED}|{CONTRIBUTES}|{LEADS}")
    return {kind: found[kind] for kind in KINDS if kind in found}


def take_members(scanner: Scanner, names: Iterable[str], known: frozenset[str]) -> dict[str, int]:
    """Those of a company's members that the question names, in its order. A longer name wins over one within it.

    A word that only one name has, and that is not `known` as something else, stands for the name: “China”, “wearables”.
    """
    found = {}
    for name in sorted(names, key=len, reverse=True):
        if matches := scanner.take(_spellings(name)):
            found[name] = matches[0].start()
    words = {name: set(re.findall(r"[a-z]{4,}", name.lower())) - known - FILLER - HOUSEHOLD for name in names}
    for name, own in words.items():
        for word in sorted(own.difference(*(other for each, other in words.items() if each != name))):
            if matches := scanner.take(word):
                found.setdefault(name, matches[0].start())
    if found:
        scanner.take(f"{CONTRIBUTES}|business|market|unit")
    return dict(sorted(found.items(), key=lambda pair: pair[1]))


def _spellings(name: str) -> str:
    """With or without what it has in brackets, and with any of the usual signs between its words."""
    if re.fullmatch(UNITED_STATES, name, re.I):
        return UNITED_STATES
    if name.lower() in FILLER:
        return rf"{re.escape(name)}(?= revenue| sales| segment)"
    versions = dict.fromkeys((name, re.sub(r" \(.*\)", "", name)))
    words = ([word for word in re.findall(r"\w+", version) if word.lower() != "and"] for version in versions)
    return "|".join(r"(?:\W{0,3}| and |, and )".join(each).removesuffix("s") + "s?" for each in words if each) or "(?!)"
