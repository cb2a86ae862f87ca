"""Each broker's columns and words are as it exports them. The figures are made up."""

import csv
import io
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market import files
from agent.market.files.errors import NeedsNaming
from agent.market.files.transaction_results import as_result, transactions_in
from agent.market.files.transactions import Transaction, plain_csv
from tests.support.transactions import plain

# One account, as each broker lists it: money in, a purchase, a dividend, a split and a sale.
SAME_ACCOUNT = [
    ("2024-01-02", "deposit", "", 0, 5000),
    ("2024-01-03", "buy", "KO", 10, -601),
    ("2024-04-01", "dividend", "KO", 0, 4.85),
    ("2024-05-06", "split", "KO", 10, 0),
    ("2024-06-03", "sell", "KO", 4, 123.5),
]
EXPORTS = {
    "plain": """Date,Type,Symbol,Quantity,Price,Amount
2024-01-02,Deposit,,,,5000
2024-01-03,Buy,KO,10,60,-601
2024-04-01,Dividend,KO,,,4.85
2024-05-06,Split,KO,10,,
2024-06-03,Sell,KO,4,31,123.5""",
    "typed without signs": """date;type;ticker;shares;price;commission;amount
2024-01-02;deposit;;;;;5.000,00
2024-01-03;buy;ko;10;60,00;1,00;600,00
2024-04-01;dividend;ko;10;0,485;;
2024-05-06;split;ko;10;;;
2024-06-03;sell;ko;4;31,00;0,50;""",
    "schwab": """"Transactions  for account Individual ...123 as of 07/01/2024 02:21:05 PM ET"
"Date","Action","Symbol","Description","Quantity","Price","Fees & Comm","Amount"
"06/03/2024","Sell","KO","COCA COLA CO","4","$31.00","$0.50","$123.50"
"05/07/2024 as of 05/06/2024","Stock Split","KO","COCA COLA CO","10","$30.00","",""
"04/01/2024","Qualified Dividend","KO","COCA COLA CO","","","","$4.85"
"02/01/2024","Buy","SWVXX","SCHWAB VALUE ADVANTAGE MONEY INV","100","$1.00","","-$100.00"
"01/03/2024","Buy","KO","COCA COLA CO","10","$60.00","$1.00","-$601.00"
"01/02/2024","MoneyLink Transfer","","Tfr BANK","","","","$5,000.00"
"Transactions Total","","","","","","","$4,427.35",""",
    "fidelity": """

Run Date,Action,Symbol,Description,Type,Quantity,Price ($),Commission ($),Fees ($),Amount ($),Cash Balance ($)
06/03/2024,"YOU SOLD COCA COLA CO (KO) (Cash)", KO,"COCA COLA CO",Cash,-4,31,,0.5,123.5,4527.35
05/06/2024,"DISTRIBUTION COCA COLA CO (KO) (Cash)", KO,"COCA COLA CO",Shares,10,,,,600,4403.85
04/01/2024,"DIVIDEND RECEIVED COCA COLA CO (KO) (Cash)", KO,"COCA COLA CO",Cash,0.000,,,,4.85,4403.85
01/03/2024,"YOU BOUGHT COCA COLA CO (KO) (Cash)", KO,"COCA COLA CO",Cash,10,60,1,,-601,4399
01/02/2024,"Electronic Funds Transfer Received (Cash)", ,"No Description",Cash,0.000,,,,5000,5000

"The data and information in this spreadsheet is provided to you solely for your use."
"Date downloaded 07/01/2024 9:15 pm"
""",
    "vanguard": """Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
1,COCA COLA CO,KO,16,32,512,

Account Number,Trade Date,Settlement Date,Transaction Type,Transaction Description,Investment Name,Symbol,Shares,\
Share Price,Principal Amount,Commissions and Fees,Net Amount,Accrued Interest,Account Type,
1,2024-01-02,2024-01-02,Funds Received,Electronic Bank Transfer,CASH,,0.0,1.0,5000.0,0.0,5000.0,0.0,CASH,
1,2024-01-02,2024-01-02,Sweep in,Sweep Into Settlement Fund,FEDERAL MONEY MARKET,VMFXX,0.0,1.0,-5000,0,-5000,0,CASH,
1,2024-01-03,2024-01-05,Buy,Buy,COCA COLA CO,KO,10.0,60.0,-600.0,1.0,-601.0,0.0,CASH,
1,2024-04-01,2024-04-01,Dividend,Dividend Received,COCA COLA CO,KO,0.0,1.0,4.85,0.0,4.85,0.0,CASH,
1,2024-05-06,2024-05-06,Stock split,Stock Split,COCA COLA CO,KO,10.0,0.0,0.0,0.0,0.0,0.0,CASH,
1,2024-06-03,2024-06-04,Sell,Sell,COCA COLA CO,KO,-4.0,31.0,124.0,0.5,123.5,0.0,CASH,""",
    "etrade": """For Account:,####1234

TransactionDate,TransactionType,SecurityType,Symbol,Quantity,Amount,Price,Commission,Description

06/03/24,Sold,EQ,KO,-4,123.5,31,0.5,COCA COLA CO
05/06/24,Dividend,EQ,KO,10,0,0,0,COCA COLA CO STK SPLIT ON 10 SHS
04/01/24,Dividend,EQ,KO,0,4.85,0,0,COCA COLA CO CASH DIV
01/03/24,Bought,EQ,KO,10,-601,60,1,COCA COLA CO
01/02/24,Transfer,UNKNOWN, ,0,5000,0,0,ACH DEPOSIT""",
    "etrade since its merger": """Account Activity for Individual -1234 from Current Year

Total:,4527.35

Activity/Trade Date,Transaction Date,Settlement Date,Activity Type,Description,Symbol,Cusip,Quantity #,Price $,\
Amount $,Commission,Category,Note
06/03/24,06/03/24,06/04/24,Sold,COCA COLA CO,KO,--,-4.0,31,123.5,0.5,--,--
05/06/24,05/06/24,,Stock Split,COCA COLA CO,KO,--,10.0,,0.0,0.0,--,--
04/01/24,04/01/24,,Qualified Dividend,COCA COLA CO,KO,--,,,4.85,0.0,--,--
01/03/24,01/03/24,01/05/24,Bought,COCA COLA CO,KO,--,10.0,60,-601,1.0,--,--
01/02/24,01/02/24,,Online Transfer,ACH DEPOSIT,--,--,,,5000,0.0,--,--""",
    "robinhood": '''"Activity Date","Process Date","Settle Date","Instrument","Description","Trans Code","Quantity",\
"Price","Amount"
"6/3/2024","6/3/2024","6/4/2024","KO","Coca-Cola
CUSIP: 191216100","Sell","4","$31.00","$123.50"
"5/6/2024","5/6/2024","5/6/2024","KO","Coca-Cola","SPL","10","",""
"4/1/2024","4/1/2024","4/1/2024","KO","Cash Div: R/D 2024-03-15 P/D 2024-04-01 - 10 shares","CDIV","","","$4.85"
"1/3/2024","1/3/2024","1/5/2024","KO","Coca-Cola","Buy","10","$60.10","($601.00)"
"1/2/2024","1/2/2024","1/3/2024","","ACH Deposit","ACH","","","$5,000.00"
""
"","","","","","","","","","The data provided is for informational purposes only."''',
    "interactive brokers": """Statement,Header,Field Name,Field Value
Statement,Data,Title,Activity Statement
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,C. Price,Proceeds,\
Comm/Fee,Code
Trades,Data,Order,Stocks,USD,KO,"2024-01-03, 10:30:00",10,60,60.2,-600,-1,O
Trades,Data,Trade,Stocks,USD,KO,"2024-01-03, 10:30:00",10,60,60.2,-600,-1,O
Trades,Data,Order,Stocks,USD,KO,"2024-06-03, 10:30:00",-4,31,31.1,124,-0.5,C
Trades,Data,ClosedLot,Stocks,USD,KO,2024-01-03,4,30.05,,,,ST
Trades,SubTotal,,Stocks,USD,KO,,6,,,-476,-1.5,
Corporate Actions,Header,Asset Category,Currency,Report Date,Date/Time,Description,Quantity,Proceeds,Value,Code
Corporate Actions,Data,Stocks,USD,2024-05-07,"2024-05-06, 20:25:00",\
"KO(US1912161007) Split 2 for 1 (KO, COCA-COLA CO/THE, US1912161007)",10,0,0,
Corporate Actions,Data,Total,,,,,,0,0,
Deposits & Withdrawals,Header,Currency,Settle Date,Description,Amount
Deposits & Withdrawals,Data,USD,2024-01-02,Electronic Fund Transfer,5000
Deposits & Withdrawals,Data,Total,,,5000
Dividends,Header,Currency,Date,Description,Amount
Dividends,Data,USD,2024-04-01,KO(US1912161007) Cash Dividend USD 0.485 per Share (Ordinary Dividend),4.85
Dividends,Data,Total,,,4.85
Change in Dividend Accruals,Header,Asset Category,Currency,Symbol,Date,Quantity,Net Amount
Change in Dividend Accruals,Data,Stocks,USD,KO,2024-03-14,10,4.85""",
    "revolut": """Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate
2024-01-02T08:23:08.459586Z,,CASH TOP-UP,,,"$5,000",USD,1.1
2024-01-03T14:30:10.514Z,KO,BUY - MARKET,10,$60.10,$601,USD,1.1
2024-04-01T08:40:00.835101Z,KO,DIVIDEND,,,$4.85,USD,1.1
2024-05-06T08:27:46.419568Z,KO,STOCK SPLIT,10,,$0,USD,1.1
2024-06-03T14:30:00.797Z,KO,SELL - MARKET,4,$31,$123.50,USD,1.1""",
}


