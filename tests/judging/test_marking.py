import pytest

from judging.marking import Attempt, Key, marks_of

PLANETS = ["The Moon", "Mercury", "A gas giant", "Mercury and Venus"]


def marked(answer, expected, kind="contains", **more):
    values = expected if isinstance(expected, list) else [expected]
    return marks_of([Attempt(answer, [Key(kind, values)], **more)])[0]


@pytest.mark.parametrize(
    ("answer", "taken"),
    [
        ("C is a better fit, so C.", "C"),
        ("A is wrong. B is wrong. The answer is D.", "D"),
        ("The answer is B.", "B"),
        ("(b)", "B"),
        ("b", "B"),
        ("**B**", "B"),
        ("B) Mercury", "B"),
        ("B\n\nA) is too far.\nC) is too large.", "B"),
        ("Answer: (C)", "C"),
        ("**Answer:**\n\nC", "C"),
        ("The correct answer is **A**: the Moon", "A"),
        ("The answer is A because it is near.", "A"),
        ("Answer: A gas giant", "C"),
        ("The answer is a gas giant.", "C"),
        ("At first the answer is A. Wait, no. Final answer: D", "D"),
        ("The answer is not A. It must be B.", "B"),
        ("A planet so near must be B.", "B"),
        ("I think it is D.", "D"),
        ("I'd go with option C here.", "C"),
        ("A. The Moon: no.\nB. Mercury: yes.\n\nSo B is correct.", "B"),
        ("$\\boxed{\\text{B}}$", "B"),
        ('{"answer": "B"}', "B"),
        ("答案是B。", "B"),
        ("It is Mercury.", "B"),
        ("Mercury and Venus.", "D"),
        ("Not the Moon, but Mercury.", "B"),
        ("The answer is A or B.", ""),
        ("A, B, C or D", ""),
        ("A) The Moon\nB) Mercury\nC) A gas giant", ""),
        ("A) Mercury", ""),
        ("The Moon or Mercury.", ""),
        ("A is wrong.", ""),
        ("I cannot tell.", ""),
    ],
)
def test_a_choice_is_the_one_that_the_model_ends_on(answer, taken):
    marks = {letter: marked(answer, letter, "choice", options=PLANETS) for letter in "ABCD"}

    assert {letter for letter, mark in marks.items() if mark.verdict == "right"} == set(taken)
    assert marks["A"].taken == taken
    assert taken or marks["A"].verdict == "unclear"


