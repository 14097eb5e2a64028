import random

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from judging.quotes import MAX_LEFT_OUT, Source


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        # Signs and comparators
        ("It was -5% in March", "5% in March"),
        ("It was −5% in March", "5% in March"),
        ("It was –5% in March", "was 5% in March"),
        ("It was (-5%) in March", "5%) in March"),
        ("It was +5% in March", "5% in March"),
        ("It was 5% in March", "-5% in March"),
        ("It fell—5% in March", "fell -5% in March"),
        ("It made -$5 a day", "$5 a day"),
        ("p99 is >40 ms", "p99 is 40 ms"),
        ("p99 is > 40 ms", "40 ms"),
        ("p99 is ≤40 ms", "40 ms"),
        ("p99 is ≧40 ms", "40 ms"),
        ("p99 is ≲40 ms", "40 ms"),
        ("p99 is ∼40 ms", "40 ms"),
        ("p99 is >=40 ms", "=40 ms"),
        ("p99 is <40 ms", "p99 is >40 ms"),
        ("p99 is ~40 ms", "40 ms"),
        ("so x ≠ y", "so x ="),
        # Decimals and thousands
        ("1,500 jobs a day", "500 jobs a day"),
        ("1 500 jobs a day", "500 jobs a day"),
        ("1\u202f500 jobs a day", "500 jobs a day"),
        ("1'500 jobs a day", "500 jobs a day"),
        ("We ran 1,500 jobs", "We ran 1"),
        ("We ran 1,500 jobs", "We ran 1, 500 jobs"),
        ("3.5 seconds", "5 seconds"),
        ("in .5 seconds", "5 seconds"),
        ("in 5 seconds", ".5 seconds"),
        ("It took 3.5 seconds", "It took 3."),
        ("It took 3. 5 seconds later", "3.5 seconds"),
        ("It took 3.5 seconds", "3. 5 seconds"),
        ("at 10:30 sharp", "30 sharp"),
        # Percent, currency and scale
        ("It rose by 5%", "It rose by 5"),
        ("It rose by 5 %", "It rose by 5"),
        ("It costs $5 a day", "costs 5 a day"),
        ("It costs €5 a day", "5 a day"),
        ("It costs 5 € a day", "It costs 5"),
        ("It costs HK$5 a day", "$5 a day"),
        ("It costs $5 million", "It costs $5"),
        ("It costs $5k", "It costs $5"),
        ("We have 50+ users", "We have 50"),
        # Ranges, fractions, powers and products
        ("3-5 days", "5 days"),
        ("3 – 5 days", "5 days"),
        ("It takes 3–5 days", "It takes 3"),
        ("It takes 3-5 days", "-5 days"),
        ("It takes 3-5 days", "takes 35 days"),
        ("5%-10% of them", "10% of them"),
        ("$5-$10 a day", "$10 a day"),
        ("3/4 of them", "4 of them"),
        ("1½ hours", "11/2 hours"),
        ("It took 1½ hours", "It took 1"),
        ("10² jobs", "102 jobs"),
        ("We ran 10² jobs", "We ran 10"),
        ("We ran 10⁻³ of it", "We ran 10"),
        ("We ran 10^2 jobs", "2 jobs"),
        ("a room of 40 m²", "a room of 40 m"),
        ("a rate of 1e-5 a day", "5 a day"),
        ("2*3*4 is it", "234 is it"),
        ("2*3*4 is it", "3*4 is it"),
        # Table cells
        ("4\n0 failures", "40 failures"),
        ("4\t0 failures", "40 failures"),
        ("| 4 | 0 failures |", "40 failures"),
        ("-\n5 failures", "-5 failures"),
        ("40 failures", "4 0 failures"),
        # Words
        ("It is impossible to park", "possible to park"),
        ("It is im-\npossible to park", "possible to park"),
        ("It is im\u00adpossible to park", "possible to park"),
        ("It is non-toxic paint", "toxic paint"),
        ("It is sugar-free", "It is sugar"),
        ("We can’t", "We can"),
        ("We cannot", "We can"),
        ("Ce n'est pas vrai", "est pas vrai"),
        ("C'est aujourd'hui jeudi", "hui jeudi"),
        ("He is not able", "He is notable"),
        ("It is nowhere", "It is now here"),
        ("un cafe\u0301", "un cafe"),
        ("Это невозможно сделать", "возможно сделать"),
        ("यह असंभव है", "संभव है"),
        ("그것은 불가능하다", "가능하다"),
        # Scripts without spaces
        ("车不应该进入", "应该进入"),
        ("增长了-5%左右", "5%左右"),
        ("共三十五个任务", "五个任务"),
        ("共有5万个任务", "共有5"),
        ("共１５００个任务", "500个任务"),
        ("これは安全ではない", "これは安全"),
        ("私は行きません", "私は行きま"),
        # Words left out
        ("Tea first, then coffee", "coffee … Tea"),
        ("It was then -5% in March", "It was … 5% in March"),
        (f"Tea is {'very ' * MAX_LEFT_OUT}good", "Tea is … good"),
        ("Wait... what?", "..."),
        ("Anything", ""),
    ],
    ids=lambda text: text[:30],
)
def test_what_was_not_said_is_not_found(text, quoted):
    assert Source(text).find(quoted) is None


