"""What an owner types once a fight has started."""

from django import forms

from common.forms import SpecForm
from fights.debate.controls import MAX_QUESTION
from fights.fields import count_field, long_text
from providers.catalogue.fields import PicksModels, PricedModelField
from providers.prompts import MAX_REPLY_TOKENS

QUESTION_HELP = f"They must answer it from the next round. Up to {MAX_QUESTION:,} characters."


class QuestionForm(SpecForm):
    question = long_text(2, MAX_QUESTION, label="Your question", help_text=QUESTION_HELP)


class MoreRoundsForm(SpecForm):
    rounds = forms.IntegerField(label="How many more rounds", widget=forms.NumberInput({"min": 1}))
    question = long_text(
        2,
        MAX_QUESTION,
        label="A question for the fighters, if you have one",
        help_text=QUESTION_HELP,
        required=False,
    )


class ModelChangeForm(PicksModels, SpecForm):
    model = PricedModelField()


class SubstituteForm(ModelChangeForm):
    max_tokens = count_field(
        MAX_REPLY_TOKENS, help_text="If blank, the number that you chose before, or else the model's default."
    )
    stay_paused = forms.BooleanField(required=False)


class BranchForm(SpecForm):
    round = forms.IntegerField(label="Copy the rounds up to and including")
