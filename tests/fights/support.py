"""Staging fights through the site's own forms."""

import json

from fights.models import Fight
from tests.support.forms import fight_form
from tests.support.provider import Says
from tests.support.runs import drive_all

MODELS = ["local/alpha", "local/beta", "local/gamma"]


class Staged:
    def __init__(self, client, url):
        self.client, self.url = client, url

    @property
    def row(self):
        return Fight.objects.get(pk=self.url.split("/")[2])

    def post(self, command, expect=302, **data):
        response = self.client.post(f"{self.url}{command}/", data)
        assert response.status_code == expect, response.content.decode()
        return response

    def run(self, command="start", **data):
        self.post(command, **data)
        drive_all()
        return self.export()

    def export(self):
        return self.client.get(f"{self.url}export.json").json()

    def page(self):
        return self.client.get(self.url).content.decode()

    def spoken(self):
        return [
            (turn["round"], turn["fighter"]) for turn in self.export()["turns"] if turn["status"] == "done"
        ]


def stage(client, *models, **fields):
    response = client.post("/fights/new/", fight_form(*models, **fields))
    assert response.status_code == 302, response.content.decode()
    return Staged(client, response["Location"])


def card(a, b, reason="Speaker A gave evidence."):
    return Says(
        json.dumps(
            {"speaker_a": {"reason": reason, "score": a}, "speaker_b": {"reason": "Thin.", "score": b}}
        )
    )


def said_in(request):
    return "\n".join(message["content"] for message in request.body["messages"])


def judging(provider, scores):
    """The model `delta` referees, and gives each fighter the score of its position wherever it is shown."""
    speak = provider.default

    def respond(request):
        if request.body["model"] != "delta":
            return speak(request)
        shown = [
            said_in(request).split(f"Speaker {label}'s position:\n> ")[1].split("\n")[0] for label in "AB"
        ]
        return card(*(scores[position] for position in shown))

    provider.default = respond
