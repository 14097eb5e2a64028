"""The models that run on this machine's CPU. This module is also read by the model process."""

from dataclasses import dataclass

CONTEXT_LENGTH = 8192
FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
]


@dataclass(frozen=True)
class BuiltinModel:
    id: str
    repository: str
    download_bytes: int
    memory_gb: int
    # Quantising makes the two small models several times slower to read a prompt.
    quantisation: str | None = None


# Best first.
MODELS = {
    model.id: model
    for model in [
        BuiltinModel("smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", 3_424_887_000, 7, "Q4K"),
        BuiltinModel("smollm2-360m", "HuggingFaceTB/SmolLM2-360M-Instruct", 725_785_000, 3),
        BuiltinModel("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", 271_170_000, 1),
    ]
}
