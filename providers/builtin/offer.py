"""Which built-in models this site offers, and which it suggests."""

import os
from importlib.util import find_spec

from django.conf import settings

from providers.builtin.lineup import CONTEXT_LENGTH, MODELS, BuiltinModel
from providers.facts import FREE, ModelFacts

MEMORY_SHARE = 0.65  # Of the machine's memory, for the suggested pair together.


def is_offered() -> bool:
    return settings.BUILTIN_MODELS and all(map(find_spec, ["mistralrs", "huggingface_hub"]))


def facts(model: BuiltinModel) -> ModelFacts:
    return ModelFacts(model.id, CONTEXT_LENGTH, 2048, vision=False, tools=False, reasoning=False, price=FREE)


def is_downloaded(model: BuiltinModel) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(model.repository, "model.safetensors"), str)


def suggested_pair() -> list[BuiltinModel]:
    """The best two that fit in memory side by side."""
    models = list(MODELS.values())
    while len(models) > 2 and models[0].memory_gb + models[1].memory_gb > _memory_gb() * MEMORY_SHARE:
        models.pop(0)
    return models[:2]


def _memory_gb() -> float:
    if not hasattr(os, "sysconf"):
        return 0
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
