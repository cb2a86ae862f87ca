"""What a report's words say that each number is: from its own phrase, or else carried over from what came before."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent.checking.phrases import Phrase
from agent.checking.statement import UNKNOWN_PART, UNSAID, WHOLE, Named, Statement
from agent.checking.timing import completed, latest, read_times, times_in
from agent.evidence.subjects import GAAP, NON_GAAP
from sandbox.vocabulary.terms import Term

_BY_MEMBER = {"revenue", "operating_income", "operating_margin"}
_PREDICATES = ("verb", "move", "rate")
_VERB_ENDINGS = ("ed", "ing", " in", "worth", "earns", "trade", "trades", "sold")
_COMMON_ENDINGS = ("ly", "ing", "tion", "tions", "ment", "ments", "ity", "ness", "ance", "ence", "ure", "ed")
_UNEXPLAINED = ("unknown", "qualifier", "setting")


@dataclass
class Context:
    """What headings and earlier sentences leave in force. `times` are those of the last sentence to name any."""

    company: Named = UNSAID
    member: Named = UNSAID
    measure: Named = UNSAID
    times: tuple[Named, ...] = ()
    topic_company: Named = UNSAID
    topic_member: Named = UNSAID
    topic_times: tuple[Named, ...] = ()
    topic_changes: tuple[Term, ...] = ()

    def start_block(self) -> None:
        self.member, self.times = UNSAID, self.topic_times or self.times
        if not self.company.value and self.topic_company.value:
            self.company = self.topic_company

    def read_topic(self, terms: list[Term]) -> None:
        """A heading, or a line that introduces a list or a table."""
        self.measure, before = UNSAID, self.times
        self.read_sentence(terms)
        self.topic_member = self.member
        self.topic_changes = tuple(term for term in terms if term.kind in ("span", "rate"))
        if not self.company.text and (name := next((t.text for t in terms if _is_a_name(t)), "")):
            self.company = Named(None, name)
        self.topic_company = self.company
        self.topic_times = self.times if self.times is not before else self.topic_times

    def read_sentence(self, terms: list[Term]) -> None:
        """One with no number."""
        self.company = _company(terms).carried if _company(terms).text else self.company
        self.member = _member(terms).carried
        self.measure = _measures(terms).carried if _measures(terms).value else self.measure
        times = [
            Named(completed(when, latest(self.times).value), text)
            for _, when, text in times_in(terms, False)
            if when.is_named
        ]
        self.times = tuple(times) or self.times


def statements_of(phrases: list[Phrase], forms: list[str], context: Context, in_cell: bool) -> list[Statement]:
    """One for each number of a sentence. `context` is left as the sentence leaves it."""
    said: list[Statement] = []
    main = Statement(company=context.company, member=context.member, measure=context.measure)
    for phrase, form in zip(phrases, forms, strict=True):
        statement = Statement(form=form, is_base=phrase.is_base and not in_cell, kinds={t.kind for t in phrase.own})
        of_its_form = [each for each in said[-8:] if each.form == form]
        per_share = [each for each in of_its_form if ("per_share" in each.kinds) == ("per_share" in statement.kinds)]
        alike = next(reversed(per_share or of_its_form), None)
        _read_names(statement, phrase, main, alike, context, is_first=not said)
        statement.basis = _basis(phrase)
        _read_change(statement, phrase, said[-1] if phrase.restates and not statement.is_base else alike, in_cell)
        if "measure" not in statement.kinds and any("per_share" in each.kinds for each in of_its_form):
            statement.kinds.add("may_be_per_share")
        if form != "amount" and in_cell and not statement.change.value and context.topic_changes:
            statement.kinds.add("may_be_a_change")
        spans = (term for term in context.topic_changes if term.kind == "span")
        statement.span = next((Named(term.value, term.text) for term in spans), alike.span.carried if alike else UNSAID)
        statement.unexplained += _unexplained(phrase, in_cell)
        if not statement.company.firm and not statement.member.firm:
            statement.unexplained += filter(_is_a_name, main.unexplained[:3])
        said.append(statement)
        main = main if statement.is_base and len(said) > 1 else statement
    context.times = read_times(said, phrases, latest(context.times)) or context.times
    companies = {statement.company.text for statement in said if not statement.is_base}
    symbols = {frozenset(statement.company.value or ()) for statement in said if not statement.is_base}
    context.company = main.company.carried if len(symbols) < 2 else Named(None, " or ".join(sorted(companies)))
    context.member, context.measure = main.member.carried, main.measure.carried
    return said


def _is_a_name(term: Term) -> bool:
    is_capitalised = term.kind == "unknown" and term.text[0].isalpha() and not term.text.islower()
    return is_capitalised and not term.text.endswith(_COMMON_ENDINGS)


def _company(terms: list[Term], compared: bool = False) -> Named:
    """A name that is not known, in a company's place, gives a text and no value."""
    found = []
    for position, term in enumerate(terms):
        before = next((t.kind for t in reversed(terms[:position]) if t.kind not in ("neutral", "company", "and")), "")
        following = next((t.kind for t in terms[position + 1 :] if t.text not in ("also", "then", "still")), "")
        if term.kind == "company" and (before == "versus") == compared:
            found.append(term)
        elif _is_a_name(term) and not compared and (following in ("verb", "move") or term.text.endswith(("'s", "’s"))):
            return Named(None, term.text)
    symbols = set.intersection(*(term.value for term in found)) if found else None
    return Named(symbols or None, " ".join(t.text for t in found), bool(symbols) and not all(t.loose for t in found))


