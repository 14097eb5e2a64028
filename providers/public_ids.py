"""A model's id as the public may read it. Ids can hold a file's path, an account or a company's name."""

import re
from functools import lru_cache

from providers.vendors import HUMAN

# Prefixes that are known to be public. Any other may be the user's own.
PUBLISHERS = (
    "01-ai|accounts/fireworks/models|accounts/fireworks/routers|ai21|ai21labs|aisingapore|allenai|amazon|"
    "anthropic|arcee-ai|arize-ai|baidu|bytedance|bytedance-seed|cohere|coherelabs|databricks|deepcogito|"
    "deepseek|deepseek-ai|elorian-labs|essentialai|google|gryphe|huggingfacetb|ibm|ibm-granite|inclusionai|"
    "internlm|lgai-exaone|liquidai|meta|meta-llama|meta-models|microsoft|minimax|minimaxai|mistralai|models|"
    "moonshotai|nousresearch|nv-mistralai|nvidia|openai|openbmb|perplexity|poolside|preset|prism-ml|qwen|"
    "reflection|ricursive-ai|sao10k|stabilityai|stepfun|stepfun-ai|tencent|thinkingmachines|thudm|tiiuae|"
    "tinyllama|together|togethercomputer|upstage|writer|x-ai|xai|xiaomi|xiaomimimo|z-ai|zai-org|zyphra"
)
NAMELESS = "private-model"
REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"\\|%2f|%5c", "/"),
        (r"(?<=.)([#?]|@preset/).*|/+$", ""),  # A deployment, a query or a preset.
        # A fine-tune is known by its base: OpenAI's and Mistral's form, then Azure's and OpenAI's older one.
        (r"^(?:.*/)?ft:([^:/]*).*", r"ft:\1"),
        (r"^(?:.*/)?([^:/]+)[:.]ft-.*", r"ft:\1"),
        (r"^(?:.*/)?(tunedModels|@preset)/.*|^arn:[^/]*$", NAMELESS),
        (r"^(?:.*/)?models--([^/]+?)--([^/]+).*", r"\1/\2"),  # Hugging Face's cache.
    ]
]
# Ends Together's fine-tunes, whose owner's own words cannot be told from the base's. It is not a date.
JOB_ID = re.compile(r"-(?!20\d{6})[0-9a-f]{8}$")
ACCOUNT = re.compile(r"(?:^|/)(?:accounts|projects|home|users|hf\.co|huggingface\.co)/([^/]+)", re.IGNORECASE)


@lru_cache(maxsize=4096)
def public_id(vendor: str, model_id: str) -> str:
    """A known publisher's id is kept whole. Of any other, only the last part is, less the account's name."""
    if vendor == HUMAN:
        return HUMAN
    for pattern, replacement in REWRITES:
        model_id = pattern.sub(replacement, model_id)
    prefix, _, name = model_id.rpartition("/")
    is_one_word = bool(re.fullmatch(r"[\w-]+", prefix))
    # OpenRouter serves only its public catalogue.
    if re.fullmatch(PUBLISHERS, prefix, re.IGNORECASE) or (vendor == "openrouter" and is_one_word):
        return model_id
    if prefix and JOB_ID.search(name):
        return NAMELESS
    is_file = name.lower().endswith((".gguf", ".bin", ".safetensors"))
    for account in [prefix] if is_one_word and not is_file else ACCOUNT.findall(model_id):
        if not re.fullmatch(PUBLISHERS, account, re.IGNORECASE):
            name = re.sub(rf"(?i)(^|[-_. ]){re.escape(account)}(?![a-z\d])", "", name).lstrip("-_.: ")
    return name or NAMELESS


def public_model(vendor: str, model_id: str) -> str:
    return HUMAN if vendor == HUMAN else f"{vendor}/{public_id(vendor, model_id)}"
