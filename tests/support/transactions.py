"""A portfolio's transactions in the plain format, and prices for them."""

from agent.tools.toolbox import new_context

HEADER = "Date,Type,Symbol,Quantity,Price,Amount,Fee,Currency"


def plain(*lines):
    return "\n".join([HEADER, *lines]).encode()


def closes(prices):
    return "\n".join(["Date,Close", *(f"{day},{close}" for day, close in prices.items())]).encode()


def measured(*lines, prices=None, context=None, **terms):
    """`prices` has the closes of each symbol that is not the providers' to price."""
    from agent.analysis.portfolio.statements import measure_file

    files = {f"{symbol}.csv": closes(each) for symbol, each in (prices or {}).items()}
    context = context or new_context()
    context.attachments = files | {"t.csv": plain(*lines)}
    return measure_file(context, "t.csv", tickers={symbol: f"{symbol}.csv" for symbol in prices or {}}, **terms)


def held(performance):
    return {holding.symbol: holding for holding in performance.holdings}
