from allauth.account.decorators import secure_admin_login
from channels.security.websocket import WebsocketDenier
from django.contrib import admin
from django.urls import include, path, re_path

from arena.views.consumers import ChatConsumer
from fights.models import Fight
from fights.views.consumers import FightConsumer
from home.links import visits
from home.links.consumers import LinkConsumer

# Staff sign in through the site's own page, which is rate limited.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.site_header = admin.site.site_title = "Sparring admin"

handler500 = "home.mishaps.server_error"

urlpatterns = [
    path("", include("home.urls")),
    path("", include("home.links.urls")),
    path("", include("api.urls")),
    path("", include("arena.urls")),
    path("", include("streams.urls")),
    path("", include("feed.urls")),
    path("accounts/", include("accounts.urls")),
    path("admin/", admin.site.urls),
    path("fights/", include("fights.urls")),
    path("files/", include("files.urls")),
    path("leaderboard/", include("rankings.urls")),
    path("notes/", include("notes.urls")),
    path("prompt-sets/", include("arena.promptset_urls")),
    path("providers/", include("providers.urls")),
    path("providers/reliability/", include("rankings.reliability.urls")),
    path("vault/", include("vault.urls")),
]

websocket_urlpatterns = [
    path("ws/chats/<uuid:id>/", ChatConsumer.as_asgi()),
    path("ws/fights/<uuid:id>/", FightConsumer.as_asgi()),
    path("ws/fights/<uuid:id>/share/", LinkConsumer.as_asgi(find_visit=visits.preview), {"model": Fight}),
    path("ws/reported-links/<uuid:link_id>/", LinkConsumer.as_asgi(find_visit=visits.review)),
    path("ws/s/<str:token>/", LinkConsumer.as_asgi(find_visit=visits.by_token)),
    re_path("", WebsocketDenier.as_asgi()),  # Channels raises when nothing matches.
]