def read(text, **terms):
    return files.read_transactions("t.csv", text if isinstance(text, bytes) else text.encode(), **terms)


def brief(found):
    return [(str(each.date), each.kind, each.symbol, each.quantity, each.amount) for each in found.transactions]


@pytest.mark.parametrize("broker", EXPORTS)
def test_each_brokers_export_of_one_account_reads_the_same(broker):
    found = read(EXPORTS[broker])
    assert (brief(found), found.unread) == (SAME_ACCOUNT, [])
    assert read(plain_csv(found.transactions)).transactions == found.transactions
    assert transactions_in(as_result("t.csv", found)) == found.transactions
    values = files.read("t.csv", EXPORTS[broker].encode()).values
    assert values["kind"] == "positions" if broker == "vanguard" else values["lists_transactions"]


def test_degiros_trades_are_in_the_accounts_currency_and_day_first():
    found = read("""Date,Time,Product,ISIN,Reference,Venue,Quantity,Price,,Local value,,Value,,Exchange rate,\
Transaction and/or third,,Total,,Order ID
10-09-2024,16:02,APPLE INC,US0378331005,NDQ,XNAS,-2,220.00,USD,440.00,USD,400.00,EUR,1.1000,-1.00,EUR,399.00,EUR,b
05-03-2024,15:31,APPLE INC,US0378331005,NDQ,XNAS,12,170.00,USD,-2040,USD,-1870,EUR,1.0909,-1.00,EUR,-1871.00,EUR,a""")
    assert found.transactions == [
        Transaction(date(2024, 3, 5), "buy", "US0378331005", 12, None, -1871, 1, "EUR"),
        Transaction(date(2024, 9, 10), "sell", "US0378331005", 2, None, 399, 1, "EUR"),
    ]


