"""Ask each question in a session of its own, through the real loop, with recorded data served on loopback.

The model is the one that the environment names, as for `vquant ask`, or else the built-in analyst.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.answers.grading import Outcome, grade
from benchmarks.answers.known import index_file
from benchmarks.answers.market import recorded_market
from benchmarks.answers.questions import INDEX_FILE, KINDS, Question, all_questions
from tests.support.shared import SHARED
from vquant.startup import migrate, setup_django

OUTCOMES: tuple[Outcome, ...] = ("right", "declined", "wrong", "wrong, verified")


@dataclass(frozen=True)
class Attempt:
    question: Question
    outcome: Outcome
    model: str
    answer: str
    error: str
    calls: list[str]
    rounds: int
    prompt_tokens: int
    output_tokens: int
    cost_usd: float | None
    seconds: float


def attempt(question: Question) -> Attempt:
    from agent import runs
    from agent.ledger.entries import Totals
    from agent.runs.rounds import play

    files = [(INDEX_FILE, index_file())] if INDEX_FILE in question.text else []
    started = time.perf_counter()
    run = runs.ask(question.text, files)
    asyncio.run(play(run.id))
    seconds = time.perf_counter() - started
    run.refresh_from_db()
    totals = Totals.of_run(run.id)
    return Attempt(
        question,
        grade(question, runs.report_of(run).html) if run.status == "done" else "wrong",
        run.model,
        run.answer,
        run.error,
        [f"{call.name} {json.dumps(call.arguments)}" for call in run.calls.all()],
        run.messages.filter(role="assistant").count(),
        totals.prompt_tokens,
        totals.output_tokens,
        None if totals.cost_usd is None else float(totals.cost_usd),
        seconds,
    )


def sample(questions: list[Question], size: int, seed: int) -> list[Question]:
    """Drawn from each kind in turn, so that a small sample has them all."""
    shuffled = random.Random(seed).sample(questions, len(questions))
    by_kind = [[question for question in shuffled if question.kind == kind] for kind in KINDS]
    turn = {question: number for kind in by_kind for number, question in enumerate(kind)}
    return sorted(shuffled, key=turn.__getitem__)[:size]


def summarise(attempts: list[Attempt]) -> None:
    print(f"\n{attempts[0].model}\n\n| Kind | Questions | {' | '.join(map(str.capitalize, OUTCOMES))} |")
    print("|---" * (2 + len(OUTCOMES)) + "|")
    groups = {kind: [each for each in attempts if each.question.kind == kind] for kind in KINDS} | {"all": attempts}
    for kind, group in groups.items():
        if counts := Counter(each.outcome for each in group):
            print(f"| {kind.capitalize()} | {len(group)} | {' | '.join(str(counts[name]) for name in OUTCOMES)} |")
    costs = [each.cost_usd for each in attempts if each.cost_usd is not None]
    print(
        f"\nAccuracy: {statistics.mean(each.outcome == 'right' for each in attempts):.0%}. "
        f"A question takes {statistics.mean(each.rounds for each in attempts):.1f} rounds, "
        f"{statistics.mean(each.prompt_tokens for each in attempts):,.0f} prompt tokens and "
        f"{statistics.mean(each.output_tokens for each in attempts):,.0f} output tokens on average, "
        f"and {statistics.median(each.seconds for each in attempts):.2f} s at the median. "
        f"Cost in all: {f'${sum(costs):.2f}' if len(costs) == len(attempts) else 'unknown'}."
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.answers", description=__doc__)
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=KINDS, help="ask only questions of these kinds")
    parser.add_argument("--sample", type=int, metavar="N", help="ask only N questions, spread over the kinds")
    parser.add_argument("--keyless", action="store_true", help="ask the built-in analyst, though a model is set up")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--out", type=Path, default=os.devnull, help="a file for each answer, as JSON lines")
    options = parser.parse_args()
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be at least 1")
    if not SHARED.is_dir():
        sys.exit("This benchmark needs the recorded data in ../shared.")
    questions = [question for question in all_questions() if question.kind in options.kind]
    if options.sample:
        questions = sample(questions, options.sample, options.seed)

    attempts = []
    with recorded_market() as mirror, tempfile.TemporaryDirectory() as home, options.out.open("w") as out:
        os.environ.pop("DATABASE_URL", None)
        if options.keyless:
            os.environ.update(dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"), ""))
        os.environ.update(
            VQUANT_HOME=home, VQUANT_DATA_MIRROR=mirror.url, VQUANT_PROVIDERS="sec,yahoo", VQUANT_WEB_SEARCH="false"
        )
        setup_django()
        migrate()
        for question in questions:
            attempts.append(made := attempt(question))
            print(f"{made.outcome:16}{question.text} {made.error}".rstrip(), flush=True)
            print(json.dumps(asdict(made)), file=out, flush=True)
    summarise(attempts)


if __name__ == "__main__":
    main()
