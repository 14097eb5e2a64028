from django import template

from providers.facts import rate_in_words

register = template.Library()
register.filter("rate", rate_in_words)


@register.filter
def thousands(tokens: int) -> str:
    """A context length as people say it: 8K, 200K, 1M."""
    unit = 1024 if tokens % 1024 == 0 and tokens % 1000 else 1000
    if tokens >= unit * unit:
        return f"{round(tokens / unit / unit, 1):g}M"
    return f"{tokens // unit}K" if tokens >= unit else str(tokens)
