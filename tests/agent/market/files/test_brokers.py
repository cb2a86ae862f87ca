import csv
import io
import re
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market import files
from sandbox.vocabulary.notes import of_kind
from tests.agent.market.files.layouts import LAYOUTS


def read(text, **options):
    return files.read("held.csv", text.encode(), **options)


def worth(result):
    return {row["key"]: row["market_value"] for row in result.rows}


def warnings(result):
    return of_kind(result.notes, "suspect")


def rewritten(text, *, padded=False, **dialect):
    rows = list(csv.reader(text.splitlines()))
    width = max(map(len, rows)) if padded else 0
    csv.writer(saved := io.StringIO(), **dialect).writerows(row + [""] * (width - len(row)) for row in rows)
    return saved.getvalue()


def workbook(text):
    book = openpyxl.Workbook()
    for row in csv.reader(text.splitlines()):
        book.active.append([float(cell) if re.fullmatch(r"-?[\d.]+", cell) else cell for cell in row])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAVED = {
    "clean": lambda text: ("a.csv", text.encode()),
    "excel": lambda text: ("a.csv", rewritten(text, padded=True).encode("cp1252")),
    "semicolons": lambda text: ("a.csv", rewritten(text, delimiter=";").encode("utf-8-sig")),
    "unicode text": lambda text: ("a.txt", rewritten(text, delimiter="\t").encode("utf-16")),
    "quoted": lambda text: ("a.csv", rewritten(text, quoting=csv.QUOTE_ALL).encode()),
    "no blank lines": lambda text: ("a.csv", "\n".join(filter(None, text.splitlines())).encode()),
    "workbook": lambda text: ("a.xlsx", workbook(text)),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("broker", LAYOUTS)
def test_a_brokers_export_is_read_however_it_was_saved(broker, saved):
    layout = LAYOUTS[broker]
    result = files.read(*SAVED[saved](layout.text))
    assert worth(result) == layout.values
    assert tuple(result.values[name] for name in layout._fields[2:]) == layout[2:]
    assert warnings(result) == []


@pytest.mark.parametrize("broker", [name for name, layout in LAYOUTS.items() if layout.reconciled])
def test_a_holding_lost_from_an_export_is_the_first_thing_said(broker):
    lines = [
        line
        for line in LAYOUTS[broker].text.splitlines()
        if not any(s in line for s in ("KO,", 'KO"', "ULVR", "EXBDX"))
    ]
    result = read("\n".join(lines))
    assert result.values["reconciled"] is False
    assert result.notes[0].startswith("The rows come to") and result.notes[0] in warnings(result)


HOLDINGS = st.dictionaries(
    st.sampled_from(["KO", "PEP", "T", "LOT", "BRK-B", "MAY"]),
    st.tuples(st.lists(st.integers(1, 900), min_size=1, max_size=3), st.integers(2, 900)),
    min_size=1,
)
LOT_LINES = ["  03/1{n}/2024,,{}", "2024-03-1{n},,{}", ",,{}", "Lot {n},,{}", "{symbol},2024-03-1{n},{}"]
TRADES = [
    "Trade Date,Action,Symbol,Quantity,Price,Amount\n2024-01-16,Buy,KO,7,50,350\n2024-02-16,Sell,T,3,20,60",
    "Recent activity\nSymbol,Quantity,Price,Amount\nKO,7,50,350",
    "Date,Symbol,Shares,Price\n2024-01-16,KO,7,50\n2024-02-16,KO,1,55",
    "Datum,Wertpapier,Anzahl,Kurs,Betrag\n16.01.2024,KO,7,50,350",
]
TITLES = ["My holdings", "Account,12345678", "Positions as of 2025-03-04\nPrepared for,Joint account", "Stock,Value"]


@example({"KO": ([1], 2)}, None, TRADES[1], None, False)
@given(HOLDINGS, *(st.none() | st.sampled_from(each) for each in (LOT_LINES, TRADES, TITLES)), st.booleans())
def test_lots_trades_and_a_title_never_change_the_total(holdings, lot_line, trades, title, trades_first):
    lines = ["Symbol,Date Acquired,Quantity,Price,Value"]
    for symbol, (lots, price) in holdings.items():
        lines.append(f"{symbol},,{sum(lots)},{price},{sum(lots) * price}")
        for n, lot in enumerate(lots if lot_line else ()):
            lines.append(lot_line.format(f"{lot},{price},{lot * price}", n=n, symbol=symbol))
    tables = ["\n".join(lines), trades][:: -1 if trades_first else 1]
    result = read("\n\n".join(filter(None, [title, *tables])))
    assert worth(result) == {symbol: sum(lots) * price for symbol, (lots, price) in holdings.items()}
    assert result.values["total_value"] == sum(worth(result).values())


def test_a_table_of_lots_is_not_added_to_the_holdings():
    text = (
        "Symbol,Quantity,Value\nKO,20,1200\n\nSymbol,Acquired,Quantity,Value\nKO,2024-01-16,15,900\nKO,2024-02-16,5,300"
    )
    assert read(text).values["total_value"] == 1200


def test_lots_under_a_bare_symbol_are_the_holding():
    assert worth(read("Symbol,Quantity,Value\nKO,,\n01/16/2024,15,900\n02/16/2024,5,300\n")) == {"KO": 1200}


def test_lots_that_do_not_add_up_are_pointed_out():
    assert "lots of KO do not add up" in warnings(read("Symbol,Quantity,Value\nKO,20,1200\n01/16/2024,15,900\n"))[0]


def test_a_cash_section_counts_once():
    held, section = "Symbol,Quantity,Value\nKO,20,1200\n", "\nCash balances\nCurrency,Balance\nUSD,300\n"
    assert read(held + section).values["total_value"] == 1500
    assert read(held + "Cash,,300\n" + section).values["total_value"] == 1500


@pytest.mark.parametrize(
    ("broker", "section", "expected"),
    [
        ("vanguard", "trades", {"trade_date": "2025-01-16", "settlement_date": "2025-01-17", "shares": 4}),
        ("interactive_brokers", "Trades", {"date_time": "2025-02-14T10:30:00", "quantity": 5, "proceeds": -280}),
    ],
)
def test_a_section_of_trades_is_a_typed_table(broker, section, expected):
    assert section in read(LAYOUTS[broker].text).values["sections"]
    result = read(LAYOUTS[broker].text, section=section)
    assert result.values["kind"] == "table" and result.rows[0].items() >= expected.items()
    with pytest.raises(ToolError, match=f"no section named fees. Its sections are: .*{section}"):
        read(LAYOUTS[broker].text, section="fees")


@pytest.mark.parametrize(
    "text",
    [
        "date;price;shares;type;isin\n15.01.2024;60,50;2;Buy;US1912161007\n15.02.2024;140,20;1;Sell;US7134481081\n",
        "Date,Symbol,Quantity,Price\n2024-01-15,KO,2,60\n2024-02-15,KO,1,61\n",
    ],
)
def test_trades_are_no_price_history(text):
    assert read(text).values["kind"] == "table" and "series" not in read(text).values
    with pytest.raises(ToolError, match="lists trades"):
        files.price_history("t.csv", text.encode())


@pytest.mark.parametrize(
    ("text", "total", "currency"),
    [
        ("Symbol,Quantity,Price\nKO,10,60\nKO250620C00065000,3,1.50\n", 1050, None),
        ("Symbol,Quantity,Price,Multiplier\nKO250620C00065000,3,1.50,10\n", 45, None),
        ("Symbol,Quantity,Price\n912797AA1,5000,98\n", 4900, None),
        ("Symbol,Name,Quantity,Price\nBND,Total Bond ETF,1000,72\n", 72_000, None),
        ("Symbol,Quantity,Price (p)\nULVR.L,10,4500\n", 450, "GBP"),
        ('Symbol,Quantity,Price\nULVR.L,10,"4,500p"\nVUSA.L,2,£90\n', 630, "GBP"),
        ("Symbol,Quantity,Price,Currency,Value (GBP)\nULVR.L,10,4500,GBX,450\n", 450, "GBP"),
        ("Symbol,Quantity,Price,Currency,Value\nULVR.L,10,4500,GBX,450\nLLOY.L,100,54,GBX,5400\n", 504, "GBP"),
        ("Symbol,Quantity,Price,Value,Currency\nRY,10,$150,$1500,CAD\n", 1500, "CAD"),
        ("Symbol,Side,Quantity,Price\nKO,Long,20,60\nPEP,Short,5,140\n", 500, None),
    ],
)
def test_a_value_allows_for_multipliers_par_and_pence(text, total, currency):
    result = read(text)
    assert (result.values["total_value"], result.values["currency"], warnings(result)) == (total, currency, [])


@pytest.mark.parametrize("value", [1300, 120_000, 12, -1200])
def test_a_value_that_is_not_quantity_times_price_is_pointed_out(value):
    text = f"Symbol,Quantity,Price,Value\nKO,20,60,{value}\n"
    assert f"KO comes to 1,200.00 and line 2 says {value:,.2f}" in warnings(read(text))[0]
    assert "KO comes to" in files.describe("held.csv", text.encode())


@pytest.mark.parametrize(
    ("as_of", "warning"),
    [(date(2025, 3, 3), "after 2025-03-03"), (date(2025, 6, 2), "long before"), (date(2025, 3, 5), "")],
)
def test_the_files_date_is_checked_against_the_as_of_date(as_of, warning):
    result = read(LAYOUTS["schwab"].text, end=as_of)
    assert result.source.as_of == "2025-03-04"
    assert [warning in note for note in warnings(result)] == [True] * bool(warning)


def test_a_date_that_could_be_either_way_round_is_not_guessed():
    text = "Holdings as of 03/04/2025\nSymbol,Value\nKO,100\n"
    assert read(text).values["as_of"] is None and "dated 2025-03-04 or 2025-04-03" in " ".join(read(text).notes)
    assert read(text, date_order="dmy").values["as_of"] == "2025-04-03"


def test_a_statements_own_exchange_rate_is_used_and_named():
    result = read(LAYOUTS["interactive_brokers"].text)
    assert result.values["net_asset_value"] == pytest.approx(3000)
    assert "EUR is converted at 1.1 USD: the file's own, from lines 19 and 20." in result.notes
    assert [result.unit(field, result.rows[0]) for field in ("market_value", "converted_value")] == ["EUR", "USD"]


def test_weights_and_exposure_are_on_net_asset_value():
    result = read("Symbol,Value\nKO,700\nPEP,-200\nCash,500\n")
    assert [(row["weight"], row["nav_weight"]) for row in result.rows] == [(1.4, 0.7), (-0.4, -0.2)]
    names = ("net_asset_value", "long_value", "short_value", "gross_exposure", "net_exposure", "cash_weight")
    assert [result.values[name] for name in names] == [1000, 700, 200, 0.9, 0.5, 0.5]


@given(
    st.sampled_from([("£", "GBP"), ("€", "EUR")]),
    st.integers(1, 28),
    st.booleans(),
    st.sampled_from(["cp1252", "utf-8"]),
)
def test_pounds_and_euros_survive_decoding(currency, days, in_heading, encoding):
    heading, sign = (f"Close ({currency[0]})", "") if in_heading else ("Close", currency[0])
    text = f"Date,{heading}\r\n" + "".join(f"2024-01-{day + 1:02},{sign}{100 + day}.25\r\n" for day in range(days))
    assert files.read("p.csv", text.encode(encoding)).values["currency"] == currency[1]


@pytest.mark.parametrize("per_second", [1, 1000])
def test_unix_times_before_1973_are_dates(per_second):
    text = "time,close\n" + "".join(f"{day * 86_400 * per_second},90\n" for day in (-2, 0, 400))
    assert [row["key"] for row in read(text).rows] == ["1969-12-30", "1970-01-01", "1971-02-05"]


def test_a_workbook_in_the_strict_format_is_read():
    ordinary = zipfile.ZipFile(io.BytesIO(workbook("Date,Close\n2024-01-02,10\n2024-01-03,11\n")))
    usual = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as strict:
        for part in ordinary.namelist():
            strict.writestr(part, re.sub(usual, rb"purl.oclc.org/ooxml/\1", ordinary.read(part)))
    assert files.read("p.xlsx", saved.getvalue()).values["last_close"] == 11


FAULTS = {
    "lots_under_symbol.csv": {"total_value": 4500, "positions": 2},
    "ibkr_lots.csv": {"total_value": 4000, "AAPL.quantity": 10},
    "holdings_then_trades.csv": {"kind": "positions", "total_value": 4000},
    "bond_ending_value.csv": {"total_value": 24_900},
    "option_no_value.csv": {"total_value": 3000},
    "pence_price.csv": {"total_value": 3500, "currency": "GBP"},
    "pence_mixed.csv": {"total_value": 3500, "currency": "GBP"},
    "hl.csv": {"AAA.quantity": 1000, "BBB.quantity": 200},
    "yahoo_portfolio.csv": {"kind": "positions", "total_value": 5000},
    "degiro_portfolio.csv": {"kind": "positions", "total_value": 3500, "currency": "EUR"},
    "fund_holdings.csv": {"cash": 500, "BRK-B.quantity": 5},
    "trades.csv": {"kind": "table"},
    "unix_before_1973.csv": {"kind": "prices", "first_date": "1969-12-31"},
    "strict.xlsx": {"kind": "prices"},
    "pounds_cp1252.csv": {"kind": "prices", "currency": "GBP"},
    "book_with_cash_and_short.csv": {"NVDA.nav_weight": pytest.approx(0.309, abs=0.0005)},
    "../../market/prices/as-saved/schwab_positions.csv": {"reconciled": False, "as_of": "2019-01-01"},
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_file_that_was_once_misread(shared, name):
    path = shared / "faults/files" / name
    result = files.read(path.name, path.read_bytes())
    found = result.values | {f"{row['key']}.{field}": row[field] for row in result.rows for field in row}
    assert {field: found[field] for field in FAULTS[name]} == FAULTS[name]


@pytest.mark.parametrize("broker", [name for name in LAYOUTS if name != "interactive_brokers"])
def test_an_export_with_its_columns_reversed_keeps_its_cash_and_its_date(broker):
    layout, saved = LAYOUTS[broker], io.StringIO()
    csv.writer(saved).writerows(row[::-1] for row in csv.reader(rewritten(layout.text, padded=True).splitlines()))
    result = read(saved.getvalue())
    assert (worth(result), result.values["cash"], result.values["as_of"]) == (layout.values, layout[2], layout[4])


HEADER = "Symbol,Quantity,Price,Value\n"
KO, PEP, XOM = "KO,10,60,600\n", "PEP,2,150,300\n", "XOM,4,100,400\n"


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (f"{HEADER}Staples,,,900\n{KO}{PEP}Energy,,,400\n{XOM}", 1300),
        (f"{HEADER}{KO}{PEP}Staples,,,900\n{XOM}Energy,,,400\n", 1300),
        (f"{HEADER}Equities,,,1300\nStaples,,,900\n{KO}{PEP}Energy,,,400\n{XOM}Cash,,,50\n", 1350),
        ("Symbol,Value\nStaples,900\nKO,600\nPEP,300\n", 900),
        (f"{HEADER}Cash,,,600\n{KO}", 1200),
        (f"{HEADER}VTI,,,600\n{KO}", 1200),
        (f"{HEADER}Private fund,,,700\n{KO}", 1300),
        (f"Long positions\n{HEADER}{KO}\nShort positions\n{HEADER}{XOM}", 200),
        (f"{HEADER}Short positions\n{XOM}Long positions\n{KO}", 200),
        ("Symbol,Type,Quantity,Price,Value\nKO,Margin,10,60,600\nXOM,Short,4,100,400\n", 200),
        ("Symbol,L/S,Quantity,Price,Value\nKO,L,10,60,600\nXOM,S,4,100,400\n", 200),
        ("Symbol,Term,Quantity,Price,Value\nKO,Long,10,60,600\nXOM,Short,4,100,400\n", 1000),
        ("Ticker,Shares,Price,Market Value ($000)\nKO,10000,60,600\n", 600_000),
        ("Ticker,Market Value ($m)\nKO,2.5\n", 2_500_000),
        (f"Cash & Cash Equivalents:,$50.00\n\n{HEADER}{KO}", 650),
    ],
)
def test_groups_shorts_scales_and_cash_as_people_write_them(text, total):
    result = read(text)
    assert (result.values["total_value"], warnings(result)) == (total, [])


@pytest.mark.parametrize("label", ["Cash available to trade", "Margin balance", "Account total"])
def test_a_balance_that_is_not_counted_is_pointed_out(label):
    result = read(f"{label},750\n\n{HEADER}{KO}")
    assert result.values["total_value"] == 600
    assert "750.00" in warnings(result)[0]
