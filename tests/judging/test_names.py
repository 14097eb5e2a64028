import pytest

from judging.names import Names, unmask

pytestmark = pytest.mark.once
LABELS = {
    "Red": "<A>",
    "Gold": "<B>",
    "Rose": "<C>",
    "Dr. Ada": "<D>",
    "Kafka": "<E>",
    "小明": "<F>",
    "You": "<G>",
}


def masked(text, topic="Tea beats coffee."):
    return Names(LABELS, topic, [text]).mask(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Red overlooks the cost.", "<A> overlooks the cost."),
        ("Red's point is weak, and so is Gold’s.", "<A>'s point is weak, and so is <B>’s."),
        ("Unlike Rose, I have figures.", "Unlike <C>, I have figures."),
        ("Red, why is that?", "<A>, why is that?"),
        ("**Red** is naive. RED IS WRONG.", "**<A>** is naive. <A> IS WRONG."),
        ("Red romanticises the past.", "<A> romanticises the past."),
        (
            "Red meat is dear, like all red things. Red has no data.",
            "Red meat is dear, like all red things. <A> has no data.",
        ),
        ("Red and Gold both miss it.", "<A> and <B> both miss it."),
        (
            "Prices rose. Rose ignores that, and Rose's claim fails.",
            "Prices rose. <C> ignores that, and <C>'s claim fails.",
        ),
        ("Dr. Ada's case beats what Kafka offers.", "<D>'s case beats what <E> offers."),
        ("我不同意小明的观点。", "我不同意<F>的观点。"),
        ("Red oublie que le thé coûte cher.", "<A> oublie que le thé coûte cher."),
    ],
)
def test_a_name_becomes_its_label(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Red wine stains, and red tape slows us.",
        "Red meat is dear.",
        "Red skies ahead. Rose gardens need much water.",
        "Ask the Red Cross, or fly to the Gold Coast.",
        "Gold is a poor hedge.",
        "Gold prices rose.",
        "Gold has fallen, as gold often does.",
        "Reduce Redis, Fred.",
        "It was scored by Derrick Rose in May.",
        "You claim too much.",
    ],
)
def test_the_same_word_with_another_meaning_stays(text):
    assert masked(text) == text


def test_a_fighter_named_after_the_subject_is_told_from_it():
    text = "Kafka is hard to run, and we would pay for Kafka. Kafka overlooks this."

    assert masked(text, "Postgres or Kafka?") == text.replace("Kafka overlooks", "<E> overlooks")


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("Speaker A beat speaker B's point.", "Red beat Speaker A's point."),
        ("Speakers A and C agree; speaker_c is thin.", "Red and Gold agree; Gold is thin."),
        (
            "C ignores it, but A's case is better than C.",
            "Gold ignores it, but Red's case is better than Gold.",
        ),
        (
            "A fair plan B. Speaker D? Give the speaker a point.",
            "A fair plan B. Speaker D? Give the speaker a point.",
        ),
    ],
)
def test_names_are_put_back(reason, expected):
    assert unmask(reason, "Speaker", ["Red", "Speaker A", "Gold"]) == expected
