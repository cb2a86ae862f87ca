"""Keeping portfolios: what an import adds, what undoing it takes away, and that a download reads back the same."""

import uuid
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent import models
from agent.market.files.saved import Position
from agent.monitoring.portfolios import changes, previews, typed
from agent.monitoring.portfolios.downloads import csv_of
from agent.monitoring.portfolios.limits import Refused
from tests.support.portfolios import FIRST_HALF, HEADER, POSITIONS, SECOND_HALF, TRANSACTIONS, add, contents, keep, read

pytestmark = pytest.mark.django_db
quickly = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
TRADE = "2019-02-01,Buy,MSFT,1,102.78,-102.78\n"

# Few days and sizes, so that files overlap and hold identical lines.
days, sizes = st.sampled_from(["2020-01-02", "2020-01-03", "2021-06-30"]), st.sampled_from([1, 2.5, 0.000123])
lines = st.one_of(
    st.builds("{0},Buy,{1},{2},100,\n".format, days, st.sampled_from(["MSFT", "BRK.B"]), sizes),
    st.builds("{0},Sell,MSFT,{1},101.5,\n".format, days, sizes),
    st.builds("{0},Deposit,,,,{1}\n".format, days, st.sampled_from([1000, 0.01])),
    st.builds("{0},Dividend,MSFT,,,3.21\n".format, days),
    st.builds("{0},Fee,,,,-4\n".format, days),
    st.builds("{0},Split,MSFT,3-for-2,,\n".format, days),
)
files = st.lists(lines, min_size=1, max_size=10).map(lambda listed: HEADER + "".join(sorted(listed)))


@pytest.fixture
def owner():
    return User.objects.create_user("owner")


def fresh(owner, text):
    owner.portfolios.all().delete()
    return keep(owner, text)


@quickly
@given(files)
def test_importing_twice_equals_importing_once(owner, text):
    portfolio = fresh(owner, text)
    once = contents(portfolio)
    assert len(once) == text.count("\n") - 1
    assert add(portfolio, text).added == 0
    assert contents(portfolio) == once


@quickly
@given(files, files, st.booleans())
def test_overlapping_files_add_up_to_their_union_and_either_can_be_undone(owner, first, second, undo_first):
    alone = [Counter(contents(fresh(owner, text))) for text in (first, second)]
    portfolio = fresh(owner, first)
    imports = [portfolio.imports.get(), add(portfolio, second)]
    assert Counter(contents(portfolio)) == alone[0] | alone[1]
    changes.undo(portfolio, imports[not undo_first])
    assert Counter(contents(portfolio)) == alone[undo_first]


@quickly
@given(files)
def test_a_download_of_transactions_imports_to_the_same(owner, text):
    portfolio = fresh(owner, text)
    assert contents(keep(owner, csv_of(portfolio), "Copy")) == contents(portfolio)
    assert add(portfolio, csv_of(portfolio)).added == 0


@pytest.mark.parametrize(
    "text",
    [
        POSITIONS,
        "Symbol,Weight\nNVDA,60%\nMSFT,35%\nCash,5%\n",
        "Symbol,Quantity\nNVDA,0.125\n7203.T,-300\n",
        "Symbol,Quantity,Market value,Currency\nSAP.DE,10,1234.567,EUR\nMSFT,1,400,USD\nCash,,5,EUR\nCash,,-7,USD\n",
        "Symbol,Name,Quantity,Price,Market value\n,Ford,10,5,50\n912828YK0,Treasury,1000,98,980\nMSFT,,1,400,400\n",
        "Symbol,Quantity,Price,Market value\n-AAPL250620C210,2,3.5,700\nMSFT,1,400,400\n",
    ],
)
def test_a_download_of_positions_imports_to_the_same(owner, text):
    portfolio = keep(owner, text)
    first = portfolio.imports.get().positions.first()
    changes.edit_position(portfolio, first.id, contents(portfolio)[0]._replace(day=date(2020, 3, 4)))
    assert len(contents(portfolio)) == text.count("\n") - 1
    assert contents(keep(owner, csv_of(portfolio), "Copy")) == contents(portfolio)


def test_two_identical_trades_in_one_file_both_count(owner):
    portfolio = keep(owner, TRANSACTIONS + TRADE)
    assert [add(portfolio, HEADER + TRADE * count).added for count in (1, 2, 2)] == [0, 1, 0]


def test_another_layout_of_the_same_trades_adds_nothing(owner):
    portfolio = keep(owner, HEADER + TRADE)
    schwab = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
    assert add(portfolio, schwab + '02/01/2019,Buy,MSFT,M,1,$102.7799,,"-$102.78"\n').added == 0


def test_an_edit_outlasts_its_file_and_its_download(owner):
    portfolio = keep(owner, TRANSACTIONS)
    edited = replace(contents(portfolio)[0], amount=12_000)
    changes.edit_transaction(portfolio, portfolio.transactions.first().id, edited)
    assert (add(portfolio, TRANSACTIONS).added, add(portfolio, csv_of(portfolio)).added) == (0, 0)
    assert contents(portfolio)[0] == edited


