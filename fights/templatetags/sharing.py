from django import template

from fights.display.lineup import public_lineup
from fights.public import publishing, votes

register = template.Library()
register.simple_tag(votes.tally, name="tally_of")
register.filter(public_lineup)
register.filter(publishing.public_models)
register.filter(publishing.repeats_hidden_question)
