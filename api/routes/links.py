from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router

from api.access import ApiRequest
from api.answers import Export, answer, deleted, page_of
from api.schemas import account as schemas
from api.schemas.base import Page, Paging
from arena.models import Chat, PromptSet
from fights.models import Fight
from home.links import sharing
from streams.models import ShareLink

router = Router(tags=["Private links"])

AS_IT_IS = schemas.Sharing()


@router.get("links", response=Page[schemas.Link])
def list_links(request: ApiRequest, query: Query[Paging]) -> HttpResponse:
    """Your private links, latest first."""
    return page_of(request, sharing.links_of(request.user), query, partial(_link, request))


def _add_routes(prefix: str, model: type[sharing.Subject]) -> None:
    address, noun = prefix + "/{uuid:id}/share", str(model._meta.verbose_name)
    name = noun.replace(" ", "_")

    @router.post(address, response=schemas.Link, operation_id=f"share_{name}", summary=f"Share {noun}")
    def share(request: ApiRequest, id: UUID, body: schemas.Sharing = AS_IT_IS) -> HttpResponse:
        """Makes a link that anyone who has it can open. It stays the same until it is revoked."""
        subject: sharing.Subject = get_object_or_404(model, pk=id, owner=request.user)  # type: ignore[assignment]
        return answer(_link(request, sharing.share(subject, update=body.update)))

    @router.delete(address, response={204: None}, operation_id=f"unshare_{name}", summary=f"Unshare {noun}")
    def unshare(request: ApiRequest, id: UUID) -> HttpResponse:
        """Revokes the link."""
        subject: sharing.Subject = get_object_or_404(model, pk=id, owner=request.user)  # type: ignore[assignment]
        sharing.revoke(ShareLink.objects.filter(room=subject.room_id))
        return deleted()


def _link(request: ApiRequest, link: ShareLink) -> Export:
    return {
        "url": request.build_absolute_uri(link.get_absolute_url()),
        "kind": link.noun,
        "id": link.subject.pk,
        "title": str(link),
        "shared_at": link.shared_at,
    }


_add_routes("fights", Fight)
_add_routes("chats", Chat)
_add_routes("prompt-sets", PromptSet)
