"""Token counts for when there is no tokenizer and no figure from the provider."""

import json
import math
from dataclasses import asdict

from providers.prompts import Prompt

LETTERS_AND_SPACE = bytes(range(65, 91)) + bytes(range(97, 123)) + b" "
ASCII = bytes(range(128))
TOKENS_PER_MESSAGE = 8
LIKELY_IMAGE_TOKENS = 1500
MOST_IMAGE_TOKENS = 6000


def likely_tokens(text: str) -> int:
    letters, marks, other_bytes = _census(text)
    return math.ceil(letters / 4.6 + marks * 0.7 + other_bytes / 3)


def most_tokens(text: str) -> int:
    """About half again the true count for prose, and still above it for code, figures and CJK."""
    letters, marks, other_bytes = _census(text)
    return math.ceil(letters / 3 + marks + other_bytes * 0.7)


def ample_tokens(text: str) -> int:
    """A little above the likely count, for a document: `most_tokens` would turn away many that fit."""
    return (3 * likely_tokens(text) + most_tokens(text)) // 4


def likely_prompt_tokens(prompt: Prompt) -> int:
    return likely_tokens(_all_text(prompt)) + _overhead(prompt, LIKELY_IMAGE_TOKENS)


def most_prompt_tokens(prompt: Prompt) -> int:
    # Encrypted reasoning is billed again as input. Its encoding takes well over three characters a token.
    carried = sum(len(call.signature) for message in prompt.messages for call in message.tool_calls) // 3
    return most_tokens(_all_text(prompt)) + carried + _overhead(prompt, MOST_IMAGE_TOKENS)


def fewest_prompt_tokens(prompt: Prompt) -> int:
    """No tokenizer makes fewer of its texts."""
    words = " ".join([prompt.system, *(message.text for message in prompt.messages)]).split()
    return max(len(words), sum(map(len, words)) // 6)


def _census(text: str) -> tuple[int, int, int]:
    encoded = text.encode(errors="replace")
    not_letters = encoded.translate(None, LETTERS_AND_SPACE)
    other_bytes = len(not_letters.translate(None, ASCII))
    return len(encoded) - len(not_letters), len(not_letters) - other_bytes, other_bytes


def _all_text(prompt: Prompt) -> str:
    parts = [prompt.system, json.dumps(prompt.schema) if prompt.schema else ""]
    parts += [json.dumps(asdict(tool)) for tool in prompt.tools]
    for message in prompt.messages:
        parts += [
            message.text,
            message.reasoning,
            *(call.name + call.arguments for call in message.tool_calls),
        ]
    return "".join(parts)


def _overhead(prompt: Prompt, image_tokens: int) -> int:
    images = sum(len(message.images) for message in prompt.messages)
    return TOKENS_PER_MESSAGE * (len(prompt.messages) + 1) + image_tokens * images
