"""One of the processes that race for a budget. Each line of input names a race, and is answered when that is over."""

import asyncio
import sys
from contextlib import suppress

from vquant.startup import migrate, setup_django


def main():
    setup_django()
    migrate()
    from django.contrib.auth.models import User

    from agent import runs
    from agent.config import Config
    from agent.ledger.entries import Charge, OverBudget
    from agent.loop import calls
    from agent.loop.endpoint import find_endpoint
    from agent.models import Run
    from agent.publishing import slides
    from agent.runs.rounds import play
    from reports.exports.slides import outline_request

    user, config = User.objects.get_or_create(username="analyst")[0], Config()

    async def call_for_slides(run, prompt):
        endpoint = await find_endpoint(config)
        charge = Charge(run.id, user.id, "slides", "slides", config.slides_model)
        with suppress(OverBudget):
            await calls.complete(endpoint, charge, *prompt, slides.MAX_TOKENS)

    async def together(attempts):
        await asyncio.gather(*attempts)

    for race, question in map(str.split, sys.stdin):
        answered = Run.objects.filter(status="done").order_by("id")
        match race:
            case "questions":
                attempts = [play(runs.ask(question, owner_id=user.id).id) for _ in range(10)]
            case "slides":
                attempts = [slides.outline_for(run, runs.report_of(run)) for run in answered[:10]]
            case "slides_of_one_report":
                run = answered.first()
                attempts = [call_for_slides(run, outline_request(runs.report_of(run))) for _ in range(10)]
        asyncio.run(together(attempts))
        print("over", flush=True)


if __name__ == "__main__":
    main()