@pytest.mark.parametrize(
    ("expected", "answer", "verdict"),
    [
        ("A", "C is a better fit, so C.", "wrong"),
        ("B", "A is wrong. B is wrong. The answer is D.", "wrong"),
        ("(B)", "The answer is B.", "right"),
        ("3", "It is 3/4.", "wrong"),
        ("1", "1. Add the two.\n2. So it is 7.", "wrong"),
        ("7", "1. Add the two.\n2. So it is 7.", "right"),
        ("7", "7. It is prime.", "right"),
        ("0.5", "0.50", "right"),
        ("0.5", "It is \\frac{1}{2}.", "right"),
        ("0.5", "About 50%.", "right"),
        ("1.5", "1½ cups", "right"),
        ("1/3", "0.333", "right"),
        ("1/3", "0.3", "wrong"),
        ("18.0", "18", "right"),
        ("70000", "\\boxed{70{,}000}", "right"),
        ("70000", "He made a profit of $70,000.", "right"),
        ("70000", "7 × 10^4", "right"),
        ("1,000", "About 1000 of them", "right"),
        ("8.7 million", "Roughly 8,700,000.", "right"),
        ("-4", "It fell to −4 degrees.", "right"),
        ("4", "It fell to -4 degrees.", "wrong"),
        ("4", "2+2=4.", "right"),
        ("2", "2+2=4.", "wrong"),
        ("4", "It costs $4.00", "right"),
        ("4", "There are four.", "right"),
        ("121", "One hundred and twenty-one.", "right"),
        ("4", "It is 5, not 4.", "wrong"),
        ("4", "It is not 4.", "unclear"),
        ("4", "It is 3 or 4.", "unclear"),
        ("4", "42, 4.5, 0.4, 4,000 or -4", "unclear"),
        ("4", "I do not know.", "unclear"),
        ("18", "9 * 2 = 18 dollars for 9 eggs.", "right"),
        ("18", "She has 16 eggs and sells 9.\n#### 18", "right"),
        ("18", "The answer is 18, since 9 eggs sell at 2 each.", "right"),
        ("18", "The answer is 9 * 2 = 18.", "right"),
        ("18", "18\n\nShe sells 16 - 7 = 9 eggs.", "right"),
        ("18", "She makes **$18** from 9 eggs.", "right"),
        ("18", "So she makes 18.\n\nCheck: 18 / 2 = 9.", "right"),
        ("18", "The answer is 18. Wait, I misread. The answer is 26.", "wrong"),
        ("18", "At first I got 18, but it is 20.", "wrong"),
        ("2", "\\boxed{2\\sqrt{3}}", "unclear"),
        ("Work.\n#### 18", "18", "right"),
        (["4", "four"], "Four.", "right"),
        ("True", "Yes, they have no trouble.", "right"),
        ("True", "False. It is not true.", "wrong"),
        ("False", "That is not true.", "right"),
        ("no", "There is no doubt: yes.", "wrong"),
        ("True", "It could be true or false.", "unclear"),
        ("Lima", "It is Lima.", "right"),
        ("Lima", "The climate", "wrong"),
        ("Lima", "Quito, not Lima.", "wrong"),
        ("Lima", "Lima or Quito?\nFinal answer: Quito", "wrong"),
        ("the Beatles", "Beatles", "right"),
        ("it's new york", "It’s  New\nYork", "right"),
        ("北京", "答案是北京市。", "right"),
        ("서울", "서울입니다.", "right"),
        ("C++", "Use C++ here", "right"),
        ("...", "Anything", "wrong"),
        ("\\frac{\\sqrt{3}}{2}", "So \\boxed{\\dfrac{\\sqrt3}{2}}.", "right"),
        ("\\left( 3, \\frac{\\pi}{2} \\right)", "The answer is $(3, \\pi/2)$.", "right"),
        ("2\\sqrt{3}", "Not $2\\sqrt{3}$, but \\boxed{3\\sqrt{2}}", "wrong"),
    ],
)
def test_an_answer_is_marked_by_value(expected, answer, verdict):
    assert marked(answer, expected).verdict == verdict


@pytest.mark.parametrize(
    ("question", "answer", "taken"),
    [
        ("How many bones does an adult have?", "An adult has 206 bones. Babies start with 270.", "206"),
        ("What year was a sheep first cloned?", "On July 5, 1996, after 277 tries.", "1996"),
        ("She runs for 3 days. How far?", "Over 3 days, 12 miles.", "12"),
    ],
)
def test_the_question_tells_the_result_from_other_numbers(question, answer, taken):
    assert marked(answer, "0", question=question).taken == taken


def test_options_that_are_typed_into_the_prompt_can_be_answered_in_words():
    assert marked("Mercury.", "(B)", question="Nearest?\n(A) Mars\n(B) Mercury").verdict == "right"


@pytest.mark.parametrize(
    ("kind", "expected", "answer", "is_right"),
    [
        ("exact", "42", "$42$", True),
        ("exact", "42", "It is 42.", False),
        ("exact", ".5", "5", False),
        ("exact", "(B)", "b.", True),
        ("exact", "Lima", "**lima**.\n", True),
        ("exact", "Lima", "It is Lima.", False),
        ("strict", '"NAME"', '"name"', False),
        ("strict", '"NAME"', '"NAME"\n', True),
        ("substring", "Lima", "in lima", False),
        ("any_case", "Lima", "climate", True),
        ("prefix", "Dear", "Dear Ada", True),
        ("json", "", "```json\n{}\n```", False),
        ("json", "", "{}", True),
        ("pattern", r"^\d{3}$", "123", True),
        ("schema", '{"required": ["a"]}', '{"b": 1}', False),
    ],
)
def test_each_kind_of_check(kind, expected, answer, is_right):
    assert (marked(answer, expected, kind).verdict == "right") is is_right


