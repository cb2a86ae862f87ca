from agent.tools.reference import reference
from agent.tools.toolbox import all_tools
from tests.support.shared import ROOT


def test_the_tool_reference_is_current():
    current = (ROOT / "docs/tools.md").read_text(encoding="utf-8") == reference(all_tools()) + "\n"
    assert current, "Run: vquant tools --markdown > docs/tools.md"


def test_the_catalogue_has_at_least_245_tools_each_described_in_its_own_words():
    assert len({tool.description for tool in all_tools().values()}) == len(all_tools()) >= 245
