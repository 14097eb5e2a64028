from typing import Any

from django import forms

from common.fields import LongTextField


def long_text(rows: int, **options: Any) -> LongTextField:
    return LongTextField(widget=forms.Textarea(attrs={"rows": rows, "dir": "auto"}), **options)


def max_tokens_field() -> forms.IntegerField:
    return forms.IntegerField(
        min_value=1,
        max_value=200_000,
        required=False,
        help_text="1,024 if blank, or 4,096 for a reasoning model.",
    )
