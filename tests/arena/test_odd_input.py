"""Every form and search of the chat, notes and prompt sets, given what people really paste."""

import pytest

from notes.store import create_note
from tests.support.runs import drive_all

ODD = {
    "nul": "a\0b",
    "scripts": "👩‍👩‍👧 שלום مرحبا 你好 é\u202e'\"(*\\",
    "paste": "word 字 " * 11_000,
    "number": "9" * 5000,
    "exponent": "1e999999",
}


def assert_answered(response, *where):
    assert response.status_code in (200, 302, 400, 404, 409), where


@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
@pytest.mark.slow
def test_no_field_gives_a_server_error(user, owner, chat, odd):
    note = create_note(user, "Words", "word 字")
    pair = ["local/alpha", "local/beta"]
    new_set = {"prompts": "One?", "model": pair}
    prompt_set = owner.post("/prompt-sets/new/", new_set).url
    forms = [
        ("/chats/new/", {"model": pair[0]}, "model title system_prompt prompt"),
        (f"{chat.address}send/", {"prompt": "Hi"}, "prompt notes kept images use_notes"),
        (f"{chat.address}edit/", {"prompt": "Hi"}, "prompt number"),
        (f"{chat.address}settings/", {}, "title model system_prompt next"),
        (f"{chat.address}arena/", {"model": pair}, "model blind temperature effort system_prompt"),
        (f"{chat.address}promote/", {}, "column"),
        ("/memory/", {}, "text"),
        (f"/notes/{note.pk}/edit/", {"title": "Words"}, "title text version"),
        ("/prompt-sets/new/", new_set, "prompts format model budget_usd title max_tokens"),
        (f"{prompt_set}add/", {}, "model"),
        (f"{prompt_set}start/", {}, "budget_usd"),
    ]
    for address, valid, names in forms:
        for name in names.split():
            assert_answered(owner.post(address, valid | {name: odd}), address, name)
        drive_all()

    query = dict.fromkeys(["q", "page", "title", "blind"], odd)
    lists = ["/chats/", "/chats/mentions/", "/comparisons/", "/notes/", "/notes/new/", "/prompt-sets/"]
    exports = [f"{chat.address}export.md", f"/notes/{note.pk}/export.md", f"{prompt_set}export.csv"]
    for address in [*lists, *exports, chat.address, note.get_absolute_url(), "/leaderboard/mine/"]:
        assert owner.get(address, query).status_code == 200, address
