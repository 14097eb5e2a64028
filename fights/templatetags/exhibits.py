from django import template

from fights.exhibits.finding import Place
from fights.models import Fight

register = template.Library()


@register.filter
def link_in(place: Place, fight: Fight) -> str:
    return place.link(fight.pk)
