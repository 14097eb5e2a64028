from typing import Any

from django import template

from streams.money import views

register = template.Library()


@register.inclusion_tag("streams/money_settings.html", takes_context=True)
def money_settings(context: template.Context) -> dict[str, Any]:
    user = context["user"]
    return views.spend_context(user, views.this_month()) | views.credit_context(user)
