from django.urls import path
from django.views.decorators.http import require_safe

from feed import views
from feed.atom import AtomFeed

app_name = "feed"
urlpatterns = [
    path("feed/", views.index, name="index"),
    path("feed/atom.xml", require_safe(AtomFeed()), name="atom"),
    path("fights/<uuid:fight_id>/next/", views.next_fight, name="next"),
    path("fights/<uuid:fight_id>/report/", views.report, name="report"),
]