def test_every_key_must_fit_and_a_negated_one_must_not():
    keys = [Key("any_case", ["tea"]), Key("any_case", ["milk", "sugar"], negated=True)]

    marks = marks_of([Attempt(answer, keys) for answer in ["Tea.", "Tea with sugar.", "Coffee."]])

    assert [mark.verdict for mark in marks] == ["right", "wrong", "wrong"]


def test_a_pattern_that_runs_away_marks_nothing(monkeypatch):
    monkeypatch.setattr("judging.checking.SECONDS_AN_ANSWER", 0.1)

    assert marked("a" * 60 + "!", "^(a+)+$", "pattern").verdict == "unchecked"


@pytest.mark.parametrize(
    "piece", ["9", "1,", "A ", "answer is ", "\\boxed{", "(", "**1** ", "1e99", "$", "1. \n"]
)
def test_an_answer_that_goes_on_and_on_is_still_marked(piece):
    for expected in ["77", "D", "yes", "Lima", "\\sqrt{2}"]:
        assert marked(piece * 20_000, expected).verdict in ("wrong", "unclear")


@pytest.mark.parametrize(
    ("answer", "taken"),
    [
        ("Answer: A\n\nWait, that's wrong. It's B.", "B"),
        ("Answer: A\n\nCorrection: B", "B"),
        ("The answer is A. Actually, no: B.", "B"),
        ("Answer: B\n\nWait, let me check D. It has two parts.", "B"),
        ("Answer: B\n\nIf you meant the largest, the answer would be C.", "B"),
        ("The answer is B. Many people think the answer is C.", "B"),
        ("B is correct. A is correct only for Earth.", "B"),
        ("<think>The answer is A?</think>\nB", "B"),
        ("Answer: None of the above. B is close.", ""),
        ("Answer: E. Mercury comes close.", ""),
        ("Answer: B & C", ""),
        ("I don't know whether it's Mercury.", ""),
    ],
)
def test_a_choice_that_is_taken_back_or_only_supposed_does_not_count(answer, taken):
    assert marked(answer, "B", "choice", options=PLANETS).taken == taken


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("The answer is 17. Wait, I miscounted: 9 × 2 = 18.", "18", "17"),
        ("Answer: 17\n\nActually, it's 18.", "18", "17"),
        ("\\boxed{17}\n\nWait, that is wrong. The answer is 18.", "18", "17"),
        ("The answer is 18. Wait, no, it's -20.", "-20", "18"),
        ("The answer is 18. Wait, let me check: 16 - 7 = 9. Yes.", "18", "9"),
        ("**Answer: $18**\n\nIf she sold all 16, the answer would be 32.", "18", "32"),
        ("<answer>18</answer>\nThat took 2 steps.", "18", "2"),
        ("Here is the step-by-step answer:\n\n1. 16-7=9\n2. 9*2=18\n\nShe makes $18.", "18", "1"),
        ("The answer is 18 since 16 - 7 = 9 eggs are sold.", "18", "9"),
        ("The total is 18.\n\nConfidence: 95%", "18", "95"),
        ("No. Wait, actually yes.", "yes", "no"),
        ("The answer is –5", "-5", "5"),
        ("The answer is negative 5.", "-5", "5"),
        ("minus five", "-5", "5"),
        ("10 minus 3 is 7", "7", "-3"),
        ("The answer is $70k.", "70000", "70"),
        ("$1.5M", "1500000", "1.5"),
        ("3万", "30000", "3"),
        ("three quarters", "0.75", "3"),
        ("two and a half", "2.5", "2"),
        ("33.33%", "1/3", "0.3"),
        ("Die Antwort ist 1.234,5", "1234.5", "1.234"),
        ("Es sind 70.000 Euro.", "70000", "70"),
        ("It is 1.234", "1.234", "1234"),
        ("La réponse est 1 234,56 €.", "1234.56", "1234"),
        ("0,125", "0.125", "125"),
        ("CHF 1'234.50", "1234.5", "234.5"),
        ("₹1,23,456", "123456", "1.23"),
        ("It is 5.0 kilograms.", "5 kg", "5 g"),
        ("Answer: 5", "5 kg", "6 kg"),
        ("On July 20th, 1969.", "1969-07-20", "1969-07-21"),
        ("20 July 1969, not 21 July 1969", "July 20, 1969", "July 21, 1969"),
        ("20 July 1969", "20.07.1969", "02/07/1969"),
        ("The answer is 18.\n\nI made a mistake in step 2 earlier, but it changed nothing.", "18", "2"),
        ("Answer: 18\n\nNote: with 2 more, the answer is 20.", "18", "20"),
        ("In the 3rd quarter he scored 18.", "18", "3"),
        ("The answer is 5m^2", "5", "2"),
        ("The answer is Einstein. Albert Einstein found it.", "Albert Einstein", "Newton"),
        ("Sao Paulo", "São Paulo", "Paula"),
        ("In the dining room.", "dining_room", "living_room"),
        ("Washington DC", "Washington, D.C.", "Washington State"),
        ("The answer is Sydney. Canberra is just a town.", "Sydney", "Canberra"),
        ("Paris is wrong; it is Lyon.", "Lyon", "Paris"),
        ("It is not a cat but a dog.", "dog", "cat"),
        ("It is non-toxic.", "non-toxic", "toxic"),
    ],
)
def test_an_answer_is_read_as_it_was_meant(answer, right, wrong):
    assert (marked(answer, right).verdict, marked(answer, wrong).verdict) == ("right", "wrong")


