"""Builds requests and reads responses with no network."""

import json
from dataclasses import dataclass, field

from providers.dialects import DIALECTS, parameters, routing
from providers.endpoints import Endpoint
from providers.errors import ProviderError
from providers.events import Finish, Notice, Reasoning, Text, Usage
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt, ToolCall
from providers.vendors import VENDORS
from tests.support.forms import API_KEY
from vault.secret import Secret

HELLO = (Message("user", "Hello."),)


def endpoint(slug="custom", dialect=None):
    vendor = VENDORS[slug]
    url = vendor.base_url or "https://models.example/v1"
    return Endpoint(vendor, dialect or vendor.dialect, url, Secret(API_KEY))


def request(slug, model="some-model", *, dialect=None, without=(), **asked):
    target, facts = endpoint(slug, dialect), ModelFacts(model) if isinstance(model, str) else model
    target = routing.routed(target, facts.id, without)
    prompt, _ = parameters.fit(
        target, facts, Prompt(**{"messages": HELLO, "max_tokens": 4000} | asked), without
    )
    return DIALECTS[target.dialect].chat_request(target, facts, prompt, without)


@dataclass
class Reading:
    text: str = ""
    reasoning: str = ""
    calls: list = field(default_factory=list)
    notices: list = field(default_factory=list)
    usage: Usage | None = None
    finish: str | None = None
    error: ProviderError | None = None

    def take(self, event):
        match event:
            case Text(text):
                self.text += text
            case Reasoning(text):
                self.reasoning += text
            case ToolCall():
                self.calls.append(event)
            case Notice(message):
                self.notices.append(message)
            case Usage():
                self.usage = event
            case Finish(reason):
                self.finish = reason


def read(target, *chunks):
    reader, reading = DIALECTS[target.dialect].reader(target), Reading()
    try:
        for chunk in chunks:
            for event in reader.feed(chunk):
                reading.take(event)
        for event in reader.close():
            reading.take(event)
    except ProviderError as error:
        reading.error = error
    return reading


def sse(*events):
    return "".join(
        f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n" for each in events
    ).encode()


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}
