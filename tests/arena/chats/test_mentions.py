import re

from tests.support.runs import drive_all


def write(owner, title, text):
    return owner.post("/notes/new/", {"title": title, "text": text}).url.split("/")[2]


def test_only_notes_with_one_title_are_told_apart(chat, owner):
    first = write(owner, "Plan", "Dig the garden.")
    write(owner, "Plan", "Sell the car.")
    write(owner, "Plan B", "Stay in bed.")

    hints = re.findall(r'data-hint="([^"·]*)', owner.get("/chats/mentions/?q=plan").text)
    chat.say("See", notes=first)

    assert sorted(map(str.strip, hints)) == ["", "Dig the garden.", "Sell the car."]
    assert "@Plan · Dig the garden." in chat.html


def test_an_edit_keeps_its_notes_unless_it_names_others(chat, owner, provider):
    dig, sell = write(owner, "Garden", "Dig it."), write(owner, "Car", "Sell it.")
    chat.say("See", notes=dig)

    for fields in [{}, {"notes": ["", dig, sell]}, {"notes": sell}, {"notes": ""}]:
        chat.post("edit", prompt="See again", **fields)
        drive_all()

    sent = [re.findall("(Dig|Sell) it", request.text) for request in provider.requests[1:]]
    assert sent == [["Dig"], ["Dig", "Sell"], ["Sell"], []]