def test_a_typed_transaction_counts_beside_its_twin_but_once_for_a_double_click(owner):
    portfolio, token = keep(owner, HEADER + TRADE), uuid.uuid4()
    for _ in range(2):
        changes.add_transaction(portfolio, contents(portfolio)[0], token)
    assert len(contents(portfolio)) == 2


def test_a_preview_changes_nothing_and_is_saved_once(owner):
    portfolio = keep(owner, HEADER + FIRST_HALF)
    one_tab, another = (read(owner, HEADER + SECOND_HALF, portfolio) for _ in range(2))
    assert len(contents(portfolio)) == 3
    assert [changes.save(each).added for each in (one_tab, one_tab, another)] == [2, 2, 0]
    assert len(contents(portfolio)) == 5


def test_newer_positions_replace_the_old_until_they_are_undone(owner):
    portfolio = keep(owner)
    before = contents(portfolio)
    newer = add(portfolio, "Symbol,Quantity\nAMZN,3\n")
    assert contents(portfolio) == [Position("AMZN", timezone.localdate(), 3, currency="USD")]
    changes.undo(portfolio, newer)
    assert contents(portfolio) == before


def test_a_change_of_currency_relabels_no_amount(owner):
    portfolio = keep(owner, TRANSACTIONS, currency="GBP")
    changes.configure(portfolio, currency="EUR")
    assert {each.currency for each in contents(portfolio)} == {"GBP"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nvda 1,000 4,800\nMSFT, 25\n\nCash 1,500", [("NVDA", 1000, None, 4800), ("MSFT", 25), ("Cash", None, 1500)]),
        ("NVDA,10,500", [("NVDA", 10, None, 500)]),
        ("NVDA $2,000\nMSFT $500", [("NVDA", None, 2000), ("MSFT", None, 500)]),
        ("Ticker\tShares\nNVDA\t7", [("NVDA", 7)]),
        ("symbol quantity\nNVDA 7", [("NVDA", 7)]),
    ],
)
def test_typed_positions(owner, text, expected):
    held = previews.positions_of(read(owner, typed.as_csv(text)))
    assert [(each.symbol, each.quantity, each.value, each.cost) for each in held] == [
        (*each, None, None)[:4] for each in expected
    ]


def test_typed_transactions(owner):
    text = "2024-01-02 Deposit 1,000\n2024-01-02, Buy, NVDA, 10, 48.17\n2024-03-27 dividend NVDA 0.04\n"
    found = previews.transactions_of(read(owner, typed.as_csv(text + "2024-06-10 Split NVDA 10-for-1")))
    assert [(each.kind, each.symbol, each.quantity, each.amount, each.ratio) for each in found] == [
        ("deposit", "", 0, 1000, None),
        ("buy", "NVDA", 10, -481.7, None),
        ("dividend", "NVDA", 0, 0.04, None),
        ("split", "NVDA", 0, 0, 10),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("Date,Close\n2024-01-02,1\n2024-01-03,2\n", "neither positions nor transactions"),
        (HEADER + "01/02/2024,Deposit,,,,5\n03/04/2024,Deposit,,,,5\n", "day first or month first"),
        ("Symbol,Quantity\n" + "".join(f"S{n},1\n" for n in range(1001)), "the limit is 1,000"),
    ],
    ids=["empty", "prices", "dates", "holdings"],
)
def test_a_file_that_cannot_be_kept_is_refused_with_its_cause(owner, text, words):
    with pytest.raises(Refused, match=words):
        read(owner, text)


@pytest.mark.parametrize("name", ["retirement ", "NVDA", "a.csv", "—", "x" * 61])
def test_a_name_that_tools_could_mistake_is_refused(owner, name):
    keep(owner)
    with pytest.raises(Refused):
        keep(owner, name=name)
    assert [each.name for each in owner.portfolios.all()] == ["Retirement"]


def test_limits_refuse_a_whole_change(owner, monkeypatch):
    portfolio = keep(owner, HEADER + FIRST_HALF)
    monkeypatch.setattr(changes, "MAX_TRANSACTIONS", 4)
    monkeypatch.setattr(changes, "MAX_PORTFOLIOS", 1)
    with pytest.raises(Refused, match="limit of 4 transactions"):
        add(portfolio, TRANSACTIONS)
    with pytest.raises(Refused, match="at most 1 portfolios"):
        keep(owner, name="Second")
    with pytest.raises(Refused, match="kept as transactions"):
        add(portfolio, POSITIONS)
    assert (len(contents(portfolio)), owner.portfolios.count()) == (3, 1)


def test_nothing_outlives_its_portfolio_or_its_owner(owner):
    changes.delete(keep(owner, TRANSACTIONS, "First"))
    keep(owner, TRANSACTIONS, "Second"), keep(owner), read(owner, POSITIONS)
    assert models.Transaction.objects.count() == 5
    owner.delete()
    tables = (models.Portfolio, models.PortfolioImport, models.Position, models.Transaction)
    assert [table.objects.count() for table in (*tables, models.Transaction.imports.through)] == [0] * 5
