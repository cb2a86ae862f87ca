import io
from datetime import date, datetime, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market import files

CLEAN = "Date,Close,Volume\n2024-01-12,1234.5,155660000\n2024-01-15,1240.25,1200\n2024-02-01,1199,900\n"
EXPECTED = [("2024-01-12", 1234.5, 155_660_000), ("2024-01-15", 1240.25, 1200), ("2024-02-01", 1199, 900)]


def history(text, name="p.csv", **options):
    return files.price_history(name, text.encode() if isinstance(text, str) else text, **options)


def bars(result):
    return [(row["key"], row["close"], row["volume"]) for row in result.rows]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


# The counts and the first and last closes are as the files print them.
@pytest.mark.parametrize(
    ("name", "column", "count", "first", "last"),
    [
        ("fred_DGS10.csv", None, 15512, ("1962-01-02", 4.06), ("2024-02-08", 4.15)),
        ("fred_DGS10_2026_layout.csv", None, 5287, ("2005-01-03", 4.23), ("2026-02-20", 4.08)),
        ("investing_NVDA.csv", None, 2518, ("2014-12-31", 0.5), ("2024-12-31", 134.29)),
        ("investing_NVDA_resaved.csv", None, 5004, ("1999-01-25", 0.05), ("2025-07-07", 158.24)),
        ("investing_SP500.csv", None, 2517, ("2014-12-31", 2058.9), ("2024-12-31", 5881.63)),
        ("investing_gold_K_volume.csv", None, 2299, ("2014-01-02", 1225.5), ("2022-11-23", 1752.95)),
        ("nasdaq_AAPL.csv", None, 2515, ("2015-06-29", 31.1325), ("2025-06-27", 201.08)),
        ("stooq_aapl_us_d.csv", None, 3970, ("2010-05-18", 7.56159), ("2026-02-27", 264.18)),
        ("stooq_msft_us_d.csv", None, 1453, ("2020-05-18", 177.356), ("2026-02-27", 392.74)),
        ("stooq_nvda_us_d.csv", None, 1453, ("2020-05-18", 8.71908), ("2026-02-27", 177.19)),
        ("stooq_polish_nvda_us_d.csv", "zamkniecie", 1258, ("2019-01-02", 33.7886), ("2023-12-29", 495.197)),
        ("treasury_yield_curve_2025.csv", "10 Yr", 178, ("2025-01-02", 4.57), ("2025-09-17", 4.06)),
        ("yahoo_NVDA.csv", None, 6404, ("1999-01-22", 0.041016), ("2024-07-05", 127.136002)),
        ("yahoo_NVDA_before_2024_split.csv", None, 250, ("2023-05-30", 401.109985), ("2024-05-24", 1064.689941)),
        ("yahoo_SPY.csv", None, 6067, ("2000-01-03", 145.4375), ("2024-02-13", 494.079987)),
        ("yfinance_two_header_rows_NVDA.csv", None, 1256, ("2020-11-02", 12.54), ("2025-10-31", 204.43)),
    ],
)
def test_a_file_reads_as_its_site_saved_it(shared, name, column, count, first, last):
    rows = history((shared / "market/prices/as-saved" / name).read_bytes(), column=column).rows
    assert (len(rows), *((row["key"], row["close"]) for row in (rows[0], rows[-1]))) == (count, first, last)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Prices, daily\n\nSymbol,XYZ\n" + CLEAN.upper() + ",,\nTotal,3673.75,155662100\nSource: a broker\n",
        'Date,Price,Vol.\n02/01/2024,"$1,199.00",0.9K\n1/15/2024,"$1,240.25",1.2K\n1/12/2024,"$1,234.50",155.66M\n',
        "sep=;\nDate;Close;Volume\n12.01.2024;1.234,5;155.660.000\n15.01.2024;1.240,25;1.200\n01.02.2024;1.199;900\n",
        'Volume,Close (USD),Date\n155660000,1234.5,"Jan 12, 2024"\n1200,1240.25,15-Jan-24\n900,1199,1 February 2024\n',
        "Date,Close,Volume\n45303,1234.5,155660000\n45306,1240.25,1200\n45323,1199,900\n",
        "<DATE>,<CLOSE>,<VOL>\n20240112,1234.5,155660000\n20240115,1240.25,1200\n20240201,1199,900\n",
        CLEAN.replace("-12,", "-12 00:00:00+09:00,").replace(
            "Date,Close,Volume", "Price,Close,Volume\nTicker,X,X\nDate,,"
        ),
        CLEAN + "2024-02-01,1199,900\n2024-02-02,null,null\n",
    ],
)
def test_a_resaved_file_gives_the_same_prices(text):
    assert bars(history(text)) == EXPECTED


