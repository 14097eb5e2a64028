"""What an owner types once a fight has started."""

from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from fights.fields import long_text, max_tokens_field
from fights.limits import MAX_ROUNDS
from providers.catalogue.fields import PicksModels, PricedModelField

MAX_QUESTION = 1000


class QuestionForm(forms.Form):
    question = long_text(
        2,
        label="Your question",
        max_length=MAX_QUESTION,
        help_text=f"They must answer it from the next round. Up to {MAX_QUESTION:,} characters.",
    )


class MoreRoundsForm(QuestionForm):
    rounds = forms.IntegerField(label="Further rounds", min_value=1)
    field_order = ["rounds", "question"]

    def __init__(self, *args: Any, rounds_left: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.rounds_left = rounds_left
        self.fields["question"].required = False
        self.fields["question"].label = "A question for the fighters, if you have one"

    def clean_rounds(self) -> int:
        if self.cleaned_data["rounds"] > self.rounds_left:
            raise forms.ValidationError(
                f"The hard limit is {MAX_ROUNDS} rounds in all, "
                f"which leaves {self.rounds_left} more round{pluralize(self.rounds_left)}."
            )
        return self.cleaned_data["rounds"]


class SubstituteForm(PicksModels, forms.Form):
    model = PricedModelField()
    max_tokens = max_tokens_field()
