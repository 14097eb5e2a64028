import pytest

from providers.catalogue import choices
from providers.prompts import Message, Prompt
from streams import commands, drivers
from streams.models import Reply, Room, Run


class OnceDriver(drivers.Driver):
    """Asks each queued reply the same thing, once."""

    kind = "once"

    def prompt(self, reply, model):
        return Prompt((Message("user", "Hello."),), max_tokens=100)


class PausableDriver(OnceDriver):
    kind = "pausable"
    pausable = True


drivers.register(OnceDriver)
drivers.register(PausableDriver)


@pytest.fixture
def start(user):
    """Queue a run with one reply for each model. A reply of `paid` holds about $0.22."""

    def start(*models, kind="once", room=None, user=user, **fields):
        run = Run.objects.create(
            room=room or Room.objects.create(owner=user), owner=user, kind=kind, **fields
        )
        replies = [
            commands.queue_reply(run, choices.resolve(user, model), Reply.Purpose.ANSWER) for model in models
        ]
        commands.start(run)
        return run, *replies

    return start
