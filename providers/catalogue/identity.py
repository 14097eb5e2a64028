"""Which model an id stands for, whichever vendor serves it, and who made it."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from judging.introductions import Introductions
from providers.catalogue import table
from providers.vendors import BUILTIN, POOLED, VENDORS


@dataclass(frozen=True)
class Maker:
    name: str
    families: str = ""  # Matches the start of a word in its models' ids.
    accounts: tuple[str, ...] = ()  # What hosts put before those ids.
    vendor: str = ""  # Its own service.
    other_names: tuple[str, ...] = ()  # What its models call it, or themselves.


MAKERS = [
    Maker("OpenAI", r"(chat)?gpt|o[1-9]|codex", ("openai",), "openai", ("ChatGPT", "GPT", "Open AI")),
    Maker("Anthropic", "claude", ("anthropic",), "anthropic", ("Claude",)),
    Maker("Google", r"gemini|\w*gemma", ("google",), "google", ("DeepMind", "Gemini", "谷歌", "구글")),
    Maker("Meta", r"(code)?llama|muse", ("meta", "meta-llama", "meta-models"), "", ("Llama", "Facebook AI")),
    Maker("Mistral", r"[a-z]+[sx]tral", ("mistralai",), "mistral", ("MistralAI", "Le Chat")),
    Maker("DeepSeek", "deepseek", ("deepseek", "deepseek-ai"), "deepseek", ("深度求索",)),
    Maker("xAI", "grok", ("x-ai", "xai"), "xai", ("Grok",)),
    Maker("Cohere", "command|aya|c4ai", ("cohere", "coherelabs"), "cohere", ("Command R", "Command A")),
    Maker("Alibaba", "qwen|qwq|qvq", ("qwen",), "alibaba", ("Qwen", "Tongyi", "通义", "千问", "阿里")),
    Maker("Moonshot", "kimi|moonshot", ("moonshotai",), "moonshot", ("Kimi", "月之暗面")),
    Maker("Z.ai", r"(chat)?glm", ("z-ai", "zai-org"), "zai", ("Zhipu", "ZhipuAI", "ChatGLM", "智谱", "智譜")),
    Maker("Microsoft", "phi|wizardlm|mai", ("microsoft",), "", ("微软", "マイクロソフト")),
    Maker("NVIDIA", "nemotron", ("nvidia",), "", ("英伟达",)),
    Maker("MiniMax", "minimax", ("minimax", "minimaxai"), "", ("稀宇",)),
    Maker("Hugging Face", "smollm", ("huggingfacetb",)),
    Maker("Amazon", "nova", ("amazon",)),
    Maker("IBM", "granite", ("ibm", "ibm-granite")),
    Maker("AI21", "jamba", ("ai21", "ai21labs")),
    Maker("Ai2", "olmo|tulu", ("allenai",), "", ("Allen Institute",)),
    Maker("Nous Research", "hermes", ("nousresearch",)),
    Maker("Perplexity", "sonar", ("perplexity",)),
    Maker("Databricks", "dbrx", ("databricks",)),
    Maker("01.AI", "yi", ("01-ai",), "", ("零一万物",)),
    Maker("Baidu", "ernie", ("baidu",), "", ("百度", "文心")),
    Maker("ByteDance", "seed|doubao", ("bytedance", "bytedance-seed"), "", ("Doubao", "字节跳动", "豆包")),
    Maker("Tencent", "hunyuan|hy", ("tencent",), "", ("Hunyuan", "腾讯", "混元")),
    Maker("Xiaomi", "mimo", ("xiaomi", "xiaomimimo"), "", ("小米",)),
    Maker("StepFun", "step", ("stepfun", "stepfun-ai"), "", ("阶跃星辰",)),
    Maker("TII", "falcon", ("tiiuae",), "", ("Technology Innovation Institute",)),
    Maker("LG AI", "exaone", ("lgai-exaone",)),
    Maker("Upstage", "solar", ("upstage",)),
]

# Only these prefixes go: anyone can upload a model under a famous name in an account of their own.
PREFIXES = "|".join(["accounts/fireworks/models|models", *(a for maker in MAKERS for a in maker.accounts)])
# Endings that choose a price or a host at OpenRouter or Hugging Face, and not a model.
ROUTES = (
    "free|nitro|floor|exacto|fastest|cheapest|cerebras|deepinfra|fireworks-ai|groq|nebius|novita|sambanova|"
    "together"
)
# Their makers publish the base model under the bare name. Some hosts serve the tuned one under it.
BARE_IS_BASE = (
    r"((meta-)?llama-?v?(2|3|3[.p][12])|gemma(-?[24])?|qwen(-v)?[12]([.p]5)?(-coder)?|smollm2?)-[\d.p]+[bm]"
)
REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"(?<=.):({ROUTES})$", ""),
        (rf"/{BARE_IS_BASE}$", r"\g<0>-base"),
        (rf"^({PREFIXES})/(?=.)", ""),
        # Ollama's tags, which stand for the tuned models.
        (r"^(llama[\d.]+|qwen2[\d.]*):(\d+b)$", r"\1-\2-instruct"),
        (r"^(gemma\d):(\d+b)$", r"\1-\2-it"),
        (r"^(gpt-oss|qwen[\d.]+):(\d+b)$", r"\1-\2"),
        (r"^(llama|deepseek|glm|kimi|qwen)([\w-]*\d)p(\d)", r"\1\2.\3"),  # Fireworks writes a point as p.
        (r"^(meta-)?llama-?v?(?=\d)", "llama-"),
        (r"^(llama-[^:/]+?)-(instruct|versatile|instant)(-turbo|-fp8)*$", r"\1-instruct"),
        (r"^(llama-4-(scout|maverick))-17b(-\d+e)?-instruct$", r"\1"),
        (r"^qwen-(?=\d)", "qwen"),
        (r"^gemma(?=\d)", "gemma-"),
        (r"^(llama-3\.3-70b|gemma-3-\d+b)-(instruct|it)$", r"\1"),  # No base model has these names.
        (r"^(claude-\D*\d)-(\d)(?=-|$)", r"\1.\2"),
        (r"^(claude-[a-z]+-[\d.]+)-\d{8}$", r"\1"),  # Since Claude 4, each version has had one snapshot.
    ]
]
# What tells one snapshot, host or compression of a model from another.
EDITION = re.compile(
    r"""^ft: | ^(\w+\.)?(anthropic|meta|amazon|openai|google|xai|mistral|moonshotai|qwen|zai)\.
    | ^zai- | :(?!\d|base|text).* | \.gguf$ | -v\d:\d$
    | [-@:._](
        \d{4}-\d\d-\d\d | \d{8} | \d\d-\d{4} | \d{4} | 00\d | (preview|exp)(-\d\d-\d\d(\d\d)?)?
        | latest | beta | instruct | it | hf | gguf | mlx | awq | basic | spot | flex | us
        | (nv|mx)?[bf]?[fp]\d+ | int[48] | \dbit | i?q\d\w*
    )(?![a-z\d])
    | (?<=\db)-(turbo|chat) | (?<=-it)-turbo | (?<=instruct)-turbo | (?<=\d)[-.]0(?=$|-)""",
    re.VERBOSE,
)
SIZE = re.compile(r"(?<![a-z\d.])[ae]?\d[\d.x]*[bme](?![a-z\d])")

# Words in model ids that an answer may well use without meaning itself.
PLAIN_WORDS = re.compile(
    "air|base|chat|coder?|command|deep|distill|exp|fast|flash|free|instant|instruct|large|latest|lite|local|"
    "max|medium|mini|models?|nano|next|north|omni|open|oss|plus|preview|pro|reasoner|reasoning|research|"
    "search|seed|small|step|text|the|thinking|tiny|turbo|ultra|versatile|vision"
)
# Names that are everyday words too, or that begin the names of other products, as in “Microsoft Excel”.
EVERYDAY_NAMES = {"Amazon", "Cohere", "Google", "Meta", "Microsoft", "Moonshot", "Perplexity", "Writer"}
NO_OTHER_PRODUCT = r"(?!-[a-z]| (?!AI|Assistant|Bard|Copilot|Corp|I\b|Inc|L[Ll][Cc]|Labs|Platforms|Res)[A-Z])"


@lru_cache(maxsize=4096)
def model_name(model_id: str) -> str:
    """One name for a model at every vendor. Where that is not sure, the names stay apart."""
    name = model_id.lower()
    for pattern, replacement in REWRITES:
        name = pattern.sub(replacement, name)
    return name


def is_same_model(one_id: str, other_id: str) -> bool:
    """Unlike `model_name`, this takes every snapshot and copy for the model: each would favour its words."""
    (one, one_size), (other, other_size) = _essence(one_id), _essence(other_id)
    return one == other and (one_size == other_size or not (one_size and other_size))


def maker_of(model_id: str, vendor: str = "") -> Maker | None:
    return next(iter(_makers(model_id, vendor)), None)


def names_model(text: str, model_id: str, vendor: str = "") -> bool:
    """Whether the text holds this model's id, its family or its maker."""
    return bool(model_id and _names(model_id, vendor).search(text))


