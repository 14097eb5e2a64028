"""Fields that tell the browser their limits. The specs enforce them."""

from typing import Any

from django import forms

from common.fields import LongTextField
from providers.prompts import MAX_REPLY_TOKENS


def long_text(rows: int, most: int, **options: Any) -> LongTextField:
    return LongTextField(widget=forms.Textarea({"rows": rows, "dir": "auto", "maxlength": most}), **options)


def count_field(most: int, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(widget=forms.NumberInput({"min": 1, "max": most}), required=False, **options)


def max_tokens_field() -> forms.IntegerField:
    return count_field(MAX_REPLY_TOKENS, help_text="If blank, it follows the length of speeches.")
