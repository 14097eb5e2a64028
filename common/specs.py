"""A spec is a frozen dataclass of plain values that checks itself as it is made. Rules take only specs."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.core.validators import (
    MaxLengthValidator,
    MaxValueValidator,
    MinValueValidator,
    ProhibitNullCharactersValidator,
)

from common.refusals import Invalid

Number = int | float | Decimal


class Checks:
    """Gathers an input's faults, and on leaving its block raises the first, with the rest as `others`."""

    def __init__(self) -> None:
        self.faults: list[Invalid] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if self.faults and kind is None:
            first = self.faults[0]
            first.others = self.faults[1:]
            raise first

    def fail(self, field: str, code: str, message: str) -> None:
        self.faults.append(Invalid(code, message, field=field))

    @contextmanager
    def on(self, field: str) -> Iterator[None]:
        """Puts a refusal from inside the block down to this field."""
        try:
            yield
        except Invalid as fault:
            fault.field = field
            self.faults.append(fault)

    def text(self, field: str, value: str, most: int, *, required: bool = False) -> None:
        if required and not value.strip():
            self.fail(field, "required", "This field is required.")
        self._validate(field, value, MaxLengthValidator(most), ProhibitNullCharactersValidator())

    def number(
        self, field: str, value: Number | None, least: Number, most: Number, too_high: str = ""
    ) -> None:
        if value is not None:
            self._validate(field, value, MinValueValidator(least), MaxValueValidator(most, too_high or None))

    def _validate(self, field: str, value: Any, *validators: Any) -> None:
        for validator in validators:
            try:
                validator(value)
            except ValidationError as error:
                self.fail(field, error.code or "invalid", error.messages[0])
