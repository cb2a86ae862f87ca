"""Drives the built-in analyst over real tools, with no database."""

from dataclasses import dataclass
from datetime import date

from agent.analyst import next_move
from agent.analyst.planning import Call, Outcome, Situation
from agent.analyst.reading import offered
from agent.checking.reading import read
from agent.evidence.result import ToolError
from agent.evidence.store import MemoryStore
from agent.market.routing import Market
from agent.tools.toolbox import new_context, offered_tools

MOST_ROUNDS = 8


@dataclass
class Answer:
    text: str
    rounds: list[list[Outcome]]
    store: MemoryStore

    @property
    def calls(self) -> list[Call]:
        return [outcome.call for outcomes in self.rounds for outcome in outcomes]

    @property
    def opening(self):
        """The first paragraph below the title."""
        return self.text.split("\n\n")[1]

    @property
    def reading(self):
        return next(block for block in self.text.split("\n\n") if block.startswith("> **Read as**"))

    @property
    def offers(self):
        return offered(self.text)

    @property
    def claims(self):
        return list(read(self.text, self.store.get).claims)

    @property
    def doubtful(self):
        return [(claim.text, claim.status) for claim in self.claims if claim.status not in ("verified", "assumed")]

    @property
    def unconfirmed(self):
        doubted = (claim for claim in self.claims if claim.meaning != "confirmed" and claim.status != "assumed")
        return [(claim.text, claim.status, claim.about, claim.reason) for claim in doubted]


def ask(question, *, attachments=None, earlier=(), as_of=None, without=frozenset(), today=date(2026, 6, 30)):
    store = MemoryStore()
    context = new_context(Market(as_of), store, attachments or {})
    tools = frozenset(offered_tools(Market(None))) - without
    rounds = []
    for _ in range(MOST_ROUNDS):
        move = next_move(Situation(question, as_of or today, tools, rounds, list(earlier), list(context.attachments)))
        if not move.calls:
            return Answer(move.text, rounds, store)
        assert {call.name for call in move.calls} <= tools
        rounds.append([_run(context, call) for call in move.calls])
    raise AssertionError("The analyst never stopped asking for tools.")


def _run(context, call):
    try:
        return Outcome(call, context.run(call.name, call.arguments))
    except ToolError as error:
        return Outcome(call, error=str(error))
