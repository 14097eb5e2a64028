from types import SimpleNamespace

from providers.facts import ModelFacts
from streams.live.swaps import FIGURES_SECONDS, LiveReply
from streams.models import Reply
from streams.money.meter import Meter


def test_a_stream_that_falls_silent_still_shows_its_figures_and_a_newcomer_gets_them():
    meter = Meter(ModelFacts("alpha"), 10, None)
    live = LiveReply(SimpleNamespace(reply=Reply(), meter=meter, waiting=None))

    def figures_come_later():
        live.figures_at -= FIGURES_SECONDS
        return "to start" in live.news()

    meter.reasoning.add("One burst")
    meter.first_token_at = meter.started_at
    live.figures_at += 60
    assert "to start" not in live.news()
    live.figures_at -= 60
    assert figures_come_later()
    assert not figures_come_later()

    live.so_far()
    assert figures_come_later()
