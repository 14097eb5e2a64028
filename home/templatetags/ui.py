"""Tags that every template has without loading them."""

from functools import cache

from django import template
from django.urls import reverse
from django.utils.html import format_html
from lucide.templatetags.lucide import lucide

from common.database import disk_is_full
from common.http import next_url

register = template.Library()
register.simple_tag(disk_is_full)


@register.simple_tag
@cache  # Each look-up opens the icon set's archive.
def icon(name: str) -> str:
    return lucide(name, size=18, **{"class": "icon", "aria-hidden": "true"})


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, url: str, label: str, *sections: str) -> str:
    request = context.get("request")
    current = "page" if request and request.path.startswith(sections or url) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.simple_tag(takes_context=True)
def url_and_back(context: template.Context, name: str) -> str:
    """The address of signing in or up, which then returns to this page, or to where this page would."""
    request, back = context.get("request"), ""
    if request and request.path.startswith("/accounts/"):
        back = next_url(request, "")
    elif request and request.method == "GET" and request.path != "/":
        back = request.get_full_path()
    return reverse(name, query={"next": back} if back else None)
