"""Finding the fight that a request names. One that its user may not have is a 404."""

from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from fights.models import Fight
from fights.public import reveals
from streams.viewers import Viewer


def owned_fight(request: HttpRequest, fight_id: UUID) -> Fight:
    return get_object_or_404(Fight.objects.owned_by(request.user).select_related("run", "room"), pk=fight_id)


def visible_fight(request: HttpRequest, fight_id: UUID) -> Fight:
    return get_object_or_404(Fight.objects.visible_to(request.user).select_related("run"), pk=fight_id)


def viewer_of(request: HttpRequest, fight: Fight) -> Viewer:
    return reveals.viewer_of(fight, request.user, request.session)
