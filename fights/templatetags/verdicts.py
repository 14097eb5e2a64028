from django import template

from fights.record.self_judging import self_judged_fights

register = template.Library()
register.simple_tag(self_judged_fights)
