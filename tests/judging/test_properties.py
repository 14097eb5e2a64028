"""What holds for any text that a model may write."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from judging import dates, numbers
from judging.final_choices import final_choice, final_choices
from judging.final_numbers import final_number
from judging.marking import Attempt, Key, Kind, Verdict, marks_of
from judging.opinions import Scorecard
from judging.phrases import bare, has_phrase, places_of

PIECES = [
    *[
        "Answer: ",
        "The answer is ",
        "\\boxed{",
        "\\frac{",
        "}",
        "{",
        "**",
        "$",
        "(",
        ")",
        "\n",
        " ",
        ", ",
        ". ",
    ],
    *["Wait, no. ", "</think>", "<answer>", "</answer>", "so ", "but ", "not ", " or ", " and ", "from the "],
    *["A", "B", "c", "Lima", "plants", "yes", "no", "1", "0", "30", "-", "/", ".", ",", "%", "e", "^", "="],
    *[" hours ", " minutes", " and a half", "two ", "hundred ", "½", "²", "٣", "ſ", "İ", "K", "July ", "?"],
]
WRITING = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
WORKING = st.text("abc xyz,.\n0123456789+=", max_size=60)
WORDS = st.from_regex(r"[b-df-hj-m]{4,8}", fullmatch=True)
BY_VALUE = [Kind.CONTAINS, Kind.EXACT, Kind.CHOICE, Kind.CHOICES, Kind.FORMULA]


@given(WRITING, WRITING.filter(str.strip), st.sampled_from(BY_VALUE), WRITING, st.lists(WRITING, max_size=3))
def test_any_answer_gets_a_mark(answer, value, kind, question, others):
    [mark] = marks_of([Attempt(answer, [Key(kind, [value], rivals=others)], question, others)])

    assert mark.verdict in (Verdict.RIGHT, Verdict.WRONG, Verdict.UNCLEAR)


@given(WORKING, st.integers(-(10**9), 10**9), st.sampled_from(["Answer: {}", "\\boxed{{{}}}", "#### {}"]))
def test_a_stated_number_is_final_whatever_the_working(working, number, form):
    assert final_number(f"{working}\n{form.format(number)}").value == number


@given(WORKING, st.sets(st.sampled_from("ABCDE"), min_size=1), st.sampled_from([", ", " and ", ","]))
def test_stated_letters_are_final_whatever_the_working(working, letters, between):
    answer = f"{working}\nAnswer: {between.join(sorted(letters, reverse=True))}"

    assert final_choices(answer) == ",".join(sorted(letters))
    assert final_choice(answer) == (min(letters) if len(letters) == 1 else None)


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["{}", "{:,}", "${:,}", "**{}**."]))
def test_a_number_is_read_back_as_it_was_written(number, form):
    assert numbers.as_number(form.format(number)).value == Fraction(number)


@given(WRITING)
def test_each_number_is_found_where_it_is_written(text):
    text = numbers.plain(text)

    for number in [*numbers.numbers_in(text), *numbers.spelt_in(text)]:
        assert text.startswith(number.written, number.start)
        assert number.equals(number)


@given(st.integers(1, 99), st.integers(1, 59))
def test_hours_and_minutes_are_one_number(hours, minutes):
    [number] = numbers.numbers_in(f"{hours} hours {minutes} minutes")

    assert (number.value, number.in_smaller_units) == (hours + Fraction(minutes, 60), (60 * hours + minutes,))


@given(
    WRITING, st.dates().filter(lambda day: day.year > 999), st.sampled_from(["%F", "%B %d, %Y", "%d %b %Y"])
)
def test_a_date_is_found_after_any_text(text, day, form):
    found = dates.dates_in(f"{text} on {day.strftime(form)}.")

    assert (len(text) + 4, (day.year, day.month, day.day)) in found


@given(WRITING, WRITING.filter(bare))
def test_a_phrase_is_found_only_where_it_stands(text, phrase):
    assert all(bare(text)[start:end] == bare(phrase) for start, end in places_of(phrase, text))


@given(WORKING, WORDS)
def test_a_word_is_found_in_any_case_unless_it_is_denied_or_part_of_another(text, word):
    assert has_phrase(word, f"{text}. It is **{word.upper()}**.")
    assert not has_phrase(word, f"It is not {word}, but un{word}.")


@given(st.lists(st.integers(0, 10), min_size=2, max_size=12), st.sampled_from("ABZ") | WRITING | st.none())
def test_a_scorecard_names_one_of_its_entrants_or_nobody(scores, winner):
    card = Scorecard("Answer", len(scores))
    marks = {key: {"reason": "So.", "score": score} for key, score in zip(card.keys, scores, strict=True)}

    opinion = card.read(marks | {"winner": winner})

    assert opinion or winner not in card.letters
    if opinion:
        assert (list(opinion.scores), opinion.reversed().reversed()) == (scores, opinion)
        assert opinion.winner is None or str(winner).strip().upper().endswith(card.letters[opinion.winner])
