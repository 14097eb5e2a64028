from django import template

from arena.comparisons import distinctions

register = template.Library()
register.filter("apart_from", distinctions.labels_of)
register.filter("shared_labels", distinctions.shared_labels)
