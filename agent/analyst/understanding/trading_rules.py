"""A trading rule in words, as the expressions that `backtest` takes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent.analysis.known_figures import FIGURES
from agent.analyst.understanding.scanner import COUNT, NUMBER, Scanner, number
from agent.analyst.understanding.settings import TRADING_DAYS, Settings
from sandbox.vocabulary.measures import MEASURES

UNIT = r"[ -]?(?:trading )?(?:days?|d|weeks?|months?)"
AVERAGE = r"(?:(?:simple |exponential )?(?:moving[ -])?averages?|[se]?mas?)"
CROSS = r"(?:cross(?:[ -]?overs?|es|ing)?)"
LINE = rf"(?:(?:its|the|their) )?(?:\d{{1,4}}{UNIT}(?: {AVERAGE})?|\d{{1,4}}[ -]?{AVERAGE}|[se]?ma ?\(?\d{{1,4}}\)?)"
LONE_LINE = rf"\d{{1,4}}(?:{UNIT})? ?{AVERAGE}|[se]ma ?\(?\d{{1,4}}\)?"
MOVES = (
    r"(?:(?:is|are|was|it's|closes?|cross(?:es)?|trades?|goes|moves?|rises?|falls?|drops?|dips?|stays?|gets?"
    r"|back) ){0,4}"
)
ABOVE, BELOW = r"above|over|exceeds?|(?:greater|more|higher) than|>", r"below|under|(?:less|lower) than|<"
SIDE = rf"{MOVES}(?:of )?(?:(?P<above>{ABOVE})|{BELOW}) ?"
LOOKBACK = rf"(?:(?P<n>{COUNT})[ -](?P<unit>day|week|month|year)s? )?"
RSI = r"(?:(?P<before>\d\d?)[ -](?:day|period) )?rsi(?: ?\((?P<days>\d\d?)\)|-?(?P<joined>\d\d?)(?= [a-z<>]))?"
VERBS = re.compile(
    r"\b(?:(?P<short>short(?:s|ing)?)|(?P<exit>sell(?:s|ing)?|exit(?:s|ing)?|cash|out|avoid(?:ing)?|unless|until)"
    r"|buy(?:s|ing)?|long|hold(?:s|ing)?|own(?:ing)?|enter(?:s|ing)?)\b",
    re.IGNORECASE,
)
_TERM = rf"(?:[a-z_]+\((?:[^()]|\([^()]*\))*\)|close|price|[a-z]+_[a-z_]+|(?:{NUMBER})%?)"
_COMPARISON = rf"{_TERM}(?: ?[-+*/] ?{_TERM}){{0,8}} ?[<>]=? ?{_TERM}(?: ?[-+*/] ?{_TERM}){{0,8}}"
FIGURE_WORDS = {
    "eps_growth": r"(?:eps|earnings) growth",
    "revenue_growth": r"(?:revenue|sales) growth",
    **{name: "|".join(MEASURES[name].words) for name in FIGURES if name in MEASURES and MEASURES[name].words},
}
RATIO_WORDS = {
    name: words for name, words in FIGURE_WORDS.items() if name not in MEASURES or MEASURES[name].unit != "money"
}
SWEEP = (
    r"sweep(?:ing)?|grid search|optimi[sz]\w+|(?:best|different|various) "
    r"(?=\S+(?: \S+){0,3} ?(?:window|length|param|cross|average))"
)
VALUES = (
    r"(?:from |of |in |between )?(?P<list>\d{1,4}(?:(?:, ?| and | or |, and )\d{1,3})+"
    r"|\d{1,4} ?(?:to|-) ?\d{1,3}(?: (?:in )?(?:steps? of|step|by) \d{1,3})?)(?:[ -]days?)?"
)
USUAL_GRID = {"fast": [10, 20, 30, 50, 75], "slow": [100, 150, 200, 250]}
USUAL_WINDOWS = list(range(50, 251, 25))
MOST_STEPS = 500


class Condition(NamedTuple):
    start: int
    end: int
    text: str


def take_rule(scanner: Scanner) -> Settings:
    """`signal`, `short`, `rank_by`, `top`, `bottom` and `sweep`, as far as the words give them."""
    if written := scanner.first(r'[`"“]([^`"”]*[<>(][^`"”]*)[`"”]'):
        return _take_rotation(scanner) | {"signal": written[1]}
    rule = _take_sweep(scanner) or _take_rotation(scanner)
    conditions = sorted(_take_conditions(scanner))
    parts: dict[str, str] = {}
    since, role = 0, "entry"
    for start, end, text in conditions:
        between = scanner.rest[since:start]
        role = next((verb.lastgroup or "entry" for verb in reversed([*VERBS.finditer(between)])), role)
        joint = " or " if re.search(r"\bor\b", between, re.IGNORECASE) else " and "
        parts[role], since = f"{parts[role]}{joint}{text}" if role in parts else text, end
    entry, leave = parts.get("entry"), parts.get("exit")
    if leave:
        rule["signal"] = f"hold({entry}, {leave})" if entry else f"not ({leave})"
    elif entry:
        rule["signal"] = entry
    if "short" in parts:
        rule["short"] = parts["short"]
    if entry and not entry.startswith("hold("):
        back = (
            rf"(?:when |if |on )?(?:it |the price |they )?{MOVES}"
            r"(?:(?:above|below)(?: it)?(?= ?[,.?]|$| on| from| since)|otherwise)"
        )
        if scanner.first(rf"short(?:ing)?(?: it)? {back}|otherwise (?:go )?short|long[ /-](?:and )?short"):
            rule["short"] = f"not ({entry})"
        scanner.first(rf"(?:sell(?:ing)?|exit(?:ing)?|cash|out)(?: it)? {back}|(?:otherwise|else) (?:\w+ ){{0,2}}cash")
    if conditions or rule:
        scanner.take(r"(?:go(?:es|ing)? |move |moving |switch(?:ing)? )?(?:to |in |into )?cash" if leave else "(?!)")
        scanner.take(r"sell(?:s|ing)?|exit(?:s|ing)?|avoid(?:ing)?|unless|until" if leave else "(?!)")
        scanner.take("short(?:s|ing)?" if "short" in rule else "(?!)")
        scanner.take(r"when(?:ever)?|only|price|closes?|signals?|filter|timing|trend[ -]following|mean[ -]reversion")
    return rule


def _take_conditions(scanner: Scanner) -> Iterator[Condition]:
    readers: dict[str, Callable[[re.Match[str]], str]] = {
        rf"(?=\S*[(_]|(?:close|price) ?[<>]){_COMPARISON}(?![ -]?(?:day|week|month|{AVERAGE}))": lambda m: m[0].lower(),
        rf"(?P<one>{LINE}) {SIDE}(?P<other>{LINE})": _two_lines,
        rf"(?:{AVERAGE} (?:{CROSS} )?)?\(?(?P<fast>\d{{1,3}})(?:{UNIT})?(?: ?{AVERAGE})?(?: ?[/x-] ?| and | vs\.? )"
        rf"(?P<slow>\d{{1,4}})\)?(?:{UNIT})?(?: ?{AVERAGE})?(?: {CROSS})?": _crossover,
        r"golden[ -]cross(?:over)?(?:(?: ?/ ?| and | )death[ -]cross)?": lambda m: "sma(50) > sma(200)",
        r"death[ -]cross": lambda m: "sma(50) < sma(200)",
        rf"{SIDE}(?P<line>{LINE})": lambda m: f"close {_sign(m)} {_line(m['line'])}",
        rf"(?P<line>{LONE_LINE})(?: {CROSS})?": _lone_line,
        rf"{AVERAGE} {CROSS}": lambda m: "{0}(50) > {0}(200)".format(_kind(m[0])),
        rf"{RSI} \(?(?P<low>\d\d)[/-](?P<high>\d\d)\)?": lambda m: _between_levels(m, *sorted([m["low"], m["high"]])),
        rf"{RSI} ?{SIDE}(?P<level>\d\d?)": lambda m: f"{_rsi(m)} {_sign(m)} {m['level']}",
        rf"{RSI}(?= strategy| rule| mean| on)": lambda m: _between_levels(m, "30", "70"),
        rf"macd(?: line)? {SIDE}(?:its |the )?signal(?: line)?": lambda m: f"macd() {_sign(m)} macd_signal()",
        rf"macd(?: {CROSS}|(?= strategy| rule| on))": lambda m: "macd() > macd_signal()",
        r"bollinger(?: bands?)?(?= strategy| rule| mean| on)": lambda m: (
            "hold(close < bollinger_lower(20), close > sma(20))"
        ),
        r"(?P<n>\d{1,3})[ -](?P<unit>day|week) (?:high )?breakout": (
            lambda m: "hold(close >= highest({0}), close <= lowest({0}))".format(_days(m))
        ),
        rf"{LOOKBACK}(?:momentum|return) {MOVES}(?:(?P<above>positive)|negative)": (
            lambda m: f"momentum({_days(m)}) {_sign(m)} 0"
        ),
    }
    for name, words in RATIO_WORDS.items():
        readers[rf"(?:{words}) ?{SIDE}(?P<n>{NUMBER})(?P<percent> ?%)?x?"] = lambda m, name=name: _level(name, m)  # type: ignore[misc]
    found = [each for pattern, reader in readers.items() for each in _take(scanner, pattern, reader)]
    yield from found
    # “Buy when the RSI is below 30 and sell above 70” names its measure once.
    for first in sorted(found)[:1]:
        if compared := re.fullmatch(r"(rsi\(\d+\)|[a-z_]+(?<!close)) [<>] [\d.-]+", first.text):
            bare = rf"{SIDE}(?P<n>{NUMBER})(?P<percent> ?%)?x?(?![ -](?:day|week|month|year))"
            yield from _take(scanner, bare, lambda m: _level(compared[1], m))


def _take(scanner: Scanner, pattern: str, reader: Callable[[re.Match[str]], str]) -> Iterator[Condition]:
    for match in re.finditer(rf"(?<![\w.$])(?:{pattern})(?![\w%]|[.,]\d)", scanner.rest, re.IGNORECASE):
        if text := reader(match):
            scanner.strike(*match.span())
            yield Condition(*match.span(), text)


def _take_rotation(scanner: Scanner) -> Settings:
    """`top` is None where momentum is asked for with no count."""
    measures = {rf"(?P<skip>12-1 )?{LOOKBACK}(?:momentum|returns?|performance|perform(?:ers?|ing))": "momentum"}
    measures |= {rf"{LOOKBACK}(?:volatility|volatile)": "volatility"} | {w: n for n, w in RATIO_WORDS.items()}
    count = rf"(?P<count>{COUNT})(?![ -](?:day|week|month|year)|[\d%/-])"
    top = scanner.first(
        rf"(?:top|best|strongest)[ -]{count}",
        rf"the {count}(?= (?:\w+ ){{0,3}}(?:lowest|highest|best|least|strongest))",
    )
    if not top and not scanner.mentions(r"rotat\w+|momentum (?:strategy|portfolio)|momentum(?= on)"):
        return {}
    for words, name in measures.items():
        if match := scanner.first(
            rf"(?:(?P<low>lowest|least|worst|low)[ -]|(?:highest|best|strongest)[ -])?(?:{words})"
        ):
            if name == "momentum":
                # After “the best performing”, months are how far it looks back, and years are the test's length.
                months = (
                    rf"(?:over|in|of) the (?:past|last|previous|trailing) (?P<n>{COUNT}) (?P<unit>month|week|day)s?"
                )
                back = match if match["n"] else scanner.first(months) or match
                name = "momentum(252, 21)" if match["skip"] else f"momentum({_days(back)})"
            elif name == "volatility":
                name = f"volatility({_days(match, 63)})"
            # “The top three by P/E” could be either end, so it is read as written, and the report says which.
            rule: Settings = {"rank_by": "-" * bool(match["low"]) + name, "top": top and round(number(top["count"]))}
            if bottom := scanner.first(rf"short(?:ing)? (?:the )?(?:bottom|worst)[ -]{count}"):
                rule["bottom"] = round(number(bottom["count"]))
            scanner.take(r"rotat\w+|rank(?:ed|ing)?|pick(?:s|ing)?|among|out of|trailing|past(?! \d)")
            return rule
    if top:
        scanner.rest = scanner.rest[: top.start()] + top[0] + scanner.rest[top.end() :]
    return {}


def _take_sweep(scanner: Scanner) -> Settings:
    """Of the windows of one moving average, or of two that cross."""
    asks = re.search(rf"\b(?:{SWEEP})", scanner.rest, re.IGNORECASE)
    if not asks or not scanner.mentions(rf"{AVERAGE}|{CROSS}"):
        return {}
    kind, crossing = _kind(scanner.rest), scanner.mentions(rf"{CROSS}|fast|slow")
    scanner.strike(*asks.span())
    grid = {}
    for name in ("fast", "slow") if crossing else ("days",):
        lead = rf"{name}(?: {AVERAGE}| windows?| periods?| lengths?)?:? ?=? ?" if crossing else ""
        match = scanner.first(rf"{lead}(?!(?:from |between )?(?:19|20)\d\d){VALUES}")
        grid[name] = _values(match["list"]) if match else USUAL_GRID.get(name, USUAL_WINDOWS)
    scanner.take(rf"{AVERAGE}|{CROSS}|windows?|lengths?|periods?|param\w*|fast|slow|find|works?|worked|best")
    return {"signal": f"{kind}(fast) > {kind}(slow)" if crossing else f"close > {kind}(days)", "sweep": grid}


def _values(written: str) -> list[int]:
    numbers = [int(each) for each in re.findall(r"\d+", written)]
    if not re.search("to|-", written):
        return numbers
    low, high = sorted(numbers[:2])
    step = max(numbers[2] if len(numbers) > 2 else 10 if high - low >= 50 else 5, 1)
    return list(range(low, high + 1, step))[:MOST_STEPS]


def _crossover(match: re.Match[str]) -> str:
    """Two bare numbers, such as 60/40, are no windows."""
    if not re.search(rf"{AVERAGE}|{CROSS}|\d[ -]?d", match[0], re.IGNORECASE) and int(match["slow"]) not in range(
        100, 400
    ):
        return ""
    fast, slow = sorted(int(match[name]) * _days_in(match[0]) for name in ("fast", "slow"))
    return f"{_kind(match[0])}({fast}) > {_kind(match[0])}({slow})"


def _lone_line(match: re.Match[str]) -> str:
    """One average by itself is a trend filter. What two have to do with each other is not guessed."""
    return f"close > {_line(match['line'])}" if len(re.findall(LONE_LINE, match.string, re.IGNORECASE)) == 1 else ""


def _two_lines(match: re.Match[str]) -> str:
    """In “the 20-day crosses the 50-day EMA” both are of the kind that is named."""
    one, other = (
        side if re.search(AVERAGE, side, re.IGNORECASE) else f"{side} {_kind(match[0])}"
        for side in (match["one"], match["other"])
    )
    return f"{_line(one)} {_sign(match)} {_line(other)}"


def _line(words: str) -> str:
    return f"{_kind(words)}({int(re.sub(r'[^0-9]', '', words)) * _days_in(words)})"


def _kind(words: str) -> str:
    return "ema" if re.search(r"(?<![a-z])(?:emas?|exponential)(?![a-z])", words, re.IGNORECASE) else "sma"


def _days_in(words: str) -> int:
    return next((days for unit, days in TRADING_DAYS.items() if unit in words.lower()), 1)


def _days(match: re.Match[str], usual: int = 252) -> int:
    return round(number(match["n"]) * TRADING_DAYS[match["unit"].lower()]) if match["n"] else usual


def _sign(match: re.Match[str]) -> str:
    return ">" if match["above"] else "<"


def _rsi(match: re.Match[str]) -> str:
    return f"rsi({match['before'] or match['days'] or match['joined'] or 14})"


def _between_levels(match: re.Match[str], low: str, high: str) -> str:
    return f"hold({_rsi(match)} < {low}, {_rsi(match)} > {high})"


def _level(name: str, match: re.Match[str]) -> str:
    is_a_share = name.endswith("_growth") or (name in MEASURES and MEASURES[name].unit == "fraction")
    level = number(match["n"])
    return f"{name} {_sign(match)} {level / 100 if match['percent'] or (is_a_share and abs(level) > 1) else level:g}"