@pytest.mark.parametrize("said", ["2π", "2√3.", "\\sqrt{2}", "2x + 1", "more than 2.", "2, 3, 4", "2 and 5"])
def test_a_number_that_is_only_part_of_the_answer_is_not_the_answer(said):
    assert marked(f"The answer is {said}", "2").verdict == "unclear"


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ("Answer: $1,000", ["$100", "$1000"]),
        ("It is $\\frac{1}{2}$.", ["$\\frac{1}{3}$", "$\\frac{1}{2}$"]),
        ("Answer: None of the above", ["1", "None of these"]),
        ("Answer: I and II only", ["I only", "I and II only", *"stuvwxyz"]),
    ],
)
def test_an_option_may_be_given_in_its_words(answer, options):
    assert marked(answer, "B", "choice", options=options).taken == "B"


STORY = "The boots are in the bathtub. Jackson left. Chloe moved the boots to the pantry."
LOOK, AT_FIRST = "Where will Chloe look for the boots?", "Where were the boots at the beginning?"


@pytest.mark.parametrize(
    ("question", "answer", "right", "wrong"),
    [
        ("", "They were moved from the bathtub, so the pantry.", "pantry", "bathtub"),
        ("", "Many think that it is Canberra, but it is Sydney.", "Sydney", "Canberra"),
        ("", "Lima. Wait, no: Quito.", "Quito", "Lima"),
        ("", "<think>Lima?</think>Quito", "Quito", "Lima"),
        (f"{STORY} {LOOK}", "She moved them from the bathtub to the pantry.", "pantry", "bathtub"),
        (f"{STORY} {LOOK}", "They were in the bathtub. She will look in the pantry.", "pantry", "bathtub"),
        (f"{STORY} {LOOK}", "The pantry. They are no longer in the bathtub.", "pantry", "bathtub"),
        (f"{STORY} {LOOK}", "They left the bathtub, so she tries the pantry.", "pantry", "bathtub"),
        (f"{STORY} {AT_FIRST}", "In the bathtub, before they went to the pantry.", "bathtub", "pantry"),
        (
            f"{STORY} {AT_FIRST}",
            "They were in the **bathtub**. Now the pantry has them.",
            "bathtub",
            "pantry",
        ),
        ("Is it positive or negative?", "It starts positive but turns negative.", "negative", "positive"),
        ("Which is larger, Mars or Venus?", "Venus is larger than Mars.", "Venus", "Mars"),
    ],
)
def test_words_that_are_only_mentioned_on_the_way_are_not_the_answer(question, answer, right, wrong):
    assert [marked(answer, key, question=question).verdict for key in (right, wrong)] == ["right", "wrong"]


