"""The public fights that a browser has opened lately. A cookie holds them, so reading stores nothing."""

import re
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from fights.models import Fight

COOKIE = "opened_fights"
MOST_REMEMBERED = 50
KEPT_SECONDS = 90 * 24 * 3600


def opened_fights(request: HttpRequest) -> list[UUID]:
    return list(map(UUID, re.findall("[0-9a-f]{32}", request.COOKIES.get(COOKIE, ""))[-MOST_REMEMBERED:]))


def remember_opening(request: HttpRequest, response: HttpResponse, fight: Fight) -> None:
    opened = [each for each in opened_fights(request) if each != fight.pk] + [fight.pk]
    response.set_cookie(
        COOKIE,
        ".".join(each.hex for each in opened[-MOST_REMEMBERED:]),
        max_age=KEPT_SECONDS,
        path=reverse("fights:index"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