def test_degiros_account_statement_has_its_trades_in_words():
    found = read("""Date,Time,Value date,Product,ISIN,Description,FX,Change,,Balance,,Order Id
02-04-2024,06:32,02-04-2024,ACME,US0000000001,Dividend Tax,,USD,-1.50,USD,8.50,
02-04-2024,06:32,02-04-2024,ACME,US0000000001,Dividend,,USD,10.00,USD,10.00,
05-01-2024,10:00,05-01-2024,ACME,US0000000001,FX Credit,1.1,USD,1100.00,USD,0.00,a
05-01-2024,10:00,05-01-2024,ACME,US0000000001,FX Debit,,EUR,-1000.00,EUR,998.00,a
05-01-2024,10:00,05-01-2024,ACME,US0000000001,DEGIRO Transaction and/or third party fees,,EUR,-2.00,EUR,1998.00,a
05-01-2024,10:00,05-01-2024,ACME,US0000000001,"Buy 1,000 Acme@1.1 USD (US0000000001)",,USD,-1100.00,USD,-1100.00,a
02-01-2024,09:00,02-01-2024,,,flatex Deposit,,EUR,2000.00,EUR,2000.00,""")
    assert [(each.kind, each.quantity, each.amount, each.currency) for each in found.transactions] == [
        ("deposit", 0, 2000, "EUR"),
        ("buy", 1000, -1100, "USD"),
        ("fee", 0, -2, "EUR"),
        ("exchange", 0, -1000, "EUR"),
        ("exchange", 0, 1100, "USD"),
        ("dividend", 0, 10, "USD"),
        ("tax", 0, -1.5, "USD"),
    ]


