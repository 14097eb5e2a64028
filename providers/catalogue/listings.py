"""Reads a model list. Vendors name the same facts differently, but no name has two meanings."""

from dataclasses import replace
from decimal import ROUND_UP, Decimal
from typing import Any

from django.utils import timezone

from providers.dialects.loose_json import count, dig, listed, number
from providers.facts import FREE, ModelFacts, Price, PriceSource
from providers.vendors import Vendor, matches

MAX_TOKENS = 1_000_000_000
MAX_PRICE = Decimal(1_000_000_000)
MAX_PAGE_MARK_LENGTH = 4096
PRICE_STEP = Decimal("1e-9")
NOT_CHAT = (
    r"embed|rerank|\bbge-|whisper|\btts\b|transcri|realtime|moderation|prompt-guard|llama-guard"
    r"|dall-e|stable-diffusion|\bflux\b"
)
NOT_CHAT_TYPES = {
    "audio",
    "embedding",
    "embeddings",
    "image",
    "language",
    "moderation",
    "rerank",
    "transcribe",
    "video",
}
CONTEXT_LENGTH = [
    "loaded_instances.0.config.context_length",
    "meta.n_ctx",
    "context_length",
    "context_window",
    "max_context_length",
    "max_input_tokens",
    "max_model_len",
    "inputTokenLimit",
    "metadata.context_length",
]
MAX_OUTPUT = ["top_provider.max_completion_tokens", "max_completion_tokens", "outputTokenLimit", "max_tokens"]
# Where a price stands (input, output, cache read, cache write), and what makes it dollars for a million.
PRICES = [
    ("pricing.", ["prompt", "completion", "input_cache_read", "input_cache_write"], Decimal(1_000_000)),
    ("pricing.", ["input", "output", "cached_input"], Decimal(1)),
    (
        "",
        ["prompt_text_token_price", "completion_text_token_price", "cached_prompt_text_token_price"],
        Decimal("1e-4"),
    ),
]


def entries(body: Any) -> list[Any] | None:
    """None if this is no model list."""
    found = body if isinstance(body, list) else dig(body, "data", "models")
    if found is None and dig(body, "object") == "list":
        return []  # Ollama's, with no model pulled.
    return found if isinstance(found, list) else None


def next_page(body: Any) -> dict[str, str]:
    """The query that asks for it, if there is one."""
    marks = {
        "pageToken": dig(body, "nextPageToken"),
        "after_id": dig(body, "has_more") and dig(body, "last_id"),
    }
    for name, mark in marks.items():
        if mark and len(str(mark)) <= MAX_PAGE_MARK_LENGTH and str(mark).isprintable():
            return {name: str(mark)}
    return {}


def model_id(entry: Any) -> str:
    if dig(entry, "id") is None and str(dig(entry, "name")).startswith("models/"):
        return entry["name"].removeprefix("models/")
    return str(dig(entry, "id", "key", "name") or "")


def chat_models(vendor: Vendor, found: list[Any]) -> list[ModelFacts]:
    return [_facts(vendor, entry) for entry in found if model_id(entry) and _can_chat(vendor, entry)]


def _can_chat(vendor: Vendor, entry: dict[str, Any]) -> bool:
    outputs = listed(entry, "architecture.output_modalities", "output_modalities")
    uses = listed(entry, "supportedGenerationMethods", "endpoints", "capabilities")
    return not (
        matches(NOT_CHAT, model_id(entry))
        or matches(vendor.not_chat, model_id(entry))
        or str(entry.get("type")) in NOT_CHAT_TYPES
        or dig(entry, "capabilities.completion_chat", "supports_chat", "active") is False
        or (outputs and ("text" not in outputs or "audio" in outputs))
        or (uses and not any(use in uses for use in ["generateContent", "chat", "completion", "tools"]))
        or str(entry.get("shutdown_date") or "9999") <= timezone.now().date().isoformat()
    )


def _facts(vendor: Vendor, entry: dict[str, Any]) -> ModelFacts:
    def flag(paths: list[str], lists: list[str], *words: str) -> bool | None:
        if isinstance(stated := dig(entry, *paths), bool):
            return stated
        offered = dig(entry, *lists)
        return any(word in offered for word in words) if isinstance(offered, list) else None

    features = ["supported_parameters", "supported_features", "features", "capabilities"]
    facts = ModelFacts(
        model_id(entry),
        context_length=_tokens(entry, CONTEXT_LENGTH),
        max_output=_tokens(entry, MAX_OUTPUT),
        vision=flag(
            [
                "capabilities.image_input.supported",
                "capabilities.vision",
                "supports_image_input",
                "supports_image_in",
            ],
            ["architecture.input_modalities", "input_modalities", "features", "capabilities"],
            "image",
            "vision",
        ),
        tools=flag(
            ["capabilities.function_calling", "capabilities.trained_for_tool_use", "supports_tools"],
            features,
            "tools",
        ),
        reasoning=flag(
            ["capabilities.thinking.supported", "capabilities.reasoning", "thinking"],
            features,
            "reasoning",
            "reasoning_effort",
            "thinking",
        ),
        schema=flag(
            ["capabilities.structured_outputs.supported"],
            ["supported_parameters", "supported_features", "features"],
            "structured_outputs",
            "response_format",
            "json_schema",
        ),
        adaptive_thinking=flag(["capabilities.thinking.types.adaptive.supported"], []),
    )
    if isinstance(dig(entry, "capabilities.reasoning"), dict):  # LM Studio lists the settings that it takes.
        facts = replace(facts, reasoning=listed(entry, "capabilities.reasoning.allowed_options") != ["off"])
    if hosts := listed(entry, "providers"):
        return facts.over(_worst_host(facts.id, hosts))
    price = _price(entry)
    if price is None or (price.is_free and not (vendor.zero_is_free or facts.id.endswith(":free"))):
        return facts
    if min(price.input, price.output) < 0 or max(price.input, price.output) >= MAX_PRICE:
        return replace(facts, price_source=PriceSource.VARIES)
    return replace(facts, price=FREE if price.is_free else price, price_source=PriceSource.LIST)


def _worst_host(model: str, hosts: list[Any]) -> ModelFacts:
    """Hugging Face picks a host for each call and does not say what it charged, so assume the highest."""
    stated = filter(None, map(_price, hosts))
    prices = [price for price in stated if 0 < price.output < MAX_PRICE and 0 <= price.input < MAX_PRICE]
    lengths = [length for host in hosts if (length := _tokens(host, ["context_length"]))]
    return ModelFacts(
        model,
        context_length=min(lengths, default=None),
        tools=any(dig(host, "supports_tools") for host in hosts) or None,
        price=Price(max(p.input for p in prices), max(p.output for p in prices)) if prices else None,
        price_source=PriceSource.LIST if prices else None,
    )


def _tokens(entry: Any, paths: list[str]) -> int | None:
    return min(count(entry, *paths), MAX_TOKENS) or None


def _price(entry: Any) -> Price | None:
    for prefix, names, scale in PRICES:
        fresh, output, *cache = (_rate(dig(entry, prefix + name), scale) for name in names)
        if fresh is not None and output is not None:
            # A cache price of zero stands for none, and those tokens then cost what others do.
            cached, written, *_ = [rate if rate and 0 < rate < MAX_PRICE else None for rate in [*cache, None]]
            return Price(fresh, output, cached, written)
    return None


def _rate(value: Any, scale: Decimal) -> Decimal | None:
    if (rate := number(value)) is None:
        return None
    return min(max(rate * scale, Decimal(-1)), MAX_PRICE).quantize(PRICE_STEP, ROUND_UP)
