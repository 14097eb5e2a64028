"""Form fields that several apps share."""

import re
from typing import Any

from django import forms


class LenientDecimalField(forms.DecimalField):
    """Takes a number as people type it: `$5`, `0,50`, `1,000`."""

    widget = forms.TextInput(attrs={"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        if isinstance(value, str):
            value = re.sub(r"\s|US\$|USD|\$", "", value, flags=re.IGNORECASE)
            has_thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", value)
            value = value.replace(",", "" if has_thousands else ".")
        return super().to_python(value)


class LongTextField(forms.CharField):
    """Browsers send line ends as CRLF; models and length limits should see one character."""

    widget = forms.Textarea(attrs={"rows": 3, "dir": "auto"})

    def to_python(self, value: Any) -> Any:
        return super().to_python(value.replace("\r\n", "\n") if isinstance(value, str) else value)