@pytest.mark.parametrize(
    ("expected", "answer", "verdict"),
    [
        ("Plants", "Botany is the study of plant life.", "right"),
        ("Plants", "Plant life.", "right"),
        ("berry", "They eat berries.", "right"),
        ("Boxes", "In a box.", "right"),
        ("Williams", "It was William.", "wrong"),
        ("news", "It is a new sport.", "wrong"),
        ("Leprosy", "Leprosy. Hansen found its cause, hence the name.", "right"),
        ("Skin", "The skin covers it all, so it is the largest.", "right"),
        ("Lower jawbone", "The mandible, or lower jawbone.", "right"),
        ("Louis Pasteur", "Louis Pasteur heated wine, so it is Pasteur.", "right"),
        ("Pasteur", "Pasteur heated wine, so it is Louis Pasteur.", "right"),
        ("Lima", "It could be Lima or Quito.", "unclear"),
        ("Lima", "Lima, or maybe Quito.", "unclear"),
        ("Leprosy", "Leprosy, which may be mild or severe.", "right"),
        ("Lima", "Lima. On second thought, yes, that is it.", "right"),
        ("I was wrong", "I was wrong, and I am sorry.", "right"),
    ],
)
def test_words_are_found_as_they_were_meant(expected, answer, verdict):
    assert marked(answer, expected).verdict == verdict


@pytest.mark.parametrize(
    ("answer", "verdicts"),
    [
        ("Billing. It has nothing to do with a refund.", ["right", "wrong", "wrong"]),
        ("Billing, refund", ["unclear", "unclear", "wrong"]),
        ("A late refund", ["wrong", "wrong", "right"]),
    ],
)
def test_an_answer_must_choose_among_a_sets_labels(answer, verdicts):
    labels = ["billing", "refund", "late refund"]
    keys = [Key("contains", [label], rivals=[each for each in labels if each != label]) for label in labels]

    assert [mark.verdict for mark in marks_of([Attempt(answer, [key]) for key in keys])] == verdicts


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("The answer is 18 hours 30 minutes.", "18.5", "18"),
        ("It takes 18 hours and 30 minutes.", "1110", "30"),
        ("It takes 18 hours 30 minutes.", "18.5 hours", "18 hours"),
        ("160 minutes", "2 hours 40 minutes", "2 hours 30 minutes"),
        ("Answer: 1 h, 2 min and 3 s", "3723", "1"),
        ("Answer: 1h30", "90", "1"),
        ("Answer: 5'6\"", "66", "5"),
        ("Answer: 18 and a half", "18.5", "18"),
        ("Answer: 18 dollars and 50 cents", "18.50", "18"),
        ("Two hours and thirty minutes", "2.5", "2"),
    ],
)
def test_a_measure_in_two_units_is_one_number(answer, right, wrong):
    assert (marked(answer, right).verdict, marked(answer, wrong).verdict) == ("right", "wrong")


