import json

import pytest

from agent.tools.toolbox import new_context


@pytest.fixture
def run():
    """Run a tool in a session of its own, and check what every quant result owes."""

    def run(name, files=None, context=None, **arguments):
        result = (context or new_context(attachments=files or {})).run(name, arguments).result
        json.dumps([result.values, result.rows], allow_nan=False)
        assert result.calculation.method
        assert all(figure.data.startswith(b"\x89PNG") and figure.caption for figure in result.figures)
        if result.values.get("currency") or "currency" in arguments:
            parts = [result.values, *result.rows]
            numbers = {field for part in parts for field, value in part.items() if type(value) in (int, float)}
            assert numbers <= result.units.keys()
        return result

    return run
