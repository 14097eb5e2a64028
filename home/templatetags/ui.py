"""Tags that every template has without loading them."""

import secrets
from functools import cache

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.urls import reverse
from django.utils.html import format_html
from lucide.templatetags.lucide import lucide

from common import submissions
from common.database import disk_is_full
from common.http import next_url

register = template.Library()
register.simple_tag(disk_is_full)


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's tag, with a one-use key added. So every form has one: the admin's and allauth's too."""
    token, key = CsrfTokenNode().render(context), secrets.token_hex(16)
    return format_html('{}<input type="hidden" name="{}" value="{}">', token, submissions.FIELD, key)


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
