from django import template

from fights.display.ballots import ballot_of
from fights.display.lineup import public_lineup
from fights.public import publishing

register = template.Library()
register.simple_tag(ballot_of)
register.filter(public_lineup)
register.filter(publishing.public_models)
register.filter(publishing.repeats_hidden_question)