@pytest.mark.parametrize(
    ("text", "quoted", "found"),
    [
        ("So  it\u00a0is\r\nsaid.", "SO IT IS SAID", "So  it\u00a0is\r\nsaid"),
        ("He said “don’t” twice.", "\"said 'don't' twice.\"", "said “don’t” twice."),
        ("a well-known fact—or not", "well known fact - or not", "well-known fact—or not"),
        ("an inter-\r\n  national deal", "international deal", "inter-\r\n  national deal"),
        ("a well-\nknown fact", "well-known fact", "well-\nknown fact"),
        ("an international deal", "inter-\nnational deal", "international deal"),
        ("The ﬁrst Straße, cafe\u0301", "first STRASSE, café", "ﬁrst Straße, cafe\u0301"),
        ("It was −5% in March", "-5 % in March", "−5% in March"),
        ("It was -5% in March, and 5% in March", "5% in March", "5% in March"),
        ("One thing—5% in March—stood out", "5% in March", "5% in March"),
        ("- 5 jobs failed", "5 jobs failed", "5 jobs failed"),
        ("p99 is ≥ 40 ms", "p99 is >=40ms", "p99 is ≥ 40 ms"),
        ("It takes 3–5 days", "3-5 days", "3–5 days"),
        ("In 2020 500 jobs went", "500 jobs went", "500 jobs went"),
        ("4\n0 failures", "0 failures", "0 failures"),
        ("We ran 40. Then none.", "We ran 40.", "We ran 40."),
        ("We ran 40, then none.", "We ran 40.", "We ran 40"),
        ("So 2*3*4 is 10² less 76", "2*3*4 is 10²", "2*3*4 is 10²"),
        ("the city's parks", "the city", "the city"),
        ("Go to St. Louis now", "to St. Louis", "to St. Louis"),
        ("Wait… what now?", "Wait... what", "Wait… what"),
        ("车不应该进入市中心。", "不应该 进入", "不应该进入"),
        ("每天处理１５００个任务，很快", "1500个任务,很快", "１５００个任务，很快"),
    ],
)
def test_typography_is_forgiven_and_the_sources_own_words_come_back(text, quoted, found):
    quote = Source(text).find(quoted)

    assert (quote.start, quote.text, quote.left_out) == (text.rindex(found), found, ())


@pytest.mark.parametrize("dots", [" … ", "...", " [...] ", " (…) ", " . . . ", "……"])
def test_words_that_were_left_out_are_shown(dots):
    source = Source("The drug is new. The drug is not at all safe for children.")

    quote = source.find(f"…the drug is{dots}safe for children…")

    assert quote.parts == [("The drug is", False), (" not at all ", True), ("safe for children", False)]


WORDS = ["jobs", "Straße", "ﬁne", "can't", "non-toxic", "impossible", "café", "день"]
NUMBERS = ["-5%", ">40", "1,500", "3.5", "$12", "3–5", "10²", "2*3", "≤0.25", "-$1,000.50"]


@pytest.mark.parametrize("number", range(10))
def test_any_run_of_whole_words_is_found_and_none_that_cuts_a_word_or_a_number(number):
    chance = random.Random(number)
    words = [each for _ in range(400) for each in (chance.choice(WORDS), chance.choice(NUMBERS))]
    source = Source("".join(word + chance.choice([" ", "  ", "\n", "\u00a0"]) for word in words))

    for _ in range(20):
        at = chance.randrange(len(words) - 6)
        first, *middle, last = run = words[at : at + chance.randint(3, 6)]
        quote = source.find(" ".join(run).upper())
        assert source.text[quote.start : quote.end].split() == quote.text.split() == run
        assert not source.find(" ".join([first[chance.randrange(1, len(first)) :], *middle, last]))
        assert not source.find(" ".join([first, *middle, last[: chance.randrange(2, len(last))]]))


@seed(1)
@given(st.text(), st.text(), st.text())
def test_whatever_is_found_is_the_sources_own_text(before, quoted, after):
    text = f"{before} {quoted} {after}"

    if quote := Source(text).find(quoted):
        assert text[quote.start : quote.end] == quote.text == "".join(words for words, _ in quote.parts)


def test_a_dotted_capital_is_forgiven_like_any_other():
    assert Source("İstanbul is big.").find("istanbul is big").text == "İstanbul is big"


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Voici l'homme qui rit", "homme qui rit"),
        ("Voici l’homme qui rit", "l'homme qui rit"),
        ("On dit qu’il pleut", "il pleut"),
        ("D'Économie en crise", "économie en crise"),
        ("il prezzo dell'acqua sale", "acqua sale"),
    ],
)
def test_a_quote_may_begin_after_an_elision(text, quoted):
    assert Source(text).find(quoted)
