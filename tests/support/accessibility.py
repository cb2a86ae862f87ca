"""What axe finds wrong with a page in Chromium."""

from axe_playwright_python.base import AXE_SCRIPT

# Axe's whole result lists every element that passed, and takes longer to hand over than to make.
FIND = """async ([within, iframes]) => {
    const found = await axe.run(within ?? document, {iframes, resultTypes: ["violations"]});
    return found.violations.map(rule => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`);
}"""


def violations(page, within=None, iframes=True):
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"{AXE_SCRIPT}\n;null")
    return page.evaluate(FIND, [within, iframes])
