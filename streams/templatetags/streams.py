from uuid import UUID

from django import template

from accounts.models import User
from providers.models import UsesModel
from streams import figures as formats
from streams.models import Reply, ShareLink
from streams.speed import Speed
from streams.viewers import SeenReply, Viewer

register = template.Library()
register.filter("dollars", formats.dollars)
register.filter("share", formats.share)
register.filter("fine_dollars", formats.fine_dollars)


@register.filter
def seen_by(reply: Reply, viewer: Viewer) -> SeenReply:
    return viewer.see(reply)


@register.filter
def model_for(row: UsesModel, viewer: Viewer) -> str:
    return viewer.model_name(row) or ""


@register.filter
def clock(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"


@register.filter
def seconds(ms: float | None) -> str:
    return "–" if ms is None else formats.seconds(ms)


@register.filter
def token_rate(per_second: float | None) -> str:
    return formats.token_rate(per_second) if per_second else "–"


@register.filter
def in_words(speed: Speed) -> str:
    figures = formats.speed_figures(speed.first_token_ms, speed.duration_ms, speed.tokens_per_second)
    failures = [f"{speed.failed:,} of {speed.requests:,} requests failed"] if speed.failed else []
    return " · ".join(figures + failures)


@register.filter
def is_shared(room_id: UUID) -> bool:
    return ShareLink.objects.shared().filter(room=room_id).exists()


@register.simple_tag
def shared_rooms(owner: User) -> set[UUID]:
    return set(ShareLink.objects.shared().filter(room__owner=owner).values_list("room", flat=True))
