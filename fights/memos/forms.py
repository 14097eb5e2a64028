from common.forms import SpecForm
from fights.fields import long_text
from fights.memos.edits import MAX_NOTE_CHARACTERS
from providers.catalogue.fields import PicksModels, PricedModelField


class MemoForm(PicksModels, SpecForm):
    model = PricedModelField(
        label="Written by", required=False, help_text="Use the most capable model you have."
    )


class NoteForm(SpecForm):
    text = long_text(
        2,
        MAX_NOTE_CHARACTERS,
        label="Add a note",
        help_text="It is marked as yours. Whoever can read the memo sees it.",
    )
