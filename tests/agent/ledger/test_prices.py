from decimal import Decimal

import pytest

from agent.ledger.prices import Tariff, Usage, context_window

pytestmark = pytest.mark.django_db

# Anthropic's window, then dollars per million tokens: input, output, cache read, 5-minute write and 1-hour write.
LISTED = {
    ("opus", 5, 6): (1_000_000, "4 20 0.20 5 8"),
    ("sonnet", 5, 6): (1_000_000, "2 10 0.10 2.50 4"),
    ("fable", 5, 2): (1_000_000, "8 40 0.20 10 16"),
    ("haiku", 5, 5): (1_000_000, "0.10 0.50 0.01 0.125 0.20"),
    ("opus", 5, 5): (1_000_000, "4 20 0.20 5 8"),
    ("sonnet", 5, 5): (1_000_000, "2 10 0.10 2.50 4"),
    ("opus", 4, 8): (1_000_000, "5 25 0.50 6.25 10"),
    ("haiku", 4, 5): (200_000, "1 5 0.10 1.25 2"),
}
SPELLINGS = [
    "claude-{0}-{1}-{2}",
    "claude-{0}-{1}-{2}-20251001",
    "claude-{0}-{1}-{2}@20251001",
    "anthropic/claude-{0}-{1}.{2}",
    "anthropic/claude-{1}.{2}-{0}-20251001",
    "anthropic.claude-{0}-{1}-{2}",
    "bedrock/global.anthropic.claude-{0}-{1}-{2}-20251001-v1:0",
    "databricks-claude-{0}-{1}-{2}",
]


@pytest.mark.parametrize("model", LISTED, ids=str)
def test_a_model_has_its_prices_and_window_under_every_spelling(model):
    window, prices = LISTED[model]
    for name in (spelling.format(*model) for spelling in SPELLINGS):
        found = (context_window(name), list(Tariff.of(name).rates().values()))
        assert found == (window, [*map(Decimal, prices.split()), 10]), name


def test_haiku_costs_five_times_as_much_above_100_000_tokens():
    assert Tariff.of("anthropic/claude-haiku-5.5").cost(Usage(200_000)) == Decimal("0.10")


@pytest.mark.parametrize("name", ["anthropic/claude-opus-5.6-fast", "claude-opus-5-9", "openai/gpt-5"])
def test_another_model_is_not_given_a_neighbours_price(name):
    assert Tariff.of(name).cost(Usage(1_000)) is None