def test_trading_212_prices_in_one_currency_and_pays_in_another():
    found = read("""Action,Time,ISIN,Ticker,Name,No. of shares,Price / share,Currency (Price / share),Exchange rate,\
Result,Currency (Result),Total,Currency (Total),Currency conversion fee,Currency (Currency conversion fee)
Deposit,2023-12-18 11:45:06.326,,,,,,,,,,310.00,GBP,,
Market buy,2023-12-18 14:30:03.613,US17275R1023,CSCO,Cisco,2,50.00,USD,1.25,,GBP,80.12,GBP,0.12,GBP
Limit buy,2023-12-19 14:30:03,GB00BP6MXD84,SHEL,Shell,4,2500,GBX,100,,GBP,100.00,GBP,,""")
    assert [(each.price, each.amount, each.fee, each.currency) for each in found.transactions[1:]] == [
        (None, -80.12, 0.12, "GBP"),
        (25, -100, 0, "GBP"),
    ]


def test_interactive_brokers_short_sales_and_changes_of_currency():
    found = read("""Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,\
T. Price,Proceeds,Comm/Fee,Code
Trades,Data,Order,Stocks,USD,KO,"2024-01-03, 10:30:00",-10,60,600,-1,O;P
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm in CHF,Code
Trades,Data,Order,Forex,USD,EUR.USD,"2024-01-04, 10:30:00","-1,000",1.1,1100,-2,""")
    assert [(each.kind, each.amount, each.currency) for each in found.transactions] == [
        ("short", 599, "USD"),
        ("exchange", -1000, "EUR"),
        ("exchange", 1100, "USD"),
        ("fee", -2, "CHF"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["2024-04-01,Reinvest Dividend,KO,,,6", "2024-04-01,Reinvest Shares,KO,0.1,60,-6"],
        ["2024-04-01,Reinvestment,KO,0.1,60,"],
    ],
)
def test_a_reinvested_dividend_is_one_dividend_and_one_purchase(lines):
    assert [row[1:] for row in brief(read(plain(*lines)))] == [("dividend", "KO", 0, 6), ("buy", "KO", 0.1, -6)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Deposit,CASH,500,1,500", ("deposit", "", 0, 500)),
        ("Buy,CASH,5,70,350", ("buy", "CASH", 5, -350)),
        ("Wire Sent,,,,500", ("withdrawal", "", 0, -500)),
        ("Exchange,VTSAX,-2,100,200", ("sell", "VTSAX", 2, 200)),
        ("SELL CANCEL,KO,2,60,-120", ("buy", "KO", 2, -120)),
        ("Dividend,SPAXX,,,3", ("dividend", "", 0, 3)),
    ],
)
def test_a_word_means_what_the_lines_figures_show(line, expected):
    assert brief(read(plain(f"2024-04-01,{line}")))[0][1:] == expected


