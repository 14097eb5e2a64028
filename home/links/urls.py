from django.urls import include, path

from arena.models import Chat, PromptSet
from fights.models import Fight
from home.links import views

of_a_subject = [
    path("share/", views.share),
    path("share/<path:page>", views.preview),
    path("unshare/", views.unshare),
]

app_name = "links"
urlpatterns = [
    path("s/<str:token>/", views.open_link, name="open"),
    path("s/<str:token>/open/", views.still_open),
    path("s/<str:token>/report/", views.report),
    path("s/<str:token>/<path:page>", views.open_link),
    path("fights/<uuid:id>/", include(of_a_subject), {"model": Fight}),
    path("chats/<uuid:id>/", include(of_a_subject), {"model": Chat}),
    path("prompt-sets/<uuid:id>/", include(of_a_subject), {"model": PromptSet}),
    path("settings/links/revoke/", views.revoke_all, name="revoke_all"),
    path("reported-links/<uuid:link_id>/", views.review, name="review"),
    path("reported-links/<uuid:link_id>/<path:page>", views.review),
]
