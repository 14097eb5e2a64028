"""What was chosen for a fight stays chosen."""

import pytest

from fights.models import Fight
from tests.fights.support import stage
from tests.support.runs import drive_all

pytestmark = pytest.mark.usefixtures("local")


def test_saving_one_form_again_changes_its_draft_until_that_starts(owner):
    first = stage(owner, form_id="one")

    assert stage(owner, form_id="one", topic="Changed.").url == first.url
    first.post("start")
    later = {stage(owner, form_id="one", topic=topic).url for topic in ["Later.", "Last."]}

    assert len(later - {first.url}) == 1
    assert sorted(Fight.objects.values_list("topic", flat=True)) == ["Changed.", "Last."]


def test_the_same_form_id_does_not_reach_anothers_draft(owner, stranger, provider):
    stranger.post("/providers/new/", {"vendor": "custom", "name": "local", "base_url": provider.url})

    assert stage(owner, form_id="one").url != stage(stranger, form_id="one").url


@pytest.mark.parametrize(("chosen", "after"), [(200, 200), ("", 4096)])
def test_another_model_keeps_max_tokens_that_were_chosen(owner, provider, chosen, after):
    owner.post("/providers/model/?model=local/gamma", {"reasoning": "true"})
    fight = stage(owner, {"model": "local/alpha", "max_tokens": chosen}, "local/beta")
    fight.post("start")
    fight.post("pause")

    form = owner.get(f"{fight.url}fighters/0/model/").context["form"]
    fight.post("fighters/0/model", model="local/gamma")

    assert form["max_tokens"].value() == (chosen or None)
    drive_all()
    assert provider.requests_to("gamma")[0].body["max_tokens"] == after
