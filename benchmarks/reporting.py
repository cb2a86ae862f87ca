"""How every benchmark states a result."""


def report(what: str, figure: float, *, at_least: float | None = None, at_most: float | None = None) -> None:
    met = (at_least is None or figure >= at_least) and (at_most is None or figure <= at_most)
    target = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
    print(f"{what}: {figure:,.2f} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