def test_a_workbook_is_read_from_its_first_sheet_of_prices():
    rows = [[datetime.fromisoformat(day), close, volume] for day, close, volume in EXPECTED]
    data = workbook(Cover=[["Prices"], ["Made on Monday"]], Data=[["XYZ"], [], ["Date", "Close", "Volume"], *rows])
    assert bars(history(data, "p.xlsx")) == EXPECTED
    with pytest.raises(ToolError, match="Its sheets are: Cover, Data"):
        history(data, "p.xlsx", sheet="Other")


def test_day_and_month_are_never_guessed():
    text = "Date,Close\n01/02/2024,10\n03/02/2024,11\n"
    with pytest.raises(ToolError, match=r"line 2.*2 January or 1 February.*date_order"):
        history(text)
    assert "day first" in files.describe("p.csv", text.encode())
    assert history(text, date_order="dmy").values["last_date"] == "2024-02-03"
    assert history(text, column="mdy").values["last_date"] == "2024-03-02"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Data,Otwarcie,Zamkniecie\n2024-01-02,1,2\n", "Name one as column: Otwarcie, Zamkniecie"),
        ("Date,Return\n2024-01-02,0.01\n", "no column that is recognised as the price"),
        ("Date;Close\n2024-01-02;1.234\n", "line 2.*decimal mark or a thousands mark"),
        ("Date,Close\n2024-01-02,1,234.50\n", "line 2 has 3 cells under 2 headings"),
        ("Date,Close\n2024-01-02,10\n2024-01-03,about 11\n", "line 3: “about 11” under Close is not a number"),
        ("Date,Close\n2024-01-02,10\n2024-02-30,11\n", "line 3: “2024-02-30” under Date is not a date"),
        ("Date,Close\n2024-01-02,10\n2024-01-02,11\n", "line 3 gives a second price for 2024-01-02"),
        ("Date,Close\n", "a header and no rows"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(text, message):
    with pytest.raises(ToolError, match=message):
        history(text)


@pytest.mark.parametrize(
    "text",
    [
        "Date,AAA,BBB\n2024-01-02,10,20\n2024-01-03,11,21\n",
        "Date,Ticker,Close\n2024-01-02,AAA,10\n2024-01-02,BBB,20\n2024-01-03,AAA,11\n2024-01-03,BBB,21\n",
        "Price,Close,Close,Open,Open\nTicker,AAA,BBB,AAA,BBB\nDate,,,,\n2024-01-02,10,20,1,2\n2024-01-03,11,21,1,2\n",
        "Ticker,AAA,AAA,BBB,BBB\nPrice,Open,Close,Open,Close\nDate,,,,\n2024-01-02,1,10,2,20\n2024-01-03,1,11,2,21\n",
    ],
)
def test_a_file_of_several_assets_is_read_one_asset_at_a_time(text):
    assert files.read("p.csv", text.encode()).values["series"] == ["AAA", "BBB"]
    assert [row["close"] for row in history(text, column="bbb").rows] == [20, 21]
    with pytest.raises(ToolError, match="AAA, BBB"):
        history(text)


def test_bars_within_a_day_are_joined():
    text = "Time,Open,High,Low,Close,Volume\n2024-01-02 1:00 PM,11,14,10,13,5\n2024-01-02 9:30 AM,10,12,9,11,7\n"
    joined = {"key": "2024-01-02", "open": 10, "high": 14, "low": 9, "close": 13, "adj_close": 13, "volume": 12}
    assert history(text).rows == [joined]


def test_an_unadjusted_split_is_pointed_out():
    text = "Date,Close\n2024-06-06,1209.98\n2024-06-07,1208.88\n2024-06-10,121.79\n2024-06-11,120.91\n"
    assert "2024-06-10 looks like an unadjusted 10-for-1 split" in files.describe("p.csv", text.encode())


def test_one_stray_price_is_not_called_two_splits(shared):
    notes = history((shared / "market/prices/as-saved/investing_NVDA.csv").read_bytes()).notes
    assert [note[:23] for note in notes if "unadjusted" in note] == ["The price on 2016-02-27"]


def test_dates_narrow_the_history():
    assert bars(history(CLEAN, start=date(2024, 1, 13), end=date(2024, 1, 31))) == EXPECTED[1:2]


@given(
    cents=st.lists(st.integers(1, 10**9), min_size=14, max_size=20),
    spelling=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%A %B %d %Y"]),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_any_locale_round_trips(cents, spelling, marks):
    days = [date(2024, 3, 1) + timedelta(n) for n in range(len(cents))]
    prices = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in cents]
    text = "Date;Close\n" + "".join(f"{day:{spelling}};{price}\n" for day, price in zip(days, prices, strict=True))
    assert bars(history(text)) == [(str(day), n / 100, None) for day, n in zip(days, cents, strict=True)]


def test_tenors_and_numeric_tickers_can_be_headings():
    text = "Date,BRK-B,3M,7203\n2024-01-02,1,2,3\n2024-01-03,4,5,6\n"
    assert files.read("p.csv", text.encode()).values["series"] == ["BRK-B", "3M", "7203"]
    assert [row["close"] for row in history(text, column="3M").rows] == [2, 5]
