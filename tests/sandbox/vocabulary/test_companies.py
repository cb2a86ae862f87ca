import re

import pytest

from sandbox.vocabulary.companies import LEGAL_ENDING, dashed_class, name_words, spoken_words, without_state


@pytest.mark.parametrize(
    ("listed", "said"),
    [
        ("The Coca-Cola Company", "coca cola"),
        ("Amazon.com, Inc.", "Amazon"),
        ("McDonald's Corp", "McDonald’s"),
        ("ASML Holding N.V.", "ASML"),
        ("Banco Santander, S.A.", "Banco Santander"),
        ("BANK OF AMERICA CORP /DE/", "Bank of America"),
        ("COSTCO WHOLESALE CORP /NEW", "Costco Wholesale"),
    ],
)
def test_a_listed_name_has_the_words_that_people_say(listed, said):
    assert spoken_words(without_state(listed)) == spoken_words(said) != []


def test_a_search_keeps_the_words_that_tell_namesakes_apart():
    assert name_words("Capital Group Inc") == ["capital", "group"]


@pytest.mark.parametrize(
    ("name", "short"), [("Apple Inc.", "Apple"), ("ASML Holding N.V.", "ASML"), ("Visa", "Visa"), ("Cisco", "Cisco")]
)
def test_only_whole_words_are_a_legal_ending(name, short):
    assert re.sub(rf"{LEGAL_ENDING}\Z", "", name) == short


@pytest.mark.parametrize(("symbol", "spelt"), [("BRK.B", "BRK-B"), ("SHEL.L", "SHEL.L"), ("7203.T", "7203.T")])
def test_a_share_class_takes_a_dash_and_an_exchange_keeps_its_dot(symbol, spelt):
    assert dashed_class(symbol) == spelt