def test_an_option_is_not_its_share():
    header = "Activity Date,Instrument,Description,Trans Code,Quantity,Price,Amount\n"
    found = read(header + "6/20/2024,AAPL,AAPL 7/19/2024 Call $220.00,BTO,1,$2.10,($210.00)")
    assert brief(found) == [("2024-06-20", "buy", "AAPL 7/19/2024 220.00 C", 1, -210)]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("2024-02-01,Gift,KO,1,60,", "“Gift” is no known type"),
        ("2024-02-01,Buy,,1,60,", "needs a symbol"),
        ("2024-02-01,Buy,KO,,60,-60", "needs a quantity"),
        ("2024-02-01,Buy,KO,1,,", "a price or an amount"),
        ("2024-02-01,Buy,KO,ten,60,-600", "“ten” under Quantity"),
        ("2024-02-01,Buy,KO,10,60,-1600", "the amount is 1,600.00"),
        ("2024-02-01,Buy,KO,10,60,-6000", "the amount is 6,000.00"),
        ("2024-02-30,Buy,KO,1,60,-60", "no date"),
        (",Buy,KO,1,60,-60", "no date"),
        ("0001-02-01,Buy,KO,1,60,-60", "out of range"),
        ("2024-02-01;Buy;KO;1;60;-60", "no date"),
        ("2024-02-01,Dividend,KO,,,", "no amount"),
        ("2024-02-01,Deposit,,,,1e30", "out of range"),
        ("2024-02-01,Split,KO,0:1,,", "not a ratio"),
        ("2024-02-01,Deposit,,,,5,,dollars", "not a currency"),
    ],
)
def test_a_line_that_is_not_understood_is_named_with_its_reason(line, reason):
    found = read(plain("2024-01-02,Deposit,,,,5000", "2024-01-03,Buy,KO,1,60,-60", line, "2024-03-01,Fee,,,,-1"))
    assert len(found.transactions) == 3 and [each.line for each in found.unread] == [4]
    assert reason in found.unread[0].reason and reason in as_result("t.csv", found).notes[0]


def test_dates_that_could_be_read_two_ways_are_not_guessed():
    data = plain("01/02/2024,Deposit,,,,5000")
    with pytest.raises(NeedsNaming):
        read(data)
    assert read(data, date_order="dmy").transactions[0].date == date(2024, 2, 1)


def test_holdings_that_a_statements_transactions_do_not_explain_are_named():
    assert "holdings of KO" in read(EXPORTS["vanguard"].replace("KO,16,32,512", "KO,100,32,3200")).notes[-1]


@pytest.mark.parametrize("text", ["Symbol,Quantity\nKO,1", "Date,Close\n2024-01-02,5\n2024-01-03,6"])
def test_another_kind_of_file_is_refused(text):
    with pytest.raises(ToolError, match="Date, Type, Symbol"):
        read(text)


CENTS = st.integers(1, 10**9).map(lambda cents: cents / 100)
SYMBOLS = st.sampled_from(["KO", "BRK-B", "NA", "7203.T", "=1+1", "-XLU260710P44.5", "prices.csv", "TOTAL"])


@st.composite
def transactions(draw):
    base = Transaction(
        draw(st.dates(date(1990, 1, 1), date(2025, 1, 1))), "buy", currency=draw(st.sampled_from([None, "EUR"]))
    )
    symbol, size, amount = draw(SYMBOLS), draw(CENTS) / 1000, draw(CENTS)
    choices = [
        {"symbol": symbol, "quantity": size, "amount": -amount, "fee": 1.5},
        {"kind": draw(st.sampled_from(["sell", "short"])), "symbol": symbol, "quantity": size, "amount": amount},
        {"kind": draw(st.sampled_from(["dividend", "tax", "fee"])), "symbol": symbol, "amount": amount},
        {"kind": draw(st.sampled_from(["withdrawal", "fee", "interest", "exchange"])), "amount": -amount},
        {"kind": "deposit", "amount": amount},
        {"kind": "transfer_in", "symbol": symbol, "quantity": size, "price": amount},
        {"kind": "transfer_out", "symbol": symbol, "quantity": size},
        {"kind": "split", "symbol": symbol, "ratio": draw(st.sampled_from([4, 0.1, 1 / 3]))},
        {"kind": draw(st.sampled_from(["split", "corporate_action"])), "symbol": symbol, "quantity": -size},
    ]
    return replace(base, **draw(st.sampled_from(choices)))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(transactions(), min_size=1, max_size=6))
def test_the_plain_format_reads_back_as_it_was_written(written):
    written.sort(key=lambda each: each.date)
    assert read(plain_csv(written)).transactions == written
    assert b",=" not in plain_csv(written)


@pytest.mark.parametrize("symbol", ["=A1", " =A1", " @A1", "+1", "'=A1", "'ABC", "-ABC"])
def test_a_symbol_is_never_written_as_a_formula_and_reads_back(symbol):
    written = [Transaction(date(2024, 1, 2), "buy", symbol, 2, 5, -10, currency="USD")]
    _, line = csv.reader(io.StringIO(plain_csv(written).decode()))
    assert line[2] == f"'{symbol}"
    assert read(plain_csv(written)).transactions == written
