from django import template

from fights.public import votes

register = template.Library()
register.simple_tag(votes.tally, name="tally_of")
