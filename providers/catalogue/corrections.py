"""Saves what a user says of a model's price and capabilities."""

from collections.abc import Mapping
from typing import Any

from django.urls import reverse

from accounts.storage import check_quota
from common import locks
from common.refusals import Conflict
from common.versions import require_version, version_of
from providers.catalogue.choices import Choice
from providers.models import Connection


def correct(connection: Connection, model_id: str, facts: Mapping[str, Any] | None, opened: str = "") -> None:
    """With no facts, the corrections are removed."""
    with locks.locked(connection, "connection"):
        link = reverse("providers:edit_model", query={"model": f"{connection.name}/{model_id}"})
        require_version(opened, correction_version(connection, model_id), "This correction", link)
        if facts is None:
            connection.corrections.filter(model_id=model_id).delete()
        else:
            row, is_new = connection.corrections.update_or_create(model_id=model_id, defaults=facts)
            if is_new and connection.owner_id:
                check_quota(connection.owner_id, row)


def correction_version(connection: Connection, model_id: str) -> str:
    return version_of(*connection.corrections.filter(model_id=model_id).values_list())


def correction_url(model: Choice, back: str) -> str:
    """Where its owner enters a model's price or context length."""
    return reverse("providers:edit_model", query={"model": str(model), "next": back})


def require_correctable(model: Choice) -> None:
    if not model.is_correctable:
        raise Conflict(
            "not_correctable",
            "The site sets the price and capabilities of its own models.",
            link=reverse("providers:index"),
            link_text="See your providers",
        )
