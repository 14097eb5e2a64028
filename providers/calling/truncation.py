"""Some local servers drop what does not fit their context, and say nothing."""

from providers.calling.tokens import fewest_prompt_tokens, likely_prompt_tokens
from providers.prompts import Prompt

USUAL_CONTEXTS = [2**power for power in range(11, 18)]
SHORTEST_WORTH_CHECKING = 200


def truncation_warning(prompt: Prompt, input_tokens: int) -> str:
    """Empty unless the server counted clearly fewer tokens than it was sent."""
    fewest, likely = fewest_prompt_tokens(prompt), likely_prompt_tokens(prompt)
    far_fewer = fewest >= SHORTEST_WORTH_CHECKING and 0 < input_tokens < fewest * 0.75
    filled_exactly = likely > input_tokens * 1.2 and any(
        0 <= size - input_tokens <= 1 for size in USUAL_CONTEXTS
    )
    if not (far_fewer or filled_exactly):
        return ""
    return (
        f"The server seems to have cut the prompt: it read {input_tokens:,} tokens of about {likely:,}. "
        "Raise its context length, or send less."
    )
