import re

import pytest

from tests.support.transcripts import finished_fight


@pytest.fixture
def long_fight(user, monkeypatch):
    monkeypatch.setattr("fights.display.page.TURNS_A_PAGE", 3)
    return finished_fight(user, [f"Speech {number}." for number in range(1, 11)]).get_absolute_url()


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [
        ("", [1, 2, 3, 9, 10]),
        ("5", [4, 5, 6, 9, 10]),
        ("9" * 30, [9, 10]),
        ("-1", [1, 2, 3, 9, 10]),
        ("\0", [1, 2, 3, 9, 10]),
        ("all", [*range(1, 11)]),
    ],
)
def test_a_long_fight_comes_in_pages_that_end_with_its_latest_rounds(owner, long_fight, wanted, shown):
    page = owner.get(long_fight, {"round": wanted}).text

    assert [int(number) for number in re.findall(r"Speech (\d+)\.", page)] == shown
    assert ("show every round" in page) == (wanted != "all")


def test_the_index_and_links_to_turns_lead_to_the_right_page(owner, long_fight):
    page = owner.get(long_fight).text

    assert all(f'href="{link}' in page for link in ['#round-2"', '?round=7#round-7"', "?round=10#turn-"])


def test_the_exports_of_a_long_fight_are_whole(owner, long_fight):
    for name in ["export.md", "export.json"]:
        assert owner.get(long_fight + name).text.count("Speech ") == 10
        assert owner.post(long_fight + name).status_code == 405
