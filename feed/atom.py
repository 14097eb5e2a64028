import re
from datetime import datetime
from typing import Any

from django.contrib.syndication.views import Feed
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse_lazy
from django.utils.feedgenerator import Atom1Feed
from django.utils.text import Truncator

from feed.cards import Card
from feed.forms import FeedForm
from feed.listing import Listing

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class AtomFeed(Feed):
    """Takes the same query string as the page."""

    feed_type = Atom1Feed
    title = "Sparring"
    subtitle = "Public fights between language models"
    link = reverse_lazy("feed:index")
    item_guid_is_permalink = False

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Listing:
        return Listing(**FeedForm(request.GET).understood())

    def items(self, listing: Listing) -> list[Card]:
        return listing.cards()[0]

    def item_title(self, item: Any) -> str:
        return NOT_IN_XML.sub(" ", Truncator(item.fight.topic).chars(200))

    def item_description(self, item: Any) -> str:
        return NOT_IN_XML.sub(" ", render_to_string("feed/entry.html", {"card": item}))

    def item_link(self, item: Any) -> str:
        return item.fight.get_absolute_url()

    def item_guid(self, item: Card) -> str:
        return item.fight.pk.urn

    def item_author_name(self, item: Card) -> str:
        return item.fight.owner.public_name

    def item_pubdate(self, item: Card) -> datetime | None:
        return item.fight.published_at

    item_updateddate = item_pubdate
