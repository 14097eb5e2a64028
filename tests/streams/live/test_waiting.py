from types import SimpleNamespace

import pytest

from providers.calling.retries import REASONS
from providers.events import Waiting
from providers.facts import ModelFacts
from streams.live.swaps import LiveReply
from streams.models import Reply
from streams.money.meter import Meter


def live_reply(*, blind, waiting=None):
    meter = Meter(ModelFacts("alpha"), 10, None)
    return LiveReply(SimpleNamespace(reply=Reply(concealed=blind), meter=meter, waiting=waiting))


@pytest.mark.parametrize("blind", [False, True])
def test_a_silent_reply_says_how_long_it_has_waited_until_words_come(blind):
    live = live_reply(blind=blind)
    live.heard_at -= 40
    assert "Waiting for the first words: 4" in live.news()
    assert "Waiting for the first words: 4" in live.so_far()

    live.stream.meter.text.add("At last")
    assert f'#w{live.id}"></p>' in live.news()

    live.heard_at -= 70
    assert "Waiting for more: 7" in live.news()


@pytest.mark.parametrize("blind", [False, True])
def test_a_blind_viewer_cannot_tell_reasoning_from_silence(blind):
    live = live_reply(blind=blind)
    live.heard_at -= 40
    live.stream.meter.reasoning.add("Hmm")

    assert ("Waiting" in live.news()) == blind


@pytest.mark.parametrize(
    "message", [*REASONS.values(), "Loading the model into memory", "Reading the prompt"]
)
def test_a_blind_viewer_hears_only_of_waits_that_any_provider_can_cause(message):
    assert message in live_reply(blind=False, waiting=Waiting(message)).news()
    assert (message in live_reply(blind=True, waiting=Waiting(message)).news()) == (
        message in REASONS.values()
    )
