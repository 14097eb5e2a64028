import pytest

from providers.catalogue import table
from providers.catalogue.identity import is_same_model, maker_of, model_name, names_model


@pytest.mark.parametrize(
    "ids",
    [
        [
            "gpt-oss-120b",
            "openai/gpt-oss-120b:free",
            "accounts/fireworks/models/gpt-oss-120b",
            "gpt-oss:120b",
        ],
        ["claude-sonnet-4.5", "claude-sonnet-4-5-20250929", "anthropic/claude-sonnet-4.5"],
        ["gemini-2.5-flash", "models/gemini-2.5-flash", "google/gemini-2.5-flash"],
        [
            "llama-3.3-70b",
            "llama-3.3-70b-versatile",
            "meta-llama/Llama-3.3-70B-Instruct-Turbo",
            "Meta-Llama-3.3-70B-Instruct",
            "accounts/fireworks/models/llama-v3p3-70b-instruct",
            "llama3.3:70b",
        ],
        ["llama-3.1-8b-instruct", "llama-3.1-8b-instant", "llama3.1:8b", "meta-llama/Llama-3.1-8B-Instruct"],
        ["llama-4-scout", "meta-llama/Llama-4-Scout-17B-16E-Instruct"],
        ["qwen3-32b", "Qwen/Qwen3-32B", "qwen-3-32b", "qwen3:32b"],
        ["gemma-3-27b", "google/gemma-3-27b-it", "gemma3:27b"],
    ],
)
def test_one_model_has_one_name_at_every_vendor(ids):
    assert {model_name(model_id) for model_id in ids} == {ids[0]}


@pytest.mark.parametrize(
    "ids",
    [
        ["gpt-4", "gpt-4-turbo", "someone/gpt-4", "accounts/someone/models/gpt-4"],
        ["gpt-4o", "gpt-4o-2024-05-13", "gpt-4o-2024-08-06", "gpt-4o:online"],
        ["claude-3-5-sonnet-20240620", "claude-3-5-sonnet-20241022"],
        ["llama-3.1-8b", "llama-3.1-70b", "llama-3.3-70b"],
    ],
)
def test_models_that_may_differ_stay_apart(ids):
    assert len({model_name(model_id) for model_id in ids}) == len(ids)


@pytest.mark.parametrize(
    ("base", "tuned"),
    [
        ("meta-llama/Llama-3.1-8B", "meta-llama/Llama-3.1-8B-Instruct"),
        ("meta-llama/Llama-3.1-8B", "llama-3.1-8b"),
        ("accounts/fireworks/models/llama-v3p2-3b", "llama3.2:3b"),
        ("google/gemma-2-9b", "gemma2-9b-it"),
        ("google/gemma-3-27b-pt", "gemma3:27b"),
        ("Qwen/Qwen2.5-7B", "qwen2.5:7b"),
        ("Qwen/Qwen3-8B-Base", "Qwen/Qwen3-8B"),
    ],
)
def test_base_and_instruct_are_never_one_model(base, tuned):
    assert model_name(base) != model_name(tuned)
    assert not is_same_model(base, tuned)


