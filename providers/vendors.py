"""Vendors are data. The wire protocols that they speak are in dialects/."""

import re
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

BUILTIN = "built-in"
POOLED = "pooled"
CUSTOM = "custom"
HUMAN = "human"  # A person in a model's place.
ME = "me"  # How that person writes it.

# Families of models, as any vendor may spell their ids.
REASONING_GPTS = r"(?<![a-z\d])(o[1-9](?![a-z\d])|gpt-?[5-9](?!.*-search-)|gpt-(daybreak|rosalind)|codex)"
CLAUDE_5 = r"(opus|sonnet|haiku)-[5-9]\b|claude-(fable|mythos)"
FIXED_CLAUDES = rf"{CLAUDE_5}|opus-4-[7-9]"  # They take no temperature.
USUAL_EFFORTS = ("low", "medium", "high")


@dataclass(frozen=True)
class Route:
    """Some of a vendor's models answer in another dialect, or under another path."""

    models: str
    dialect: str
    base_url: str = "{base}"


@dataclass(frozen=True)
class Vendor:
    slug: str
    name: str
    base_url: str = ""  # Empty when the user gives it.
    keys_url: str = ""
    dialect: str = "openai"
    routes: tuple[Route, ...] = ()  # The first that matches a model applies.
    needs_key: bool = True
    key_header: str = ""  # In place of the dialect's own.
    always_bearer: bool = False  # Even in Anthropic's dialect.
    max_parallel: int = 12

    # A server of the user's own
    is_local: bool = False
    example_url: str = ""  # For a local server, also the default.
    fixed_path: str = ""  # Replaces whatever path was pasted.
    region_url: str = ""  # For a vendor whose address is known from a region's name.

    # Its models
    list_urls: tuple[str, ...] = ("{base}/models",)  # The first that exists is read.
    lists_from_table: bool = False
    not_chat: str = ""  # Matches the ids that it lists but that cannot chat.
    key_check_url: str = ""  # Free, and refuses a wrong key.
    list_needs_key: bool = False  # Known to be so. Otherwise a test finds out.
    zero_is_free: bool = False
    genai_prices_id: str = ""
    litellm_id: str = ""

    # Its rules for a request
    limit_field: str = "max_tokens"
    usage_option: bool = True
    max_temperature: float = 2
    no_temperature: str = ""  # Matches the models that refuse one.
    effort_style: Literal["reasoning_effort", "reasoning", "thinking_budget"] = "reasoning_effort"
    # The efforts, lowest first, of the models that do not take the usual three. The first match applies.
    efforts: tuple[tuple[str, tuple[str, ...]], ...] = ()
    asks_for_reasoning: bool = True  # In the Responses dialect, for its summary and its encrypted form.
    keeps_response_format: bool = False  # In the Responses dialect, in place of text.format.
    caches_when_asked: str = ""  # Matches the models that need cache_control in OpenAI's dialect.
    takes_schema: bool = True
    takes_json_mode: bool = True
    seed_field: str = "seed"  # In OpenAI's dialect. Empty if it takes none.
    wants_reasoning_back: bool = False  # Beside the tool calls that it led to.
    short_tool_ids: bool = False

    def route(self, model_id: str) -> Route | None:
        return next((route for route in self.routes if matches(route.models, model_id)), None)

    def efforts_of(self, model_id: str) -> tuple[str, ...]:
        return next((taken for models, taken in self.efforts if matches(models, model_id)), USUAL_EFFORTS)


OPENAI = Vendor(
    "openai",
    "OpenAI",
    "https://api.openai.com/v1",
    "https://platform.openai.com/api-keys",
    routes=(Route(REASONING_GPTS, "responses"),),
    # Deep research and computer use answer only with tools of OpenAI's own.
    not_chat=r"deep-research|instruct|audio|image|sora|davinci|babbage|computer-use|-live",
    list_needs_key=True,
    genai_prices_id="openai",
    litellm_id="openai",
    limit_field="max_completion_tokens",
    no_temperature=REASONING_GPTS,
    efforts=(
        (r"gpt-5-pro", ("high",)),
        (r"gpt-[\d.]+-pro", ("medium", "high")),
        (r"chat-latest", ("medium",)),
    ),
)


def _local(slug: str, name: str, port: int) -> Vendor:
    url = f"http://localhost:{port}/v1"
    return Vendor(slug, name, needs_key=False, max_parallel=3, is_local=True, example_url=url)


