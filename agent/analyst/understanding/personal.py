"""Questions about the user's own earlier work, and requests to save or schedule something.

Each pattern must fit the whole question. What fits none is left to the other rules, which say what they do not know.
"""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Wish:
    """`about` are the words that name companies or a topic. `terms` go to the tool that proposes it."""

    kind: Literal["watchlist", "recall", "watch", "unwatch", "portfolio", "schedule", "alert"]
    about: str = ""
    terms: dict[str, Any] = field(default_factory=dict)
    in_dollars: bool = False


_POLITE = re.compile(
    r"^(?:(?:please|ok|okay|and|now|also|hey|(?:can|could|would) you),? )+|(?:,? please)?[?.! ]*$", re.I
)
_LIST = r"(?:(?:my|the|our) )?watch[ -]?list"
_WATCHED = rf"{_LIST}|(?:the )?(?:companies|stocks|names) (?:that )?i(?:'m| am)? (?:watch|follow)(?:ing)?"
_OF_THE_LIST = re.compile(
    r"(?:,| |(?:a|about|all|an|any|anything|are|at|been|changed|check|companies|did|do|does|doing|for|give|going|has"
    r"|happened|happening|have|how|hows|in|is|list|look|looking|me|moved|new|now|of|on|overview|performance|performed"
    r"|performing|prices?|review|right|see|show|status|stocks|summari[sz]e|summary|the|today|up|update|whats?|which"
    r"|with|stock|company|fell|rose|gained|dropped|down|most|best|worst)(?:'s)?\b)*"
)
_ON = r"(?:about|on|of|regarding|for)"
_EARLIER = r"(?: (?:before|earlier|previously|last time|so far|again|in the past))?"
_SAY = r"(?:say|said|write|written|wrote|think|thought|conclude|concluded|find|found|note|noted)"
_WRITINGS = r"(?:thesis|theses|view|take|notes?|reports?|research|analysis|work)"
_RECALLS = (
    rf"(?:what (?:did|have|had)|have|did|remind me(?: of)? what) (?:i|we)(?: last| ever| previously)? {_SAY}"
    rf"(?: anything)?{_EARLIER} {_ON} (?P<about>.+?){_EARLIER}",
    rf"(?:(?:what(?:'s|s| is| was| are| were)|show(?: me)?|find|list|search|read|open|summari[sz]e|remind me of) )?"
    rf"(?:my|our) (?:(?:earlier|previous|past|last|latest|old|own) )?"
    rf"(?:(?P<first>\S+) )??{_WRITINGS}(?: {_ON} (?P<about>.+))?",
    rf"what did (?:my|our) (?:(?:earlier|previous|last) )?{_WRITINGS} say {_ON} (?P<about>.+)",
    rf"what did (?:my|our) (?:(?:earlier|previous|last) )?{_WRITINGS} {_ON} (?P<about>.+) say",
)
_THESIS = (
    rf"(?:(?:save|set|update|change|remember|note)(?: that)? )?(?:my|a|this) thesis {_ON} (?P<about>[^:\n]{{1,60}}?)"
    r"(?: is:| to:|:| is that| is| to)\s+(?P<thesis>.+)"
)
_WATCHES = (
    rf"(?:add|put) (?P<about>.+) (?:to|on|onto|in) {_LIST}",
    r"(?:watch|start watching|follow|keep an eye on) (?!up\b|out\b)(?P<about>.+?)(?: for me)?",
)
_PORTFOLIO = (
    r"(?:save|keep|remember) (?:(?:this|that|these|it|them|the|my|a|new|attached|file|portfolio|holdings|positions"
    r"|transactions) )*(?:as|called|named) (?:(?:a|my|the) )?(?:portfolio (?:called |named )?)?(?P<name>[^:\n]+?)"
    r"(?::\s*(?P<holdings>.+))?"
)
_TELL = r"(?:(?P<mail>e?-?mail) me|(?:alert|tell|notify|warn|ping) me|let me know|(?:set|create|add) an alert(?: for)?)"
_ITS_PRICE = r"(?:'s)?(?: (?:stock|share))?(?: price| shares)?"
_WHO = rf"{_TELL} (?:when|whenever|if|once) (?:the price of )?(?P<about>.+?){_ITS_PRICE}"
_UP, _DOWN = r"rises|gains|climbs|jumps|(?:is|goes) up", r"falls|drops|loses|dips|(?:is|goes) down"
_NUMBER = r"(?P<number>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?)"
_ALERTS = {
    "move": rf"{_WHO} (?:(?P<up>{_UP})|(?P<down>{_DOWN})|moves)(?: by)?(?: more than| over| at least)? {_NUMBER}"
    r" ?(?:%|percent)(?: or more)?(?: in (?:a|one|a single) day)?",
    "price": rf"{_WHO} (?:(?:(?:is|goes|gets|trades|crosses|breaks|{_UP}) (?:above|over)|(?:{_UP}) to)(?P<up>)"
    rf"|(?:(?:is|goes|gets|trades|crosses|breaks|{_DOWN}) (?:below|under)|(?:{_DOWN}) to)(?P<down>))"
    rf" (?P<dollars>\$)?{_NUMBER}",
    "filing": rf"{_WHO} files(?: (?:anything|something|a report|with the sec))?",
}
_DAYS = [name.lower() for name in calendar.day_name]
_ZONE = (
    r"(?:(?P<zone>[ecmp][sd]?t|utc|gmt|ces?t|bst|ist|jst|eastern|pacific|(?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?= time))"
    r"(?: time)?)"
)
_EVERY = (
    rf"(?:(?:every|each) (?P<unit>day|morning|weekday|week|month|{'|'.join(_DAYS)})(?: morning)?"
    rf"|on (?P<units>weekday|{'|'.join(_DAYS)})s|(?P<adverb>daily|weekly|monthly))"
    rf"(?: at (?P<hour>[01]?\d|2[0-3])(?:[:.](?P<minute>[0-5]\d))?(?: ?(?P<half>am|pm))?(?: {_ZONE})?)?"
)
_FILES = r"(?:when|whenever|each time|every time) (?P<about>.+?) files"
_DELIVER = r"(?:(?:(?P<mail>e?-?mail)|send) me|schedule|run) "
# "NVDA's returns every month" is a question about the past.
_SCHEDULES = (
    rf"(?=every|each|on ){_EVERY}[,:]? (?:{_DELIVER})?(?P<task>.+)",
    rf"(?!run .*ly$){_DELIVER}(?P<task>.+?),? {_EVERY}",
    rf"(?P<task>(?:refresh|review|write) .+?),? (?!\w+ly$){_EVERY}",
    rf"{_FILES}[,:] (?:{_DELIVER})?(?P<task>.+)",
    rf"(?:{_DELIVER}|(?=refresh|review|write))(?P<task>.+?),? {_FILES}",
)
_OF_A_BACKTEST = re.compile(r"rebalanc|backtest|invest|contribut|\bbuy|\badd|\bput\b|deposit|withdr", re.I)
_LONGEST = 400


