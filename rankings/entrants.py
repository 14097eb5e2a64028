"""What a user's own leaderboard rates: a model on one route, with its settings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from textwrap import shorten

from accounts.models import User
from providers.catalogue.identity import model_name
from providers.models import UsesModel

SHOWN_OF_A_PROMPT = 40


@dataclass(frozen=True)
class Entrant:
    model: str  # The same on every route.
    route: str
    settings: str = ""

    def __str__(self) -> str:
        return f"{self.route} ({self.settings})" if self.settings else self.route


class Entrants:
    """Names them by what their connections are called now, so that renaming one splits no row."""

    def __init__(self, user: User) -> None:
        self._names = dict(user.connections.values_list("pk", "name"))

    def of(
        self,
        row: UsesModel,
        temperature: float | None = None,
        effort: str = "",
        system_prompt: str = "",
        json_mode: bool = False,
        schema: str = "",
        stop: Sequence[str] = (),
    ) -> Entrant:
        connection = (row.connection_id and self._names.get(row.connection_id)) or row.connection_name
        settings = [
            "" if temperature is None else f"temperature {temperature:g}",
            effort and f"{effort} effort",
            system_prompt and f"system prompt {_abridged(system_prompt)}",
            f"schema {_abridged(schema)}" if schema else "JSON mode" * json_mode,
            f"stops at {_abridged(json.dumps(stop, ensure_ascii=False))}" if stop else "",
        ]
        route = f"{connection}/{row.model_id}"
        return Entrant(model_name(row.model_id), route, ", ".join(filter(None, settings)))


def _abridged(text: str) -> str:
    """Two prompts that begin alike must not share a name."""
    start = shorten(text[: 2 * SHOWN_OF_A_PROMPT], SHOWN_OF_A_PROMPT, placeholder="…")
    return f"“{start}”" if start == text else f"“{start}” #{sha256(text.encode()).hexdigest()[:6]}"