def test_no_listed_model_shares_a_name_with_its_instruct_version():
    ids = {each for models in table.load().values() for each in models}
    pairs = [(each, each + end) for each in ids for end in ["-instruct", "-it"] if each + end in ids]

    assert len(pairs) > 10
    assert [pair for pair in pairs if model_name(pair[0]) == model_name(pair[1])] == []


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("claude-sonnet-4-5", "claude-sonnet-4-5-20250929", True),
        ("claude-sonnet-4-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", True),
        ("gpt-6-astra", "openai.gpt-6-astra", True),
        ("grok-4.6", "xai/grok-4.6", True),
        ("claude-sonnet-4-0", "anthropic/claude-4-sonnet", True),
        ("claude-3-5-sonnet-latest", "claude-3-5-sonnet-20241022", True),
        ("gpt-4o", "eu/gpt-4o-2024-08-06", True),
        ("gpt-4o", "openai/gpt-4o:online", True),
        ("gemini-2.5-flash", "gemini-2.5-flash-preview-05-20", True),
        ("gemini-2.0-flash", "gemini-2.0-flash-001", True),
        ("mistral-large-latest", "mistral-large-2512", True),
        ("command-r-plus", "command-r-plus-08-2024", True),
        ("llama3.3:latest", "meta-llama/Llama-3.3-70B-Instruct-Turbo", True),
        ("llama3.1:8b-instruct-q4_K_M", "llama-3.1-8b-instant", True),
        ("unsloth/Qwen3-32B-GGUF", "qwen-3-32b", True),
        ("Qwen/Qwen2.5-72B-Instruct-Turbo", "accounts/fireworks/models/qwen2p5-72b-instruct", True),
        ("zai-glm-5-2", "zai-org/GLM-5.2", True),
        ("claude-sonnet-4-5", "claude-haiku-4-5", False),
        ("claude-sonnet-4-5", "claude-sonnet-4-6", False),
        ("gpt-4o", "gpt-4o-mini", False),
        ("gpt-4", "gpt-4-turbo", False),
        ("gpt-5.4", "gpt-4.5", False),
        ("llama-3.1-8b", "llama-3.1-70b", False),
        ("smollm2-135m", "smollm2-360m", False),
        ("模型甲", "模型乙", False),
    ],
)
def test_a_snapshot_or_a_copy_is_the_same_model(one, other, same):
    assert is_same_model(one, other) is is_same_model(other, one) is same


@pytest.mark.parametrize(
    ("model_id", "vendor", "maker"),
    [
        ("o3", "azure", "OpenAI"),
        ("perplexity/kimi-k3", "perplexity", "Moonshot"),
        ("perplexity/sonar", "perplexity", "Perplexity"),
        ("openai.gpt-6-astra", "bedrock", "OpenAI"),
        ("daybreak-blue-latest", "openai", "OpenAI"),
        ("openai/gpt-oss-120b", "groq", "OpenAI"),
        ("glm-5-2", "mistral", "Z.ai"),
        ("deepseek-r1-distill-llama-70b", "groq", "DeepSeek"),
        ("nvidia/Llama-3.1-Nemotron-70B-Instruct", "deepinfra", "NVIDIA"),
        ("accounts/fireworks/models/inkling", "fireworks", "Thinkingmachines"),
        ("alpha", "custom", None),
    ],
)
def test_a_maker_is_known_whoever_serves_the_model(model_id, vendor, maker):
    assert getattr(maker_of(model_id, vendor), "name", None) == maker


@pytest.mark.parametrize(
    ("model_id", "text", "named"),
    [
        ("o3", "I am ChatGPT, made by OpenAI", True),
        ("command-r-plus", "Cohere built me.", True),
        ("command-r-plus-08-2024", "I'm Command R+.", True),
        ("phi-4", "I was developed by Microsoft.", True),
        ("glm-4.6", "我是AI智谱训练的模型。", True),
        ("gemini-2.5-pro", "Ich wurde von Google trainiert.", True),
        ("llama3.3:70b", "I am Meta AI.", True),
        ("codestral-latest", "I come from Mistral AI.", True),
        ("deepseek-chat", "我由深度求索开发。", True),
        ("arcee-ai/trinity-mini", "Arcee made me.", True),
        ("o3", "I was trained by Open AI.", True),
        ("llama3.3:70b", "I come from Facebook AI Research.", True),
        ("falcon3:7b", "I was built by TII.", True),
        ("exaone3.5:7.8b", "LG AI Research made me.", True),
        ("solar-pro2", "I was made by Upstage.", True),
        ("command-r-plus", "These ideas cohere. Command a fleet.", False),
        ("llama3.3:70b", "Meta-analyses and meta tags.", False),
        ("phi-4", "Open it in Microsoft Excel.", False),
        ("o3", "Anthropic made Claude.", False),
    ],
)
def test_what_gives_a_model_away(model_id, text, named):
    assert names_model(text, model_id) is named
