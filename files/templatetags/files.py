from django import template

from files import limits

register = template.Library()


@register.simple_tag
def max_file_bytes() -> int:
    return limits.MAX_FILE_BYTES
