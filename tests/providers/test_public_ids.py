import pytest

from providers.builtin.lineup import MODELS
from providers.catalogue import table
from providers.catalogue.identity import MAKERS
from providers.public_ids import public_id
from providers.vendors import VENDORS


@pytest.mark.parametrize(
    ("model_id", "public"),
    [
        ("/home/someone/clients/acme/q4.gguf", "q4.gguf"),
        ("/home/someone/clients/google/q4.gguf", "q4.gguf"),
        ("/home/someone/someone-q4.gguf", "q4.gguf"),
        ("/home/someone/", "private-model"),
        ("~/acme/llama-3-8b/", "llama-3-8b"),
        ("llama/llama-3.gguf", "llama-3.gguf"),
        (r"C:\Users\Some One\acme\q4.gguf", "q4.gguf"),
        (r"\\acme-nas\models\q4.gguf", "q4.gguf"),
        ("s3://acme-bucket/weights/mistral-7b?token=abc", "mistral-7b"),
        ("/root/.cache/hub/models--Qwen--Qwen3-8B/snapshots/0a1b", "Qwen/Qwen3-8B"),
        ("/root/.cache/hub/models--acme--support/snapshots/0a1b", "support"),
        ("hf.co/acme/Llama-3-GGUF:Q4_K_M", "Llama-3-GGUF:Q4_K_M"),
        ("acme/support:latest", "support:latest"),
        ("acme/Llama-3.1-8B-acme-1a2b", "Llama-3.1-8B-1a2b"),
        ("ada/Llama-3.1-8B-acme-support-1a2b3c4d", "private-model"),
        ("ada/meta-llama/Llama-2-7b-hf-acme-32162631", "private-model"),
        ("acme/claude-sonnet-4-20250514", "claude-sonnet-4-20250514"),
        ("acme/acme", "private-model"),
        ("ft:gpt-4o-mini-2024-07-18:acme:support:9xYz", "ft:gpt-4o-mini-2024-07-18"),
        ("openai/ft:gpt-4o:acme::9xYz:ckpt-step-8", "ft:gpt-4o"),
        ("ft:open-mistral-7b:587a6b29:20240514:7e773925", "ft:open-mistral-7b"),
        ("davinci:ft-acme:support-2023-01-01", "ft:davinci"),
        ("gpt-4.1-2025-04-14.ft-b044a9d3-acme", "ft:gpt-4.1-2025-04-14"),
        ("tunedModels/acme-support-123", "private-model"),
        ("accounts/acme/models/acme-support", "support"),
        ("accounts/fireworks/models/glm-5#accounts/acme/deployments/1", "accounts/fireworks/models/glm-5"),
        ("projects/acme/locations/eu/publishers/google/models/gemini-3", "gemini-3"),
        ("arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.claude-v1:0", "eu.claude-v1:0"),
        ("openai/gpt-4o@preset/acme", "openai/gpt-4o"),
        ("@preset/acme", "private-model"),
    ],
)
def test_a_path_or_an_account_is_left_out(model_id, public):
    assert public_id("custom", model_id) == public


def test_ordinary_ids_are_kept_whole():
    ordinary = [
        *(("custom", each) for each in ["meta-llama/llama-3.3-70b-instruct", "qwen3:8b", "claude@20250514"]),
        ("openrouter", "thedrummer/rocinante-12b:free"),
        *(("custom", f"{account}/model") for maker in MAKERS for account in maker.accounts),
        *(("built-in", each) for each in MODELS),
        *(
            (slug, each)
            for slug, vendor in VENDORS.items()
            if vendor.base_url
            for each in table.model_ids(vendor)
        ),
    ]

    assert len(ordinary) > 500
    assert [each for vendor, each in ordinary if public_id(vendor, each) != each] == []
