"""How long a fight's speeches are."""

from dataclasses import dataclass

from providers.facts import DEFAULT_MAX_TOKENS, DEFAULT_REASONING_MAX_TOKENS, ModelFacts

TOKENS_A_WORD = 4 / 3
SAFE_WORDS_A_TOKEN = 0.5  # So few that a speech ends before its token limit cuts it.
FEWEST_WORDS = 20


@dataclass(frozen=True)
class Length:
    slug: str
    words: int
    max_tokens: int  # With room for the languages that take several tokens a word.

    @property
    def label(self) -> str:
        return f"{self.slug.capitalize()}: about {self.words} words"

    @property
    def likely_tokens(self) -> int:
        return round(self.words * TOKENS_A_WORD)

    def token_limit(self, model: ModelFacts) -> int:
        wanted = self.max_tokens + (
            DEFAULT_REASONING_MAX_TOKENS - DEFAULT_MAX_TOKENS if model.reasoning else 0
        )
        return min(wanted, model.max_output or wanted)

    def likely_tokens_within(self, max_tokens: int) -> int:
        return round(self.words_within(max_tokens) * TOKENS_A_WORD)

    def words_within(self, max_tokens: int) -> int:
        return min(self.words, max(int(round(max_tokens * SAFE_WORDS_A_TOKEN, -1)), FEWEST_WORDS))


BRIEF, NORMAL, LONG = Length("brief", 150, 768), Length("normal", 300, 1024), Length("long", 600, 2048)
LENGTHS = {length.slug: length for length in [BRIEF, NORMAL, LONG]}
