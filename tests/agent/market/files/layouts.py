"""Made-up holdings in the layouts of brokers' exports, each with what it comes to by hand."""

from typing import NamedTuple


class Layout(NamedTuple):
    text: str
    values: dict[str, float]
    cash: float | None
    currency: str | None
    as_of: str | None
    reconciled: bool | None


LAYOUTS = {
    "fidelity": Layout(
        """\
Account Number,Account Name,Symbol,Description,Quantity,Last Price,Last Price Change,Current Value,Cost Basis Total,Type
Z1,Joint,SPAXX**,HELD IN MONEY MARKET,,,,$300.00,,Cash,
Z1,Joint,KO,COCA-COLA CO,20,$60.00,+$0.10,"$1,200.00",$900.00,Cash,
Z1,Joint, -KO250620C65,KO JUN 20 2025 $65 CALL,-1,$1.50,-$0.05,-$150.00,$200.00,Margin,
Z2,Roth,91282CAA9,UNITED STATES TREAS NTS,2000,$98.50,$0.00,"$1,970.00","$1,950.00",Cash,
Z2,Roth,Pending Activity,,,,,-$50.00,,

"Brokerage services are described elsewhere, at length."

"Date downloaded 03/04/2025 9:30 AM ET"
""",
        {"KO": 1200, "-KO250620C65": -150, "91282CAA9": 1970},
        *(250, "USD", "2025-03-04", None),
    ),
    "fidelity_statement": Layout(
        """\
Account Type,Account,Beginning mkt Value,Change in Investment,Ending mkt Value,Short Balance,Ending Net Value
Joint,Z1,3000.00,220.00,3220.00,,

Symbol/CUSIP,Description,Quantity,Price,Beginning Value,Ending Value,Cost Basis

Z1
Stocks
KO,COCA-COLA CO,20.00000,60.00000,1100.00,1200.00,900.00
Subtotal of Stocks,,,,,1200.00,900.00
Bonds
912797AA1,US TREASURY BILL,2000.00000,98.50000,unavailable,1970.00,1950.00
Subtotal of Bonds,,,,,1970.00,1950.00
Core Account
QZZAQ,FDIC INSURED DEPOSIT,50.00000,1.00000,50.00,50.00,not applicable
Subtotal of Core Account,,,,,50.00
""",
        {"KO": 1200, "912797AA1": 1970},
        *(50, None, None, True),
    ),
    "vanguard": Layout(
        """\
Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
1001,Total Stock Market ETF,VTI,4,250.00,1000.00,
1001,Federal Money Market Fund,VMFXX,75.5,1.0,75.50,

1002,Total Stock Market ETF,VTI,2,250.00,500.00,


Account Number,Trade Date,Settlement Date,Transaction Type,Investment Name,Symbol,Shares,Share Price,Net Amount,
1001,01/16/2025,01/17/2025,Buy,Total Stock Market ETF,VTI,4,240.00,-960.00,
1002,02/18/2025,02/19/2025,Buy,Total Stock Market ETF,VTI,2,245.00,-490.00,


Plan Number,Plan Name,Fund Name,Shares,Price,Total Value,
07,SAVINGS PLAN,Total Bond Index Fund,30,10.00,300.00,


Account Number,Trade Date,Run Date,Transaction Activity,Investment Name,Share Price,Transaction Shares,Dollar Amount,
07,01/15/2025,01/15/2025,Contribution,Total Bond Index Fund,9.90,30,297.00,
""",
        {"VTI": 1500, "TOTAL BOND INDEX FUND": 300},
        *(75.5, None, None, None),
    ),
    "schwab": Layout(
        """\
"Positions for account Joint ...123 as of 04:10 PM ET, 2025/03/04"

"Symbol","Description","Qty (Quantity)","Price","Mkt Val (Market Value)","Cost Basis","Security Type"
"KO","COCA-COLA CO","20","$60.00","$1,200.00","$900.00","Equity"
"BRK/B","BERKSHIRE HATHAWAY CLASS B","2","$500.00","$1,000.00","$700.00","Equity"
"Cash & Cash Investments","--","--","--","$80.00","--","Cash and Money Market"
"Account Total","--","--","--","$2,280.00","$1,600.00","--"
""",
        {"KO": 1200, "BRK-B": 1000},
        *(80, "USD", "2025-03-04", True),
    ),
    "etrade": Layout(
        """\
Account Summary
Account,Net Account Value,Total Gain $,Total Gain %,Cash Purchasing Power
"Brokerage -0001",1990.00,300.00,18.75,90.00

View Summary - All Positions
Filters applied:
Symbol,Security type(s),Sort by,Sort order,
,All,Symbol,Asc,

Symbol,Last Price $,Change $,Change %,Quantity,Price Paid $,Total Gain $,Value $
KO,60.00,0.10,0.17,20,50.00,200.00,1200.00
     05/14/2023,60.00,0.10,0.17,15,48.00,180.00,900.00
     11/02/2024,60.00,0.10,0.17,5,56.00,20.00,300.00
PEP,140.00,-1.00,-0.71,5,120.00,100.00,700.00
     01/22/2024,140.00,-1.00,-0.71,5,120.00,100.00,700.00
CASH,,,,,,,90.00,
TOTAL,,,,,1600.00,300.00,1990.00,

Generated at Mar 4 2025 04:33 PM ET
""",
        {"KO": 1200, "PEP": 700},
        *(90, "USD", "2025-03-04", True),
    ),
    "interactive_brokers": Layout(
        """\
Statement,Header,Field Name,Field Value
Statement,Data,Period,"February 1, 2025 - February 28, 2025"
Statement,Data,WhenGenerated,"2025-03-04, 09:00:00 EST"
Account Information,Header,Field Name,Field Value
Account Information,Data,Base Currency,USD
Net Asset Value,Header,Asset Class,Prior Total,Current Long,Current Short,Current Total,Change
Net Asset Value,Data,Cash ,100,410,0,410,310
Net Asset Value,Data,Stock,2000,2740,0,2740,740
Net Asset Value,Data,Options,0,0,-150,-150,-150
Net Asset Value,Data,Dividend Accruals,0,9.7,0,9.7,9.7
Net Asset Value,Data,Total,2100,3159.7,-150,3009.7,909.7
Cash Report,Header,Currency Summary,Currency,Total,Securities,Futures,
Cash Report,Data,Starting Cash,Base Currency Summary,100,100,0,
Cash Report,Data,Ending Cash,Base Currency Summary,410,410,0,
Cash Report,Data,Ending Cash,EUR,100,100,0,
Cash Report,Data,Ending Cash,USD,300,300,0,
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Mult,Close Price,Value,Code
Open Positions,Data,Summary,Stocks,EUR,ASML,2,1,700,1400,
Open Positions,Total,,Stocks,EUR,,,,,1400,
Open Positions,Total,,Stocks,USD,,,,,1540,
Open Positions,Data,Summary,Stocks,USD,KO,20,1,60,1200,
Open Positions,Data,Lot,Stocks,USD,KO,15,,60,900,
Open Positions,Data,Lot,Stocks,USD,KO,5,,60,300,
Open Positions,Total,,Stocks,USD,,,,,1200,
Open Positions,Total,,Stocks,USD,,,,,2740,
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Mult,Close Price,Value,Code
Open Positions,Data,Summary,Equity and Index Options,USD,KO 20JUN25 65 C,-1,100,1.5,-150,
Open Positions,Total,,Equity and Index Options,USD,,,,,-150,
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Code
Trades,Data,Order,Stocks,USD,KO,"2025-02-14, 10:30:00",5,56,-280,O
Trades,SubTotal,,Stocks,USD,KO,,5,,-280,
Open Dividend Accruals,Header,Asset Category,Currency,Symbol,Ex Date,Quantity,Gross Amount
Open Dividend Accruals,Data,Stocks,USD,KO,2025-02-27,20,9.7
""",
        {"ASML": 1400, "KO": 1200, "KO 20JUN25 65 C": -150},
        *(410, "USD", "2025-02-28", True),
    ),
    "degiro": Layout(
        """\
Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR
CASH & CASH FUND & FTX CASH (EUR),,,,EUR,"40,50","40,50"
COCA-COLA CO,US1912161007,20,"60,00",USD,"1200,00","1100,00"
UNILEVER PLC,GB00B10RZP78,10,"4500,00",GBX,"45000,00","540,00"
""",
        {"US1912161007": 1100, "GB00B10RZP78": 540},
        *(40.5, "EUR", None, None),
    ),
    "hargreaves_lansdown": Layout(
        """\
HL Stocks & Shares ISA, , , ,
Client Number:, 1000001, , ,
Spreadsheet created at,04-03-2025 17:05, , ,

Stock value:,"2,070.00", , ,
Total cash:,"130.00", , ,
Amount available to invest:,"130.00", , ,
Total value:,"2,200.00", , ,

Code,Stock,Units held,Price (pence),Value (£),Cost (£),Gain/loss (£)
"ULVR","Unilever plc","10","4,500.00","450.00","400.00","50.00"
"LLOY","Lloyds Banking Group plc","3,000","54.00","1,620.00","1,500.00","120.00"
"","Totals","","","2,070.00","1,900.00","170.00"
""",
        {"ULVR": 450, "LLOY": 1620},
        *(130, "GBP", "2025-03-04", True),
    ),
    "yahoo": Layout(
        """\
Symbol,Current Price,Date,Time,Change,Open,High,Low,Volume,Trade Date,Purchase Price,Quantity,Transaction Type
KO,60.00,2025/03/03,16:00 EST,0.1,59,61,58,900,20240116,50,25,BUY
KO,60.00,2025/03/03,16:00 EST,0.1,59,61,58,900,20240620,58,5,SELL
ETH-USD,2000,2025/03/04,22:15 UTC,1.0,1990,2010,1980,900,20240301,1500,0.5,BUY
PEP,140.00,2025/03/03,16:00 EST,0.1,139,141,138,900,,,,
""",
        {"KO": 1200, "ETH-USD": 1000},
        *(None, None, "2025-03-04", None),
    ),
    "retirement_plan": Layout(
        """\
Data As of 03/14/2025,
Your Investments,Total Value,Last Price,Quantity,
SAVINGS PLAN,
Example Total Market Index Fund (EXTMX),$900.00,$45.0000,20.0000,
Example Bond Fund (EXBDX),$300.00,$10.0000,30.0000,
All Investments,$1200.00, , ,
""",
        {"EXTMX": 900, "EXBDX": 300},
        *(None, "USD", "2025-03-14", True),
    ),
    "ishares": Layout(
        """\
iShares Example ETF
Fund Holdings as of,"Mar 04, 2025"
Inception Date,"May 15, 2000"
Shares Outstanding,"1,000.00"
Stock,"-"
Cash,"-"

Ticker,Name,Asset Class,Market Value,Weight (%),Notional Value,Quantity,Price,Currency,FX Rate,Market Currency
"KO","COCA-COLA","Equity","1,200.00","60.00","1,200.00","20.00","60.00","USD","1.00","USD"
"BFB","BROWN FORMAN CLASS B","Equity","700.00","35.00","700.00","20.00","35.00","USD","1.00","USD"
"XTSLA","BLK CSH FND TREASURY","Money Market","60.00","3.00","60.00","60.00","1.00","USD","1.00","USD"
"USD","USD CASH","Cash","40.00","2.00","40.00","40.00","100.00","USD","1.00","USD"
"ESH5","S&P500 EMINI MAR 25","Futures","0.00","0.00","290,000.00","1.00","5,800.00","USD","1.00","USD"

"Holdings are subject to change."
""",
        {"KO": 1200, "BF-B": 700, "ESH5": 0},
        *(100, "USD", "2025-03-04", None),
    ),
}
