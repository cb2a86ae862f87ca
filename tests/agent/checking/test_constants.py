import textwrap

import pytest

from agent.checking.constants import assumed_fields

FETCH = 'close = market.get_price_history("NVDA")["close"]\n'


def assumed(body, result, context=None, above=""):
    return assumed_fields(f"{above}\ndef main():\n{textwrap.indent(FETCH + body, '    ')}", context, result)


@pytest.mark.parametrize(
    "body",
    [
        'return {"x": 57.5}',
        'return {"x": 50 * 1.15}',
        "a = 50\nb = a + 7.5\nreturn dict(x=round(b, 2))",
        'return {"x": float("57.5")}',
        'return {"x": np.mean([50, 65])}',
        'return {"x": close.iloc[-1] * 0 + 50 + 7.5}',
        'return {"x": min(close.iloc[-1], 57.5)}',
        'x = close.iloc[-1]\nx = 115 / 2\nreturn {"x": x}',
        'out = {}\nout["x"] = 115 / 2\nreturn out',
        'try:\n    x = close["missing"]\nexcept KeyError:\n    x = 57.5\nreturn {"x": x}',
        'x = 0\nfor step in range(5):\n    x += 11.5\nreturn {"x": x}',
        'def half(value):\n    return value / 2\nhalf(close)\nreturn {"x": half(115)}',
        'return {"x": 50 + 7.5 if close.iloc[-1] > 0 else 40}',
    ],
)
def test_a_number_that_no_data_went_into_is_assumed(body):
    assert assumed(body, {"x": 57.5}) == ["x"]


@pytest.mark.parametrize(
    "body",
    [
        'return {"x": close.iloc[-1] * 1.15}',
        'return {"x": float(evidence("E1")["close"].mean())}',
        'def half(value):\n    return value / 2\nreturn {"x": half(close.max())}',
        'x = 0\nfor price in close:\n    if price > 100:\n        x += 1\nreturn {"x": x}',
        'kept = []\nfor price in close:\n    kept.append(price)\nreturn {"x": sum(kept)}',
        'out = {}\nfor name in ["x"]:\n    out[name] = close.std()\nreturn out',
        "out = {}\nout.update(x=close.std())\nreturn out",
        'return {name: close.std() for name in ["x"]}',
        'model = Regression()\nmodel.fit(close)\nreturn {"x": model.slope}',
        'low, high = np.percentile(close, [5, 95])\nreturn {"x": high}',
        'return {"x": np.random.default_rng(1).normal(50, 9, 1000).mean()}',
        'return {"x": sum(1 for price in close if price > 100)}',
    ],
)
def test_a_number_computed_from_data_or_random_draws_is_not_assumed(body):
    assert assumed(body, {"x": 57.5}) == []


def test_a_value_passed_in_the_context_is_assumed_and_so_is_arithmetic_on_it():
    body = 'return {"rate": rate, "double": context["rate"] * 2, "value": close.iloc[-1] / rate}'
    assert assumed(body, {"rate": 0.09, "double": 0.18, "value": 1542.7}, {"rate": 0.09}) == ["rate", "double"]


def test_nested_results_and_tables_are_told_apart_field_by_field():
    body = """\
rows = []
for name, growth in {"bear": 1 / 8, "bull": 3 / 8}.items():
    rows.append({"case": name, "growth": growth, "value": close.iloc[-1] * (1 + growth)})
return {"base": {"rate": RATE, "last": close.iloc[-1]}, "rows": pd.DataFrame(rows).set_index("case")}"""
    rows = [{"key": "bear", "growth": 0.125, "value": 156.2}, {"key": "bull", "growth": 0.375, "value": 190.9}]
    result = {"base": {"rate": 0.09, "last": 138.85}, "rows": rows}
    assert assumed(body, result, above="RATE = 9 / 100") == ["base_rate", "growth"]


def test_one_typed_cell_is_named_by_its_row():
    body = 'return [{"key": "now", "price": close.iloc[-1]}, {"key": "target", "price": 100 + 80}]'
    assert assumed(body, [{"key": "now", "price": 138.85}, {"key": "target", "price": 180}]) == ["price.target"]


def test_code_too_tangled_to_follow_has_only_assumptions():
    calls = "\n".join(f"def f{n}(x): return f{n + 1}(x) + f{n + 1}(x)" for n in range(40))
    assert assumed('return {"x": f0(close)}', {"x": 57.5}, above=calls) == ["x"]