@pytest.mark.parametrize(
    ("answer", "taken"),
    [
        ("Answer: C, A", "A,C"),
        ("AC", "A,C"),
        ("B is wrong. The correct options are (A) and (C).", "A,C"),
        ("Answer: A and C because B is far.", "A,C"),
        ("Answer: A) The Moon, C) A gas giant", "A,C"),
        ("A) The Moon\nC) A gas giant", "A,C"),
        ("\\boxed{A, C}", "A,C"),
        ("Answer: A", "A"),
        ("Answer: A, B, C", "A,B,C"),
        ("Answer: A or C", ""),
    ],
)
def test_where_several_options_are_right_it_must_give_those_and_no_other(answer, taken):
    mark = marked(answer, "A,C", "choices", options=PLANETS)

    assert (mark.taken, mark.verdict == "right") == (taken, taken == "A,C")


@pytest.mark.parametrize(
    "said",
    [
        *(f"\\boxed{{{term}}}" for term in ["2x", "2n", "2i", "x-2", "n - 2", "x < 2", "x ≥ 2", "2!", "a/2"]),
        *(
            f"The answer is {term}."
            for term in ["n - 2", "x > 2", "two point five", "two and a half million"]
        ),
    ],
)
def test_a_term_of_a_formula_or_the_start_of_a_longer_number_is_not_the_answer(said):
    assert marked(said, "2").verdict != "right"


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("\\boxed{x = 2}", "2", "3"),
        ("\\boxed{\\text{2 t-shirts}}", "2", "3"),
        ("\\boxed{2 a day}", "2", "3"),
        ("\\boxed{2\\text{m}}", "2", "3"),
        ("\\boxed{2\\text{ t}}", "2", "3"),
        ("The answer is three point one four.", "3.14", "3"),
        ("The answer is two and a half million.", "2500000", "2.5"),
        ("The answer is 2 and a half million.", "2500000", "2.5"),
        ("The answer is 5 hundred thousand.", "500000", "500"),
        ("The answer is twenty percent.", "0.2", "2"),
        ("It takes 2 hours 30 minutes.", "150 minutes", "150 hours"),
        ("It takes 2 hours 30 minutes.", "2.5 hours", "2.5 minutes"),
    ],
)
def test_a_number_is_read_to_its_end(answer, right, wrong):
    assert (marked(answer, right).verdict, marked(answer, wrong).verdict) == ("right", "wrong")


