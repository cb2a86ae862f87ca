"""A scripted model's side of the review of an answer's numbers."""

import re

from tests.support.messages import say, thinking, use

# NVIDIA's 10-K for FY2025: revenue $130,497M, gross profit $97,858M, operating income $81,453M, net income $72,880M.
DRAFT = """# NVIDIA

NVIDIA's revenue was [$103.5B](ev:E1.revenue[FY2025]) in FY2025.

Der Reingewinn betrug [$81.5B](ev:E1.operating_income[FY2025]).

- Das Bruttoergebnis lag bei [$97.9B](ev:E1.gross_profit[FY2025]).

| Line | FY2025 |
|---|---|
| Net income | $72.9B |

That is all."""
WRONG_WORDS = {"$81.5B": "NVIDIA net income"}
FIXES = (
    ("$103.5B", "$130.5B"),
    ("Der Reingewinn", "Das Betriebsergebnis"),
    ("$72.9B", "[$72.9B](ev:E1.net_income[FY2025])"),
)


def writes(text=DRAFT, **options):
    fetch = say(thinking("Statements first."), use("get_income_statement", symbol="NVDA"))
    return [fetch, say(thinking("Now write."), text, **options)]


def last_text(request):
    return request["messages"][-1]["content"][-1].get("text", "")


def marked(request):
    """The numbers that the second reader is asked about, by id."""
    return dict(re.findall(r"⟦(\d+): ([^⟧]*)⟧", last_text(request)))


def reads(wrong=(), **options):
    """A second reader that finds the words right, except for the numbers in `wrong`, which maps each to its words."""

    def reply(request):
        lines = (
            f"{number} | {wrong[text]} | differs" if text in wrong else f"{number} | NVIDIA revenue, FY2025 | same"
            for number, text in marked(request).items()
        )
        return say("\n".join(lines), **options)

    return reply


def mends(*changes, **options):
    """An author that makes each change, an (old, new) pair, in the first passage sent back that holds `old`."""

    def reply(request):
        passages = re.findall(r'<passage id="(\d+)">.*?<text>(.*?)</text>', last_text(request), re.DOTALL)
        edits = []
        for old, new in changes:
            number = next((number for number, text in passages if old in text), 1)
            edits.append(f'<edit passage="{number}"><old>{old}</old><new>{new}</new></edit>')
        return say("\n".join(edits), **options)

    return reply
