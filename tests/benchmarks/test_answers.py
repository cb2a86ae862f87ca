import pytest

from benchmarks.answers.__main__ import sample
from benchmarks.answers.grading import grade
from benchmarks.answers.questions import KINDS, Question, all_questions


def verified(text):
    return f'<span class="claim claim-verified" data-claim="1">{text}</span>'


def graded(body, *expected, question="What was it in 2024?"):
    return grade(Question("look-up", question, expected), body if body.startswith("<") else f"<p>{body}</p>")


def table(*cells):
    return f"<table><tr>{''.join(f'<td>{verified(cell)}</td>' for cell in cells)}</tr></table>"


@pytest.mark.parametrize("written", ["$12.3B", "$12,345 million", "12345000000", "$12.35 bn", "$12 billion"])
def test_a_number_is_right_at_the_precision_shown(written):
    assert graded(f"In the year to January 28, 2024, 3M's 10-K shows {written}.", 12.345e9) == "right"


@pytest.mark.parametrize("written", ["$12.4B", "$12.3M", "$0.01T", "-$12.3B", "12.3%"])
def test_another_digit_scale_or_sign_is_wrong(written):
    assert graded(f"It was {written}.", 12.345e9) == "wrong"


@pytest.mark.parametrize(
    ("text", "expected", "outcome"),
    [
        ("Sales fell 2.8%.", -0.028, "right"),
        ("Sales fell 2.8%.", 0.028, "wrong"),
        ("Sales rose 2.8%.", -0.028, "wrong"),
        ("Sales changed by \N{MINUS SIGN}2.8%.", -0.028, "right"),
    ],
)
def test_words_give_the_sign(text, expected, outcome):
    assert graded(text, expected) == outcome


def test_a_number_in_a_long_table_is_not_an_answer():
    assert graded(table(*(f"${n}.5B" for n in range(1, 9))), 1.5e9) == "wrong, verified"
    assert graded(table("$1.5B", "$2.5B"), 1.5e9, 2.5e9) == "right"


def test_a_number_after_the_opening_is_not_an_answer():
    assert graded(f"<p>It was {verified('$9.9B')}.</p><p>Or $1.5B.</p>", 1.5e9) == "wrong, verified"
    assert graded("It was $5.1B, $6.1B, $7.1B, $8.1B or $1.5B.", 1.5e9) == "wrong"


def test_a_comparison_needs_every_figure():
    assert graded("The first had $1.5B.", 1.5e9, 2.5e9) == "wrong"
    assert graded("<p>The first had $1.5B.</p><p>The second had $2.5B.</p>", 1.5e9, 2.5e9) == "right"


def test_a_caveat_does_not_excuse_a_wrong_verified_number():
    assert graded(f"<p>I did not understand a word.</p><p>It was {verified('51%')}.</p>", 0.48) == "wrong, verified"


def test_repeating_the_question_does_not_use_up_the_opening():
    body = "<p>Spot is 100 and the rate 5%.</p><p>It is worth $10.45.</p>"
    assert graded(body, 10.4506, question="Spot 100, rate 5%: the price?") == "right"


def test_saying_so_is_right_only_where_there_is_no_answer():
    assert graded("I could not find that figure.") == "right"
    assert graded("I could not find that figure.", 1.5e9) == "declined"
    assert graded(f"<p>It was {verified('$9.9B')}.</p><p>I cannot give advice.</p>") == "wrong, verified"
    assert graded("<p></p>") == "wrong"


def test_a_sample_is_repeatable_and_has_every_kind(shared):
    questions = all_questions()
    assert len(questions) >= 100
    assert sample(questions, len(KINDS), 0) == sample(questions, len(KINDS), 0) != sample(questions, len(KINDS), 1)
    assert {question.kind for question in sample(questions, len(KINDS), 0)} == set(KINDS)