def _member(terms: list[Term]) -> Named:
    if found := [term for term in terms if term.kind == "member"]:
        return Named([term.value for term in found], found[0].text, len(found) == 1 and not found[0].loose)
    for one, other in pairwise(terms):
        if (one.kind, other.kind) == ("unknown", "part") or (one.kind == "company" and _is_a_name(other)):
            return Named([{UNKNOWN_PART}], f"{one.text} {other.text}")
    whole = next((term for term in terms if term.kind == "whole" or term.text.lower().startswith("total ")), None)
    return Named([{WHOLE}], whole.text) if whole else UNSAID


def _basis(phrase: Phrase) -> Named:
    """In "EPS before non-GAAP items" and "adjusted EPS, without GAAP charges" the word is about something else."""
    named = [term for term in phrase.own if term.text.lower().endswith("gaap")]
    if len(named) != 1:
        return UNSAID
    basis = NON_GAAP if named[0].kind == "qualifier" else GAAP
    at = phrase.own.index(named[0])
    # A column headed "Target" or "Guidance" does not make a non-GAAP figure any less so.
    beside = phrase.own if basis == GAAP else phrase.own[:at] + phrase.own[at + 1 : at + 2]
    return (
        UNSAID if any(term.kind in (*_UNEXPLAINED, "versus") for term in beside) else Named(basis, named[0].text, True)
    )


def _measures(terms: list[Term]) -> Named:
    """A word such as "earned" gives way to a plainer name beside it. A qualified measure has no value."""
    found = [term for term in terms if term.kind == "measure"]
    nouns = [term for term in found if not term.loose or not term.text.endswith(_VERB_ENDINGS)]
    found = nouns or found
    values = [term.value for n, term in enumerate(found) if not n or not term.value & found[n - 1].value]
    if any(a.kind in _UNEXPLAINED and b.kind == "measure" for a, b in pairwise(terms)):
        values = [{*value, "qualified"} for value in values]
    return Named(values or None, found[0].text if found else "", len(values) == 1 and not found[0].loose)


def _split_at_divisor(phrase: Phrase, form: str) -> tuple[list[Term], list[Term]]:
    """The phrase less its denominator, and the denominator: "8% of revenue", "as a share of sales", "54x earnings"."""
    before, after = phrase.before, phrase.after
    if form not in ("percent", "multiple"):
        return before + after, []
    kinds = [term.kind for term in before]
    for n in range(len(before) - 1):
        is_a_share = kinds[n : n + 2] == ["share", "of"] and before[n].text != "mix"
        if is_a_share or kinds[n - 1 : n + 2] == ["measure", "to", "measure"]:
            end = next((m for m in range(n + 2, len(before)) if kinds[m - 1] == "measure"), len(before))
            return before[:n] + before[end:] + after, before[n + 1 : end]
    nouns = [n for n, term in enumerate(after) if term.kind in ("measure", "whole", "pronoun", "member")]
    if nouns and (after[0].kind == "of" or after[0].text == "on" or form == "multiple"):
        end = next((n for n in range(nouns[0], len(after)) if after[n].kind in ("in", "on", "to", "from")), len(after))
        if form == "percent" or after[0].kind == "of" or not after[nouns[0]].text.endswith(("ratio", "multiple")):
            return before + after[end:], after[:end]
    return before + after, []


def _read_names(
    said: Statement, phrase: Phrase, main: Statement, alike: Statement | None, context: Context, is_first: bool
) -> None:
    own, divisor = _split_at_divisor(phrase, said.form)
    paired = {term.kind for term in phrase.shared}
    own, lead = ([term for term in terms if term.kind not in paired] for terms in (own, phrase.lead))
    own += phrase.shared
    said.company = next((c for c in (_company(own, said.is_base), _company(own), _company(divisor)) if c.text), UNSAID)
    if not said.company.text:
        said.company = _company(lead).carried if _company(lead).text else main.company.carried
    said.rival = UNSAID if said.is_base else _company(own + phrase.tail, compared=True)

    said.measure, said.member = _measures(own), _member(own)
    if any(term.kind == "versus" for term in phrase.after):  # "$5B after capex"
        said.measure, said.member = said.measure.carried, said.member.carried
    if phrase.link == "to":  # "Services took revenue to $5B"
        said.member = said.member._replace(firm=said.member.firm and own[-2].kind != "measure")
    has_measure = bool(said.measure.value)
    is_the_company = not said.member.value and _company(own).value and has_measure
    if not said.member.value and not is_the_company:
        in_lead, refers_back = _member(lead), not said.kinds.isdisjoint(("part", "pronoun"))
        said.member = next((m.carried for m in (in_lead, main.member, context.topic_member) if m.value), UNSAID)
        said.member_binds = bool(in_lead.value or context.topic_member.value) or refers_back or not has_measure
        said.member_binds |= any(names & _BY_MEMBER for names in said.measure.value or ())
    else:
        said.member_binds = True

    if divisor:
        member = _member(divisor).value
        said.over = Named((_measures(divisor).value, member), " ".join(term.text for term in divisor), True)
    if not has_measure:
        source = alike if alike and (said.is_base or phrase.is_listed) else main
        in_lead = _measures(lead)
        said.measure = in_lead.carried if in_lead.value else source.measure.carried
        if divisor and not in_lead.value and _member(own).value and said.over.value[0]:
            said.measure = Named(said.over.value[0], said.over.text)
    if alike and not divisor and "margin" not in said.kinds and (said.is_base or said.kinds.isdisjoint(_PREDICATES)):
        said.over = alike.over.carried
    if alike and not has_measure and (said.is_base or phrase.is_listed):
        said.kinds |= alike.kinds & {"margin", "per_share", "share", "yearly"}
    elif not has_measure and said.form != "amount":
        said.kinds |= main.kinds & {"margin", "share"} if not is_first else set()


