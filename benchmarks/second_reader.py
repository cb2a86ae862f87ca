"""For `meaning`: the second reader's real prompts, one for each case, put to a model."""

import asyncio
import json
import sys
from functools import partial

CALLS_AT_ONCE = 6


def read_again(markdowns, lookup, ask):
    """The checked reports, with the second reader's verdicts. `ask` gives the replies to questions, by case number."""
    from agent.checking.reading import read
    from agent.loop.review import second_reader, verdicts

    check = partial(read, lookup=lookup)
    reports = [check(markdown) for markdown in markdowns]
    questions = {str(n): asked for n, report in enumerate(reports) if (asked := second_reader.question_on(report))}
    replies = ask(questions)
    for name, question in questions.items():
        case = int(name)
        filed = verdicts.filed(reports[case], second_reader.verdicts_in(replies.get(name, ""), question))
        reports[case] = verdicts.read_with(filed, check, markdowns[case])
    print(f"{sum(len(question.claim_ids) for question in questions.values())} numbers went to the second reader.")
    return reports


def ask_the_endpoint(questions):
    """The endpoint and the model are the product's own: `ANTHROPIC_BASE_URL` and `VQUANT_REVIEW_MODEL`."""
    from agent.config import Config
    from agent.loop.endpoint import find_endpoint
    from agent.loop.review.asking import reader_model, reader_request

    async def ask_all():
        config, slots = Config(), asyncio.Semaphore(CALLS_AT_ONCE)
        endpoint = await find_endpoint(config)
        if not config.has_model or not (model := reader_model(config, endpoint)):
            sys.exit("Set ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL, and VQUANT_REVIEW_MODEL for a local server.")
        print(f"Second reader: {model} at {endpoint.host}")

        async def ask(question):
            request = reader_request(question, model, endpoint)
            sent = {"system": request.system, "messages": request.messages, "max_tokens": request.max_tokens}
            async with slots, endpoint.client().messages.stream(model=model, **sent, **request.options) as stream:
                return "".join([text async for text in stream.text_stream])

        return dict(zip(questions, await asyncio.gather(*map(ask, questions.values())), strict=True))

    return asyncio.run(ask_all())


def ask_through_files(folder, questions):
    """For a model with no endpoint. The prompts hold no labels, and `replies.json` maps each case to its reply."""
    from agent.loop.prompt import load_prompt

    prompts = {"system": load_prompt("second_reader"), "cases": {name: asked.text for name, asked in questions.items()}}
    written, replies = folder / "prompts.json", folder / "replies.json"
    if not replies.exists():
        folder.mkdir(parents=True, exist_ok=True)
        written.write_text(json.dumps(prompts, ensure_ascii=False, indent=1), encoding="utf-8")
        sys.exit(f"Wrote {written}. Put the model's reply to each case in {replies}, and run this again.")
    if json.loads(written.read_bytes()) != prompts:
        sys.exit(f"The prompts have changed since {replies} was written.")
    return json.loads(replies.read_bytes())