_ALL = [
    OPENAI,
    Vendor(
        "anthropic",
        "Anthropic",
        "https://api.anthropic.com/v1",
        "https://platform.claude.com/settings/keys",
        dialect="anthropic",
        list_needs_key=True,
        genai_prices_id="anthropic",
        litellm_id="anthropic",
        no_temperature=FIXED_CLAUDES,
    ),
    Vendor(
        "google",
        "Google",
        "https://generativelanguage.googleapis.com/v1beta",
        "https://aistudio.google.com/apikey",
        dialect="gemini",
        not_chat=r"image|banana|lyria|omni|robotics|computer-use|deep-research|antigravity",
        list_needs_key=True,
        genai_prices_id="google",
        litellm_id="gemini",
        no_temperature=r"^gemini-([3-9]|.*latest)",
        efforts=((r"gemma-4", ("minimal", "high")), (r"gemini-3-pro", ("low", "high"))),
    ),
    Vendor(
        "mistral",
        "Mistral",
        "https://api.mistral.ai/v1",
        "https://console.mistral.ai/api-keys",
        list_needs_key=True,
        genai_prices_id="mistral",
        litellm_id="mistral",
        usage_option=False,
        max_temperature=1.5,
        # Its own smaller models also take "none", which would switch reasoning off.
        efforts=((r"mistral-large", USUAL_EFFORTS), (r"glm|deepseek", ("low", "high")), (r".", ("high",))),
        short_tool_ids=True,
        seed_field="random_seed",
    ),
    Vendor(
        "groq",
        "Groq",
        "https://api.groq.com/openai/v1",
        "https://console.groq.com/keys",
        list_needs_key=True,
        genai_prices_id="groq",
        litellm_id="groq",
    ),
    Vendor(
        "together",
        "Together",
        "https://api.together.ai/v1",
        "https://api.together.ai/settings/api-keys",
        list_needs_key=True,
        genai_prices_id="together",
        litellm_id="together_ai",
        usage_option=False,
        max_temperature=1,
    ),
    Vendor(
        "openrouter",
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "https://openrouter.ai/settings/keys",
        not_chat=r":batch$",
        key_check_url="{base}/key",
        zero_is_free=True,
        genai_prices_id="openrouter",
        effort_style="reasoning",
        caches_when_asked=r"^~?anthropic/",
    ),
    Vendor(
        "fireworks",
        "Fireworks",
        "https://api.fireworks.ai/inference/v1",
        "https://app.fireworks.ai/settings/users/api-keys",
        genai_prices_id="fireworks",
        litellm_id="fireworks_ai",
    ),
    Vendor(
        "deepseek",
        "DeepSeek",
        "https://api.deepseek.com",
        "https://platform.deepseek.com/api_keys",
        key_check_url="{base}/user/balance",
        list_needs_key=True,
        genai_prices_id="deepseek",
        litellm_id="deepseek",
        seed_field="",
        takes_schema=False,
        wants_reasoning_back=True,
    ),
    Vendor(
        "xai",
        "xAI",
        "https://api.x.ai/v1",
        "https://console.x.ai",
        list_urls=("{base}/language-models", "{base}/models"),
        not_chat=r"multi-agent|imagine|-image",
        genai_prices_id="x-ai",
        litellm_id="xai",
        limit_field="max_completion_tokens",
    ),
    Vendor(
        "cerebras",
        "Cerebras",
        "https://api.cerebras.ai/v1",
        "https://cloud.cerebras.ai",
        list_needs_key=True,
        genai_prices_id="cerebras",
        litellm_id="cerebras",
    ),
    Vendor(
        "cohere",
        "Cohere",
        "https://api.cohere.ai/compatibility/v1",
        "https://dashboard.cohere.com/api-keys",
        list_urls=("https://api.cohere.com/v1/models?page_size=1000",),
        list_needs_key=True,
        genai_prices_id="cohere",
        litellm_id="cohere_chat",
        usage_option=False,
        max_temperature=1,
    ),
    Vendor(
        "sambanova",
        "SambaNova",
        "https://api.sambanova.ai/v1",
        "https://cloud.sambanova.ai/apis",
        litellm_id="sambanova",
    ),
    Vendor(
        "deepinfra",
        "DeepInfra",
        "https://api.deepinfra.com/v1/openai",
        "https://deepinfra.com/dash/api_keys",
        litellm_id="deepinfra",
    ),
    Vendor(
        "huggingface",
        "Hugging Face",
        "https://router.huggingface.co/v1",
        "https://huggingface.co/settings/tokens",
        key_check_url="https://huggingface.co/api/whoami-v2",
    ),
    Vendor(
        "moonshot",
        "Moonshot",
        "https://api.moonshot.ai/v1",
        "https://platform.moonshot.ai/console/api-keys",
        genai_prices_id="moonshotai",
        litellm_id="moonshot",
        seed_field="",
        max_temperature=1,
        no_temperature=r"^kimi-k(2\.[5-9]|[3-9])",
        efforts=((r"^kimi-k[3-9]", ("low", "high")), (r".", ())),
        wants_reasoning_back=True,
    ),
    Vendor(
        "nvidia",
        "NVIDIA",
        "https://integrate.api.nvidia.com/v1",
        "https://build.nvidia.com/settings/api-keys",
        not_chat=r"reward|retriever|parse|clip|safety|deplot",
        litellm_id="nvidia_nim",
    ),
    replace(
        OPENAI,
        slug="azure",
        name="Azure OpenAI",
        base_url="",
        keys_url="https://ai.azure.com",
        key_header="api-key",
        example_url="https://RESOURCE.openai.azure.com",
        fixed_path="/openai/v1",
        list_urls=(),  # It lists its whole catalogue, and not the deployments that can be called.
        key_check_url="{base}/models",
        genai_prices_id="azure",
        litellm_id="azure",
    ),
    Vendor(
        "bedrock",
        "Amazon Bedrock",
        keys_url="https://console.aws.amazon.com/bedrock/home#/api-keys",
        routes=(
            Route(r"^anthropic\.", "anthropic", "{root}/anthropic/v1"),
            Route(r"^openai\.(?!gpt-oss)", "responses", "{root}/openai/v1"),
            Route(r"^(xai\.|google\.gemma-[4-9])", "openai", "{root}/openai/v1"),
        ),
        always_bearer=True,
        example_url="https://bedrock-mantle.us-east-1.api.aws",
        fixed_path="/v1",
        region_url="https://bedrock-mantle.{region}.api.aws",
        litellm_id="bedrock_mantle",
        no_temperature=f"{REASONING_GPTS}|{FIXED_CLAUDES}",
    ),
    Vendor(
        "perplexity",
        "Perplexity",
        "https://api.perplexity.ai/v1",
        "https://www.perplexity.ai/account/api/keys",
        dialect="responses",
        genai_prices_id="perplexity",
        litellm_id="perplexity",
        not_chat=r"decider",
        no_temperature=f"{REASONING_GPTS}|{FIXED_CLAUDES}",
        asks_for_reasoning=False,
        keeps_response_format=True,
        takes_json_mode=False,
    ),
    Vendor(
        "alibaba",
        "Alibaba",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        "https://modelstudio.console.alibabacloud.com/?tab=playground#/api-key",
        not_chat=r"image|-asr|^wan|livetranslate|-s2s",
        litellm_id="dashscope",
        max_temperature=1.99,
        effort_style="thinking_budget",
        takes_schema=False,
    ),
    Vendor(
        "zai",
        "Z.ai",
        "https://api.z.ai/api/paas/v4",
        "https://z.ai/manage-apikey/apikey-list",
        list_urls=(),
        lists_from_table=True,
        genai_prices_id="zai",
        litellm_id="zai",
        seed_field="",
        max_temperature=1,
        efforts=((r".", ()),),
        takes_schema=False,
    ),
    replace(_local("ollama", "Ollama", 11434), list_urls=("{root}/api/tags", "{base}/models")),
    replace(_local("lmstudio", "LM Studio", 1234), list_urls=("{root}/api/v1/models", "{base}/models")),
    replace(_local("llamacpp", "llama.cpp", 8080), key_check_url="{root}/props"),
    _local("vllm", "vLLM", 8000),
    Vendor(CUSTOM, "Custom endpoint", needs_key=False, example_url="https://api.example.com/v1"),
    Vendor(BUILTIN, "Built-in", dialect="builtin", needs_key=False, max_parallel=4),
]
VENDORS = {vendor.slug: vendor for vendor in _ALL}
CONNECTABLE = [vendor for vendor in _ALL if vendor.slug != BUILTIN]
VENDOR_HOSTS = {
    host
    for vendor in _ALL
    for url in [vendor.base_url, vendor.key_check_url, *vendor.list_urls]
    if (host := urlsplit(url).hostname)
}


def matches(pattern: str, model_id: str) -> bool:
    """A vendor's empty pattern matches no model."""
    return bool(pattern and re.search(pattern, model_id, re.IGNORECASE))
