from django import template

from providers.models import UsesModel
from streams import figures as formats
from streams.models import Reply
from streams.speed import Speed
from streams.viewers import SeenReply, Viewer

register = template.Library()
register.filter("dollars", formats.dollars)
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
def in_words(speed: Speed) -> str:
    figures = formats.speed_figures(speed.first_token_ms, speed.duration_ms, speed.tokens_per_second)
    failures = [f"{speed.failed:,} of {speed.requests:,} requests failed"] if speed.failed else []
    return " · ".join(figures + failures)