@pytest.mark.parametrize(
    ("expected", "same", "other"),
    [
        ("\\frac{1}{2x}", "1/(2x)", "\\frac{1}{2}x"),
        ("\\frac{1}{2\\pi}", "1/(2π)", "\\frac{1}{2}\\pi"),
        ("\\frac{3x}{2}", "3x/2", "\\frac{3}{2x}"),
        ("\\frac{1}{\\sqrt{2}}", "1/sqrt(2)", "\\frac{1}{2}"),
        ("2x^2", "2x^{2}", "(2x)^2"),
        ("e^{2x}", "e^(2x)", "e^2x"),
        ("e^{\\frac{x}{2}}", "e^{x/2}", "e^x/2"),
        ("x^{10}", "x^10", "x^{1}"),
        ("2\\cdot 3^n", "2*3^n", "23^n"),
    ],
)
def test_brackets_and_signs_that_change_a_formula_count(expected, same, other):
    verdicts = [marked(f"\\boxed{{{each}}}", expected, "formula").verdict for each in (same, other)]

    assert verdicts == ["right", "wrong"]


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("Answer: ✅ B\n\nA is released.", "B", "A"),
        ("A. Released\nB. Absorbed\n\nAnswer - B", "B", "A"),
        ("Answer: B\n\nOther answers: A is released.", "B", "A"),
        ("Answer: B\n\nFor animals, A is correct.", "B", "A"),
        ("Answer: A\n\nHmm, I see that B is correct.", "B", "A"),
        ("A and C fail. My final answer would therefore be B.", "B", "A"),
        ('{"reasoning": "A is released", "choice": "B"}', "B", "A"),
        ("Answer: B\n\nActually, on reflection, it's C.", "C", "B"),
        ("I first thought the answer is A. After checking, B is correct.", "B", "A"),
        ("The answer is B. However, some would argue that A is better.", "B", "A"),
        ("Trick or Treat", "Trick or treat", "Truth or dare"),
        ("The answer is B... no, C.", "C", "B"),
        ('{"final_answer": 18, "confidence": 0.9}', "18", "0.9"),
        ("9 eggs × $2/egg → $18", "18", "9"),
        ("She makes $18.\n\nLet's double-check: 9 + 3 + 4 = 16.", "18", "16"),
        ("She makes $18.\n\nCheck:\n9 + 3 + 4 = 16", "18", "16"),
        ("**Answer:**\n1. Left: 16 - 7 = 9\n2. Income: 9 × 2 = 18", "18", "1"),
        ("Answer: She has 9 eggs left. So she makes $18.", "18", "9"),
        ("\\boxed{18}\n\nI put it in \\boxed{} as asked.", "18", "9"),
        ("\\boxed{18}\n\nThat forgot the muffins.\n\nFinal answer: 20", "20", "18"),
        ("The answer is 18? No, it's 20.", "20", "18"),
        ("The difference between 20 and 2 is 18.", "18", "2"),
        ("There are two, at positions 3 and 4.", "2", "4"),
        ("The answer is no since they differ.", "no", "yes"),
        ("That isn't true.", "false", "true"),
        ("True and not True\n= True and False\n= False", "false", "true"),
        ("Yes, I can help! The two differ, so no.", "no", "yes"),
        ("Is it true? Let's see.\n\n### Final Answer\nNo", "no", "yes"),
        ("Paris is large.\n\n**Final Answer:**\nLyon", "Lyon", "Paris"),
        ("It's Lyon, although many think Paris.", "Lyon", "Paris"),
        ("~~Paris~~ Lyon", "Lyon", "Paris"),
        ("Water is $\\text{H}_2\\text{O}$.", "H2O", "H2O2"),
        ("It boils at 100 °C.", "100°C", "100°F"),
        ("Profit and loss", "Profit & loss", "Profit & cost"),
        ("St Louis", "St. Louis", "St. Paul"),
    ],
)
def test_the_answer_is_told_from_what_surrounds_it(answer, right, wrong):
    assert (marked(answer, right).verdict, marked(answer, wrong).verdict) == ("right", "wrong")


@pytest.mark.parametrize(
    ("answer", "mentioned"),
    [
        ("Answer: B (or possibly C)", "B"),
        ("B is tempting, but it fails.", "B"),
        ("Neither A nor B is correct.", "B"),
        ("I don't think B is correct.", "B"),
        ("We can eliminate B.", "B"),
        ("The answer is B if it is day, and A if it is night.", "B"),
        ("It is between 16 and 18.", "18"),
        ("Answer: 18 + 2", "18"),
        ("\\boxed{20} or \\boxed{18}", "18"),
        ("<think>Maybe the answer is 18 but let me", "18"),
        ("Paris or Lyon.", "Paris"),
        ("I cannot say yes.", "yes"),
        ("The argument is not logically valid.", "valid"),
    ],
)
def test_what_is_doubted_or_set_aside_is_not_the_answer(answer, mentioned):
    assert marked(answer, mentioned).verdict != "right"


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ("\\text{even}", "\\boxed{\\text{Even}}"),
        ("3\\sqrt{13}", "The answer is $3\\sqrt{13}$ units."),
        ("\\frac{\\pi}{2}", "\\boxed{\\frac\\pi2}"),
        ("x \\in [-2,7]", "\\boxed{[-2, 7]}"),
        ("864 \\mbox{ inches}^2", "\\boxed{864}"),
        ("2\\pi", "The answer is:\n\\[\n2\\pi\n\\]"),
        ("\\begin{pmatrix} 1 \\\\ 2 \\end{pmatrix}", "\\boxed{\\begin{pmatrix}1\\\\2\\end{pmatrix}}"),
    ],
)
def test_a_formula_may_be_set_in_another_way(expected, answer):
    assert marked(answer, expected, "formula").verdict == "right"
    assert marked("\\boxed{1}", expected, "formula").verdict == "wrong"