@lru_cache(maxsize=32)
def introductions_of(model_ids: frozenset[str]) -> Introductions:
    """A model may give another's name as its own, so every known one counts."""
    names = {each.rpartition("/")[2] for each in model_ids}
    names |= {name for maker in MAKERS for name in (maker.name, *maker.other_names)}
    written = map(re.escape, sorted(filter(None, names), key=len, reverse=True))
    return Introductions([*written, *(maker.families for maker in MAKERS)])


def vouching_vendors() -> list[str]:
    """Those whose model names can be believed. At an address of the user's choosing, any name answers."""
    return [BUILTIN, POOLED, *(slug for slug, vendor in VENDORS.items() if vendor.base_url)]


def _own_name(model_id: str) -> str:
    return model_id.lower().rpartition("/")[2]


@lru_cache(maxsize=4096)
def _essence(model_id: str) -> tuple[tuple[str, ...], str]:
    """A model's words and version, in whatever order and spelling, and apart from them its size."""
    name = model_name(_own_name(model_name(model_id)))
    name = EDITION.sub("", re.sub(r"(?<=\d)p(?=\d)", ".", name)) or name
    size, rest = SIZE.search(name), SIZE.sub("", name)
    words = sorted(re.findall(r"[^\W\d_]+", re.sub(r"\bv(?=\d)", "", rest)))
    return (*words, *re.findall(r"\d+", rest)), size[0] if size else ""


