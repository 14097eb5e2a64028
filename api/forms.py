from django import forms

from api.models import MAX_NAME, Token
from api.tokens import TokenSpec
from common.forms import SpecForm

USUAL_DAYS = 90
SCOPES = [
    (Token.Scope.READ, "Read: see everything"),
    (Token.Scope.RUN, "Run: also call models"),
]


class TokenForm(SpecForm):
    name = forms.CharField(
        help_text="What will use it, such as “CI” or “my editor”.",
        widget=forms.TextInput({"maxlength": MAX_NAME, "autocomplete": "off", "dir": "auto"}),
    )
    scope = forms.TypedChoiceField(
        label="What it may do",
        choices=SCOPES,
        required=False,
        empty_value=Token.Scope.READ,
        help_text="Run can also make, share and delete things. The command line and MCP need it.",
    )
    days = forms.IntegerField(
        label="Days until it expires",
        required=False,
        initial=USUAL_DAYS,
        help_text="Clear it for a token that lasts until you revoke it.",
        widget=forms.NumberInput({"min": 1}),
    )

    def spec(self) -> TokenSpec:
        return TokenSpec(**self.cleaned_data)
