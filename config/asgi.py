import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
http_application = get_asgi_application()

# These import models, so Django has to be set up first.
from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402

from common.bodies import FrugalRequest  # noqa: E402
from config.finishing import FinishesPosts  # noqa: E402
from config.urls import websocket_urlpatterns  # noqa: E402
from streams.live.origins import SameOriginValidator  # noqa: E402

http_application.request_class = FrugalRequest
application = ProtocolTypeRouter(
    {
        "http": FinishesPosts(http_application),
        "websocket": SameOriginValidator(AuthMiddlewareStack(URLRouter(websocket_urlpatterns))),
    }
)
