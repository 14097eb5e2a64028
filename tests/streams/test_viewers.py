from uuid import UUID

import pytest

from streams.exports import reply_export
from streams.markdown import rendering
from streams.models import Reply
from streams.viewers import OWNER, SPECTATOR


def reply(**fields):
    names = {"connection_name": "my-lab", "vendor": "custom", "model_id": "alpha"}
    said = {"reasoning": "pondered", "error": "key refused", "notices": ["noticed"], "prompt": {}}
    return Reply(
        purpose="speech",
        status="failed",
        text="Said.",
        html="Said.",
        html_version=rendering.VERSION,
        output_tokens=4321,
        **names | said | fields,
    )


def all_that_is_seen(viewer, row):
    seen = viewer.see(row)
    return repr([getattr(seen, name) for name in dir(seen) if name[0] != "_"]) + repr(
        reply_export(row, viewer)
    )


@pytest.mark.parametrize(
    ("viewer", "concealed", "shown"),
    [
        (OWNER, False, {"my-lab", "alpha", "pondered", "key refused", "noticed", "4321"}),
        (SPECTATOR, False, {"alpha", "pondered", "4321"}),
        (OWNER, True, set()),
        (OWNER.blinded(), False, set()),
        (SPECTATOR.blinded(), False, set()),
    ],
)
def test_each_viewer_sees_only_their_share_of_a_reply(viewer, concealed, shown):
    row = reply(concealed=concealed, pk=UUID(int=0))
    seen = all_that_is_seen(viewer, row)

    assert "Said." in seen
    assert {
        word for word in ["my-lab", "alpha", "pondered", "key refused", "noticed", "4321"] if word in seen
    } == shown


def test_one_concealed_reply_makes_a_viewer_blind_to_those_beside_it():
    named = reply()

    assert OWNER.facing([named, reply(concealed=True)]).see(named).model is None
    assert OWNER.facing([named]).see(named).model == "my-lab/alpha"
