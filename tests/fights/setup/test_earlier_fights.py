"""Fights that were stored before there were phases."""

from importlib import import_module

import pytest
from django.apps import apps

from fights.models import Turn
from streams.models import Run
from tests.fights.support import MODELS, card, said_in, stage
from tests.support.provider import refuses

pytestmark = pytest.mark.usefixtures("local")


def upgrade():
    Turn.objects.update(phase="rebuttal", is_last=False, position="")
    import_module("fights.migrations.0010_sides_and_phases").describe_earlier_fights(apps, None)


def test_a_paused_bracket_keeps_for_and_against_and_its_short_speeches(owner, provider):
    provider.script("delta", refuses(401), refuses(401), *[card(5, 5)] * 4)
    fight = stage(owner, *MODELS, mode="tournament", referee_model="local/delta", max_rounds=3)
    assert fight.run()["status"] == Run.Status.PAUSED

    upgrade()

    assert [each["side"] for each in fight.export()["fighters"]] == ["", "For", "Against"]
    export = fight.run("resume")
    assert [turn["phase"][0] for turn in export["turns"]] == list("oorooc")
    assert (export["status"], export["length"]) == ("finished", "brief")
    assert "position:\n> Against" in said_in(provider.requests_to("delta")[2])
