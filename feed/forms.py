from typing import Any

from django import forms

from common.fields import LongTextField
from feed.listing import LAST_PAGE, PERIODS, TABS
from feed.models import Report
from fights.modes import MODES

LONGEST_NOTE = 1000


class FeedForm(forms.Form):
    tab = forms.ChoiceField(choices=TABS, required=False)
    period = forms.ChoiceField(choices=PERIODS, required=False)
    q = forms.CharField(
        label="Search",
        max_length=200,
        required=False,
        widget=forms.SearchInput(attrs={"placeholder": "Questions, fighters, positions", "dir": "auto"}),
    )
    mode = forms.ChoiceField(
        choices=[("", "Any"), *((slug, mode.name) for slug, mode in MODES.items())], required=False
    )
    model = forms.CharField(
        max_length=240, required=False, widget=forms.TextInput(attrs={"placeholder": "Any", "list": "models"})
    )
    page = forms.IntegerField(min_value=1, max_value=LAST_PAGE, required=False)

    def understood(self) -> dict[str, Any]:
        """A link that is partly wrong still shows a feed."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}


class ReportForm(forms.Form):
    reason = forms.ChoiceField(label="What is wrong?", choices=Report.Reason, widget=forms.RadioSelect)
    note = LongTextField(
        label="What should the moderators look at?",
        max_length=LONGEST_NOTE,
        required=False,
        help_text=f"Such as the round or the words. Up to {LONGEST_NOTE:,} characters.",
    )

    def clean_note(self) -> str:
        if self.cleaned_data.get("reason") == Report.Reason.OTHER and not self.cleaned_data["note"]:
            raise forms.ValidationError("Say in a few words what is wrong.")
        return self.cleaned_data["note"]

    def refuse_as_too_fast(self) -> None:
        self.add_error(
            None, "You have sent many reports lately, so this one was not sent. Try again in an hour."
        )


class ReasonForm(forms.Form):
    reason = LongTextField(
        label="Why?",
        max_length=LONGEST_NOTE,
        help_text=f"It is logged with your name. Up to {LONGEST_NOTE:,} characters.",
    )
