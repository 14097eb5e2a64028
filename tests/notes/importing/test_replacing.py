import pytest

from notes.importing.likeness import share_kept
from notes.importing.merging import MOST, merge
from notes.models import ReplacedVersion
from tests.notes.files import send

WORK, RAISED, HOLIDAY = (
    "Work meeting: budget is 40k",
    "Work meeting: budget is 50k",
    "Holiday: book the ferry",
)
LONG = " ".join(f"On day {number} we walked to hut {number * 7}." for number in range(20_000))


def texts(user):
    return sorted(user.notes.values_list("text", flat=True))


@pytest.mark.parametrize(
    ("old", "new", "is_a_version"),
    [
        (WORK, RAISED, True),
        (WORK, f"{WORK}\n\n{HOLIDAY * 50}", True),
        ("Serviced in March.", "SERVICED in April", True),
        ("项目预算是三百万元，下周一开会。", "项目预算是五百万元，下周一开会。", True),
        ("", HOLIDAY, True),
        (LONG, LONG[len(LONG) // 4 :], True),
        (WORK, HOLIDAY, False),
        (WORK, "", False),
        ("Buy milk", "Buy eggs", False),
        ("🔥🔥", HOLIDAY, False),
        ("项目预算是三百万元。", "我家的猫叫小白。", False),
        (LONG, LONG[: len(LONG) // 4], False),
        (LONG, " ".join(reversed(LONG.split())), False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_version_keeps_most_of_the_text(old, new, is_a_version):
    assert (share_kept(old, new) >= MOST) is is_a_version


@pytest.mark.parametrize("path", ["notes.md", "Vault/notes.md"])
def test_other_text_under_one_name_is_another_note_and_each_can_be_updated(owner, user, path):
    send(owner, {path: WORK})

    assert "Both are kept" in owner.get(send(owner, {path: HOLIDAY}).url).text
    send(owner, {path: WORK})
    assert texts(user) == [HOLIDAY, WORK]

    send(owner, {path: RAISED})
    assert texts(user) == [HOLIDAY, RAISED]


def test_the_report_names_what_was_replaced_and_undo_brings_it_back(owner, user):
    send(owner, {"a.md": f"---\ntitle: Budget\n---\n{WORK}"})
    before = list(user.notes.values("pk", "title", "front_matter", "text", "digest"))
    report = send(owner, {"a.md": RAISED, "b.md": HOLIDAY}).url
    assert "replaced the text of “Budget”" in owner.get(report).text

    for _ in range(2):
        owner.post(f"{report}undo/")

    assert list(user.notes.values("pk", "title", "front_matter", "text", "digest")) == before
    assert "Undo this import" not in owner.get(report).text


@pytest.mark.parametrize("by_hand", [True, False])
def test_undo_loses_nothing_written_after_the_import(owner, user, by_hand):
    reports = [send(owner, {"a.md": text}).url for text in [WORK, RAISED]]
    later = f"{RAISED}, they say"
    if by_hand:
        owner.post(f"{user.notes.get().get_absolute_url()}edit/", {"title": "a", "text": later})
    else:
        send(owner, {"a.md": later})

    for report in reversed(reports):
        owner.post(f"{report}undo/")

    assert dict(user.notes.values_list("title", "text")) == {"a": later, "a (before the import)": WORK}


def test_a_file_that_is_read_twice_still_reports_what_it_replaced(owner, user):
    send(owner, {"a.md": WORK})
    send(owner, {"a.md": RAISED})
    file = user.note_imports.first().files.get()
    file.content = RAISED.encode()

    merge(file, has_room=True)

    assert (file.result, ReplacedVersion.objects.get().text) == ("updated", WORK)


def test_replaced_text_goes_with_its_note(owner, user):
    send(owner, {"a.md": WORK})
    send(owner, {"a.md": RAISED})

    owner.post(f"{user.notes.get().get_absolute_url()}delete/")

    assert not ReplacedVersion.objects.exists()
