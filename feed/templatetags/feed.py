from django import template

from feed.cards import Card
from feed.listing import Listing

register = template.Library()


@register.simple_tag(takes_context=True)
def newest_cards(context: template.RequestContext, count: int) -> list[Card]:
    return Listing().cards(context.request, size=count)[0]
