from collections.abc import Sequence
from typing import Any

from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from accounts.models import User
from common.forms import SpecForm
from common.specs import Checks
from fights.exhibits import attaching, pasted
from fights.models import Exhibit
from files import store
from files.forms import IdsField, UploadsField, store_uploads
from files.models import File


class ExhibitsForm(SpecForm):
    """It stores what it is sent at once, so that no file is lost when the form around it is refused.

    `stored` names the files to keep. A post that lacks the field keeps those that the draft `had`.
    """

    stored = IdsField(required=False)
    files = UploadsField(required=False)  # type: ignore[assignment]
    notes = IdsField(required=False)

    def __init__(
        self, user: User, data: QueryDict | None, uploads: MultiValueDict[str, Any], had: Sequence[Exhibit]
    ) -> None:
        super().__init__(data, None if data is None else uploads)
        self.user = user
        self.exhibits = [] if data and "stored" in data else list(had)
        if self.is_bound:
            self.full_clean()

    def clean(self) -> None:
        stored, uploads, notes = (self.cleaned_data.get(name, []) for name in ["stored", "files", "notes"])
        with self.showing_faults(), Checks() as checks:
            attaching.check_count(checks, len(uploads) + len(set(notes)))
            if checks.faults:
                uploads = notes = []
            for file_id in stored:
                with checks.on("files"):
                    self.exhibits.append(attaching.from_file(*store.owned(self.user, [file_id])))
            files, refusals = store_uploads(self.user, uploads)
            self.exhibits += map(attaching.from_file, files)
            for refusal in refusals:
                checks.fail("files", refusal.code, str(refusal))
            for note_id in dict.fromkeys(notes):
                with checks.on("notes"):
                    self.exhibits.append(attaching.from_note(self.user, note_id))
        self.exhibits = attaching.in_order(self.exhibits)

    def take_from(self, topic: str) -> str:
        """Makes an exhibit of a pasted document, and returns what is left of the question."""
        question, document = pasted.split(topic)
        with self.showing_faults():
            file = store.store(self.user, pasted.NAME, document.encode())
            self.exhibits = attaching.in_order([*self.exhibits, attaching.from_file(file)])
            return question
        return topic

    @property
    def chosen(self) -> list[File]:
        return [each.file for each in self.exhibits]


class PickedNotesForm(SpecForm):
    notes = IdsField(required=False)
