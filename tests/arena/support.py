import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from arena.models import Chat
from arena.views.consumers import ChatConsumer
from streams.live.renderings import Audience
from streams.viewers import OWNER
from tests.support.provider import Raw
from tests.support.runs import drive_all
from tests.support.waiting import wait_until

TEXT_ONLY = {"architecture": {"input_modalities": ["text"]}}
SEES = {"architecture": {"input_modalities": ["text", "image"]}}


class ChatPage:
    """Uses one chat through plain form posts."""

    def __init__(self, client, address):
        self.client = client
        self.address = address

    @classmethod
    def start(cls, client, model, **fields):
        return cls(client, client.post("/chats/new/", {"model": model, **fields})["Location"])

    def post(self, command, *, expect=302, **fields):
        address = command if command.startswith("/") else f"{self.address}{command}/"
        response = self.client.post(address, fields)
        assert response.status_code == expect, response.text
        return response

    def say(self, prompt, **fields):
        self.post("send", prompt=prompt, **fields)
        drive_all()

    def arena(self, *models, **fields):
        self.post("arena", model=[model if "/" in model else f"local/{model}" for model in models], **fields)

    def on_column(self, command, index, **options):
        return self.post(command, column=self.columns[index]["id"], **options)

    def on_comparison(self, command, **fields):
        return self.post(f"{self.comparison.get_absolute_url()}{command}/", **fields)

    def wait_for_columns(self, field, *values):
        wait_until(lambda: [column[field] for column in self.columns] == list(values))

    @property
    def row(self):
        return Chat.objects.get(pk=self.address.split("/")[2])

    @property
    def comparison(self):
        return self.row.comparisons.latest("created_at")

    @property
    def export(self):
        return self.client.get(f"{self.address}export.json").json()

    @property
    def columns(self):
        return self.export["columns"]

    @property
    def texts(self):
        return [message["text"] for message in self.export["messages"]]

    @property
    def html(self):
        return self.client.get(self.address).text

    @property
    def update(self):
        """What the socket sends when the page's state changes."""
        chat = self.row
        return ChatConsumer().render(Audience(chat.pk, chat.room_id, OWNER), 0).html


def turns(request):
    return [(message["role"], message["content"]) for message in request.body["messages"]]


def picture(name="dot.png", size=(8, 6), kind="PNG", mode="RGB", colour="red", **options):
    buffer = io.BytesIO()
    Image.new(mode, size, colour).save(buffer, kind, **options)
    return SimpleUploadedFile(name, buffer.getvalue())


def stream(*events):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Raw(200, body.encode(), content_type="text/event-stream")


def calls(*wanted):
    """An answer that calls tools. Each is a name and its arguments."""
    tool_calls = [
        {
            "index": index,
            "id": f"call_{name}_{index}",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for index, (name, given) in enumerate(wanted)
    ]
    return stream({"choices": [{"delta": {"tool_calls": tool_calls}, "finish_reason": "tool_calls"}]})
