from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, path, re_path, resolve
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView

from api import reference, refusals, views
from common.bodies import takes_uploads


@takes_uploads
@csrf_exempt
@cache_control(private=True, no_cache=True)
def serve(request: HttpRequest, route: str) -> HttpResponse:
    """The routes are imported by the first request for one. They would slow the start of every site."""
    try:
        match = resolve(f"/{route}", "api.v1")
    except Resolver404:
        return refusals.error_response(refusals.not_found())
    response = match.func(request, **match.kwargs)
    if response.status_code == 405:  # Which django-ninja answers in plain text.
        allowed = response["Allow"]
        response = refusals.error_response(
            refusals.Failed(405, "wrong_method", f"This address takes {allowed}.")
        )
        response["Allow"] = allowed
    return response


urlpatterns = [
    path("settings/tokens/", views.token_page, name="tokens"),
    path("settings/tokens/<uuid:token_id>/revoke/", views.revoke, name="revoke_token"),
    path("api/v1/", RedirectView.as_view(pattern_name="api_reference", http_method_names=["get", "head"])),
    path("api/v1/docs", reference.page, name="api_reference"),
    path("api/v1/openapi.json", reference.openapi, name="openapi"),
    re_path(r"^api/v1/(?P<route>[\s\S]+)", serve),
]