@lru_cache(maxsize=4096)
def _makers(model_id: str, vendor: str) -> tuple[Maker, ...]:
    """Its own maker, then those of the models that it was made from."""
    name = _own_name(model_id)
    account = _account(model_id) or _listed_accounts().get(name, "")
    starts = {maker: re.search(rf"(?<![a-z])({maker.families})(?![a-z])", name) for maker in MAKERS}
    places = {maker: start.start() for maker, start in starts.items() if start}
    if places and account == "perplexity":  # It puts its name before the open models that it hosts.
        account = ""
    found = [maker for maker in MAKERS if account.lower() in maker.accounts]
    found += sorted(places, key=places.__getitem__)
    found = found or [maker for maker in MAKERS if vendor and maker.vendor == vendor]
    if not found and account:
        found = [Maker(re.sub(r"(?i)-(ai|labs|org)$", "", account).title())]
    return tuple(dict.fromkeys(found))


def _account(model_id: str) -> str:
    parts = model_id.split("/")
    return parts[0] if len(parts) == 2 and len(parts[0]) > 2 and not PLAIN_WORDS.fullmatch(parts[0]) else ""


@cache
def _listed_accounts() -> dict[str, str]:
    """One host's id for a model often names the maker that another's leaves out."""
    misleading = {"azure", "bedrock", "perplexity"}  # Their prefixes are regions, or their own name.
    vendors = table.bundled()["vendors"]  # The same in every process, at all times.
    ids = (each for vendor, models in vendors.items() if vendor not in misleading for each in models)
    return {_own_name(each): _account(each) for each in ids if _account(each)}


@lru_cache(maxsize=1024)
def _names(model_id: str, vendor: str) -> re.Pattern[str]:
    own = _own_name(model_id) or model_id
    family = [word for word in re.findall(r"[a-z]{3,}", own) if not PLAIN_WORDS.fullmatch(word)][:1]
    names = [own, EDITION.sub("", own), *family]
    names += [name for maker in _makers(model_id, vendor) for name in (maker.name, *maker.other_names)]
    return re.compile("|".join(map(_pattern, filter(None, names))))


def _pattern(name: str) -> str:
    if not name.isascii():
        return re.escape(name)
    if name in EVERYDAY_NAMES:
        written = rf"{name}{NO_OTHER_PRODUCT}|(?i:by {name})"
    elif " " in name:
        written = name.replace(" ", "[- ]?")
    else:
        written = f"(?i:{'[- ‑]?'.join(map(re.escape, name.split('-')))})"
    return rf"(?<![A-Za-z])(?:{written})(?![A-Za-z])"
