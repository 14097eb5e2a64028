import pytest
from django.db import connection

from arena.views.chats import STARTERS
from bench.relevance import collections_of
from notes import fulltext, search
from notes.search import closest_passages, find_passages, titles_matching
from notes.store import create_note, save_note

NOTES = {
    "Boiler": "The boiler was serviced in March. The engineer replaced the pressure valve.",
    "Allotment": "We planted tomatoes and runner beans along the south fence.",
    "Café Zoë": "Their crème brûlée is the best in town.",
    "宠物": "我家的猫叫小白，每天早上吃鱼。",
    "会议": "项目预算是三百万元，下周一在上海开会。",
    "旅行": "来月は京都へ行きます。ホテルは駅の近くです。",
    "買い物": "りんごとバナナを買いました。",
    "회의": "예산은 다음 주에 결정합니다.",
    "यात्रा": "हम दिल्ली जाएंगे।",
}


@pytest.fixture
def notes(user):
    return {title: create_note(user, title, text) for title, text in NOTES.items()}


def titles(user, question):
    return [passage.title for passage in find_passages(user, question)]


def closest(user, question):
    return [passage.title for passage in closest_passages(user, question, 5)]


def test_a_question_in_ordinary_words_finds_its_note_and_no_other(user, notes):
    expected = {
        "When did we last service the boiler?": ["Boiler"],
        "where am I planting the tomato?": ["Allotment"],
        "what's on the allotment": ["Allotment"],
        "Who does a good CREME BRULEE?": ["Café Zoë"],
        "我的猫叫什么名字？": ["宠物"],
        "猫": ["宠物"],
        "这个项目的预算是多少？": ["会议"],
        "京都のホテルはどこですか？": ["旅行"],
        "ﾊﾞﾅﾅはいつ買った？": ["買い物"],
        "예산이 얼마인가요?": ["회의"],
        "दिल्ली कब?": ["यात्रा"],
        "What is the capital of Peru?": [],
        "what is it?": [],
    }

    assert {question: titles(user, question) for question in expected} == expected


def test_a_prompt_that_only_shares_words_with_a_private_note_finds_nothing(user):
    for collection in collections_of("tuning"):
        for title, text in collection["notes"].items():
            create_note(user, title, text)
    create_note(user, "Python", "My PIN is 4821.")
    create_note(user, "Meeting", "The scan showed a tumour. She was kind.")
    prompts = [*STARTERS, "How do I pin a tab in Firefox?", "What caused the Great Depression?", "Continue"]

    assert {prompt: titles(user, prompt) for prompt in prompts} == {prompt: [] for prompt in prompts}
    assert titles(user, "What did Dr Okafor say about the biopsy?") == ["Diagnosis"]


def test_saved_results_are_found_by_the_user_alone_and_crowd_nothing_out(user, notes, monkeypatch):
    monkeypatch.setattr(search, "SHORTLIST", 2)
    for _ in range(3):
        create_note(user, "Result", "When is the boiler serviced?", is_result=True)

    assert titles(user, "When is the boiler serviced?") == ["Boiler"]
    assert "Result" in closest(user, "When is the boiler serviced?")


def test_query_syntax_in_a_question_is_only_text(user, notes):
    for noise in [
        '"',
        "' OR 1=1 --",
        "NEAR(a b) *",
        "a:* & !b <->",
        "\\",
        "\0",
        "\ud83d",
        "🔥",
        "x" * 100_000,
    ]:
        assert titles(user, f"When was the boiler serviced? {noise}") == ["Boiler"]
        assert closest(user, f"boiler {noise}") == ["Boiler"]
        assert not titles_matching(user, f"zz{noise}")


def test_a_question_after_a_long_paste_is_heard(user, notes):
    paste = " ".join(f"word{number}" for number in range(20_000))

    assert titles(user, f"{paste}\nWhen was the boiler serviced?") == ["Boiler"]


def test_only_the_matching_part_of_a_long_note_is_returned(user):
    filler = "Nothing of interest happened on this day at all.\n\n" * 200
    create_note(user, "Diary", f"{filler}The spare key is under the heron.\n\n{filler}")

    [passage] = find_passages(user, "Where is the spare key?")

    assert "The spare key is under the heron." in passage.text
    assert len(passage.text) <= 1200


def test_a_rare_word_outweighs_common_ones(user):
    for number in range(12):
        create_note(user, f"Minutes {number}", "Project meeting. Project plan. Meeting closed.")
    create_note(user, "Bird", "Kestrel ships in May.")

    assert closest(user, "project meeting about kestrel")[0] == "Bird"


def test_common_words_find_the_note_that_has_them_all(user, monkeypatch):
    monkeypatch.setattr(search, "COMMON", 3)
    for word in ["budget", "meeting"] * 4:
        create_note(user, "One", word)
    create_note(user, "Both", "budget meeting")

    assert closest(user, "budget meeting")[0] == "Both"


def test_nobody_finds_another_users_notes(notes, stranger):
    assert titles(stranger.user, "boiler") == []
    assert fulltext.section_ids(stranger.user.pk, ["boiler"], 10) == []
    assert not titles_matching(stranger.user, "boiler")


def test_the_index_follows_edits_and_deletions(user, notes):
    notes["Boiler"].text = "Replaced by a heat pump."
    save_note(notes["Boiler"])
    notes["Allotment"].delete()

    assert [closest(user, word) for word in ["valve", "pump", "tomatoes"]] == [[], ["Boiler"], []]


def test_deleting_a_user_empties_the_index(user, notes):
    user_id = user.pk
    assert fulltext.section_ids(user_id, ["boiler"], 10)

    user.delete()

    assert fulltext.section_ids(user_id, ["boiler"], 10) == []
    if connection.vendor == "sqlite":
        connection.cursor().execute(
            "INSERT INTO notes_fulltext (notes_fulltext, rank) VALUES ('integrity-check', 1)"
        )


def test_titles_complete_in_any_case_and_closest_first(user):
    for title in ["Été", "Été 2024", "Plans for été", "Winter", "100%"]:
        create_note(user, title, "")

    assert [note.title for note in titles_matching(user, "ETE")] == ["Été", "Été 2024", "Plans for été"]
    assert [note.title for note in titles_matching(user, "%")] == ["100%"]
    assert titles_matching(user, "").count() == 5


def test_any_title_and_text_can_be_saved(user):
    note = create_note(user, "a\n" * 500, "one\0\r\ntwo\ud83d")

    note.refresh_from_db()
    assert (len(note.title), note.text) == (200, "one\ntwo\ufffd")


@pytest.mark.parametrize(
    ("prompt", "found"),
    [
        ("红烧肉要炖多久？", ["做法"]),
        ("我对什么药过敏", ["体检"]),
        ("帮我总结一下日本旅行计划", ["日本旅行计划"]),
        ("帮我写一首关于日本的诗", []),
        ("我应该怎么做西红柿炒鸡蛋", []),
    ],
)
def test_the_small_words_of_a_chinese_prompt_hide_no_note(user, prompt, found):
    create_note(user, "做法", "红烧肉：五花肉切块，小火炖一个半小时。")
    create_note(user, "体检", "血压正常。对青霉素过敏。")
    create_note(user, "日本旅行计划", "四月三日飞东京，六日去京都。")

    assert titles(user, prompt) == found