def _read_change(said: Statement, phrase: Phrase, alike: Statement | None, in_cell: bool) -> None:
    before = [term for term in phrase.before if term.kind != "neutral"]
    after = [term for term in phrase.after if term.kind not in ("neutral", "measure", "time", "span", "yearly")]
    verb = max((n for n, term in enumerate(before) if term.kind == "verb"), default=-1)
    moves = [term for term in before[verb + 1 :] if term.kind == "move"]
    following = [term for term in after[:1] if term.kind in ("move", "rate")]
    rates = [term for term in phrase.own if term.kind in ("rate", "yearly", "span")]
    is_next = "move" in [term.kind for term in before[-2 if before and before[-1].kind != "measure" else -1 :]]
    if moves and said.form == "amount" and before[-1].kind == "measure" and not following:
        moves = []  # In "higher sales ($5B)" it only describes them.
    link = "" if in_cell else phrase.link
    if not moves and [term.kind for term in phrase.lead[-2:]] == ["move", "comma"] and link in ("to", "at"):
        if link == "to":  # "It doubled, to $5B"
            moves = phrase.lead[-2:-1]
        else:  # "It was higher, at 5%" does not say than what.
            said.unexplained.append(phrase.lead[-2])
    if following and following[0].kind == "move":
        moves, is_next, link = following, True, "move"
    elif link in ("verb", "of") and not is_next and said.form != "amount":
        # In "the decline was 5%" the noun is the subject, and in "higher sales of $5B" it only describes one.
        nouns = [t for t, then in pairwise(before) if t.kind == "move" and then.kind != "measure"]
        moves, link = nouns, "move" if nouns else link
    said.move = Named(moves[-1].value, moves[-1].text, is_next) if moves else UNSAID
    if moves and moves[-1].value in ("faster", "slower") and link in ("to", "from", "at"):
        said.change = Named("change", moves[-1].text)
    elif moves and (
        link in ("move", "by", "") or (link == "of" and is_next) or (link == "at" and said.kinds & {"yearly"})
    ):
        said.change, said.kinds = Named("change", moves[-1].text, is_next), said.kinds | {"direction"}
    elif rates and (said.form != "amount" or (link not in ("to", "from", "versus") and "rate" in said.kinds)):
        said.change = Named("change", rates[0].text, rates[0].kind == "rate" and link in ("verb", "of", ""))
    elif (
        alike
        and not said.over.firm
        and "share" not in said.kinds
        and (said.is_base or not any(t.kind in ("verb", "to", "at", "of") for t in before + phrase.lead))
    ):
        said.change = alike.change.carried
        if not moves and not said.is_base:
            said.move, said.kinds = alike.move.carried, said.kinds | (alike.kinds & {"direction", "yearly"})
    else:
        said.change = Named(
            "level" if link else "",
            before[-1].text if before else "",
            not after and (link == "to" or (link, said.form) == ("verb", "amount")),
        )


def _unexplained(phrase: Phrase, in_cell: bool) -> Iterator[Term]:
    """Words that may make the number something else. An unknown verb or adverb, far from any name, does not."""
    own = phrase.own
    for position, term in enumerate(own):
        if term.kind in _UNEXPLAINED:
            following = own[position + 1].kind if position + 1 < len(own) else ""
            is_adverb = term.text.endswith("ly") and following != "measure"
            is_verb = (
                term.text.endswith(("ed", "ing"))
                and following in ("to", "at", "move")
                and position < len(phrase.before)
            )
            if in_cell or term.kind != "unknown" or not term.text.islower() or not (is_adverb or is_verb):
                yield term
    lead = [term for term in phrase.lead if term.kind != "neutral"]
    for position, term in enumerate(lead):
        is_a_place = len(lead) < 3 or (
            position and (lead[position - 1].kind in ("in", "at") or term.text[:1].isupper())
        )
        if term.kind == "qualifier" or (term.kind == "unknown" and is_a_place):
            yield term
    yield from (term for term in phrase.tail[1:2] if term.kind == "qualifier")
