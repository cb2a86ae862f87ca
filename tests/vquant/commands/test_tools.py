import json

from click.testing import CliRunner

from agent.tools.toolbox import all_tools
from vquant.cli import main


def test_the_whole_catalogue_is_listed_without_any_key():
    listed = json.loads(CliRunner().invoke(main, ["tools", "--json"]).stdout)
    assert sorted(tool["name"] for tool in listed) == list(all_tools())
    assert all(list(tool) == ["name", "category", "description", "input_schema"] for tool in listed)


def test_a_search_lists_the_best_match_first_and_marks_what_needs_a_key():
    first = CliRunner().invoke(main, ["tools", "--search", "piotroski score of a company"]).stdout.splitlines()[0]
    assert first.split()[:2] == ["*", "get_financial_scores"]