def wish_in(question: str) -> Wish | None:
    typed = question.replace("’", "'").strip()
    if (match := _fitting(typed, _THESIS)) and not match["thesis"].endswith("?"):
        return Wish("watch", match["about"], {"thesis": question.strip()[match.start("thesis") :]})
    if match := _fitting(typed.rstrip("."), _PORTFOLIO):
        holdings = re.sub(r"\s*(?:[,;]\s+(?:and )?| and )", "\n", match["holdings"] or "")
        return Wish("portfolio", terms={"name": match["name"].strip("\"“”' "), "holdings": holdings})
    if len(typed) > _LONGEST:
        return None
    words = _POLITE.sub("", " ".join(typed.split()))
    if _fitting(words, rf"(?:remove|delete|drop|take) .+ (?:from|off) {_LIST}|(?:unwatch|stop watching) .+"):
        return Wish("unwatch")
    if wish := _alert(words) or _schedule(words):
        return wish
    if match := _fitting(words, *_WATCHES):
        return Wish("watch", match["about"])
    rest, named = re.subn(rf"\b(?:{_WATCHED})\b(?:'s)?", " ", words.lower())
    if named and _OF_THE_LIST.fullmatch(rest):
        return Wish("watchlist")
    if match := _fitting(words, *_RECALLS):
        return Wish("recall", " ".join(filter(None, [match.groupdict().get("first"), match["about"]])))
    return None


def _fitting(words: str, *patterns: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(each, words, re.IGNORECASE | re.DOTALL) for each in patterns)), None)


def _alert(words: str) -> Wish | None:
    for kind, pattern in _ALERTS.items():
        if match := _fitting(words, pattern):
            said, terms = match.groupdict(), dict[str, Any](kind=kind, mail=bool(match["mail"]))
            if kind != "filing":
                size = float(said["number"].replace(",", ""))
                terms["direction"] = (
                    "above" if said["up"] is not None else "either" if said["down"] is None else "below"
                )
                terms |= {"level": size} if kind == "price" else {"move": size / 100}
            return Wish("alert", match["about"], terms, in_dollars=bool(said.get("dollars")))
    return None


def _schedule(words: str) -> Wish | None:
    match = _fitting(words, *_SCHEDULES)
    if not match or (_OF_A_BACKTEST.search(match["task"]) and not words.lower().startswith("schedule")):
        return None
    said, task = match.groupdict(), re.sub(r"(?i)^an? review of", "Review", match["task"])
    terms: dict[str, Any] = {"mail": bool(said.get("mail"))}
    if _fitting(task, r"(?:a )?refresh(?: of)? (?:this|that|it|(?:this|that|the|my)(?: last)? report)"):
        terms["refresh"] = "last"
    else:
        terms["question"] = task[0].upper() + task[1:]
    if "about" in said:
        anyone = _fitting(said["about"], rf"(?:a|any) (?:watched company|company (?:on {_LIST}|i watch))")
        return Wish("schedule", "" if anyone else said["about"], terms | {"repeat": "filing"})
    unit = (said["unit"] or said["units"] or said["adverb"]).lower()
    if unit in _DAYS:
        terms["weekday"] = _DAYS.index(unit)
    repeats = {"day": "daily", "morning": "daily", "weekday": "weekdays", "week": "weekly", "month": "monthly"}
    terms["repeat"] = "weekly" if unit in _DAYS else repeats.get(unit, unit)
    if said["hour"]:
        hour = int(said["hour"]) % 12 + 12 * (said["half"].lower() == "pm") if said["half"] else int(said["hour"])
        terms["time"] = f"{hour:02}:{said['minute'] or '00'}"
    if said["zone"]:
        terms["zone"] = said["zone"]
    return Wish("schedule", terms=terms)
