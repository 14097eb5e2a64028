import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from asgiref.sync import async_to_sync
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, transaction
from django.utils import timezone

from providers.calling import outbound
from providers.catalogue import table
from providers.endpoints import Request
from providers.errors import ProviderError
from providers.models import RefreshedTable

SOURCE = "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
MAX_BYTES = 64 * 1024 * 1024


class Command(BaseCommand):
    help = "Refresh the table of model capabilities and prices from LiteLLM's."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", nargs="?", default=SOURCE, help="A URL or a file. By default, GitHub.")
        parser.add_argument(
            "--bundle", action="store_true", help="Replace the table that ships, not the database's."
        )

    def handle(self, *, source: str, bundle: bool, **options: Any) -> None:
        try:
            content = async_to_sync(_download)(source) if "://" in source else Path(source).read_bytes()
            vendors = table.cut(json.loads(content))
        except (ProviderError, OSError, ValueError, AttributeError) as error:
            raise CommandError(f"Could not read {source}, so the table is unchanged: {error}") from None
        if not vendors:
            raise CommandError(f"{source} holds no chat model of any vendor, so the table is unchanged.")
        try:
            if bundle:
                table.BUNDLED.write_text(_a_model_a_line(vendors))
            else:
                with transaction.atomic():
                    RefreshedTable.objects.all().delete()
                    RefreshedTable.objects.create(vendors=vendors)
        except OSError as error:
            raise CommandError(f"Cannot write {table.BUNDLED} ({error.strerror}).") from None
        except DatabaseError as error:
            raise CommandError(
                f"The table is unchanged ({error}). Use the environment that `serve` runs with."
            ) from None
        where = f"to {table.BUNDLED}" if bundle else "to the database. Every process uses them from now on"
        self.stdout.write(f"Wrote {sum(map(len, vendors.values())):,} models {where}.")


async def _download(url: str) -> bytes:
    async with outbound.send(Request(url, {}), silence_seconds=60) as response:
        return await outbound.read_body(response, MAX_BYTES)


def _a_model_a_line(vendors: dict[str, dict[str, Any]]) -> str:
    """So that a refresh reads well as a diff."""

    def block(models: dict[str, Any]) -> str:
        return ",\n".join(
            f"{json.dumps(name)}:{json.dumps(row, separators=(',', ':'))}" for name, row in models.items()
        )

    blocks = ",\n".join(f'"{slug}":{{\n{block(models)}\n}}' for slug, models in sorted(vendors.items()))
    return f'{{"cut_on":"{timezone.now().date()}","vendors":{{\n{blocks}\n}}}}\n'
