"""An exhibit's text, which only the fight's owner may read."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from accounts.http import UserRequest
from common.http import whole_number
from fights.display.exhibit_page import sheets_of
from fights.exhibits.evidence import worded
from fights.exhibits.finding import ExhibitText
from fights.exhibits.forms import PickedNotesForm
from fights.models import Exhibit
from fights.views.access import owned_fight
from files import sections
from files.terms import fold
from files.views import PAGE_CHARACTERS

NOTES_OFFERED, MOST_SEARCH_WORDS = 12, 10


@require_safe
@login_required
def exhibit(request: UserRequest, fight_id: UUID, number: int) -> HttpResponse:
    row = _owned_exhibit(request, fight_id, number)
    text = ExhibitText(row)
    start, end = (whole_number(request.GET.get(name), len(text.text)) or 0 for name in ["from", "to"])
    sheets = sheets_of(text, (start, end))
    quoted = next((index for index, sheet in enumerate(sheets, 1) if any(each.quoted for each in sheet)), 1)
    page = Paginator(sheets, 1).get_page(request.GET.get("page", quoted))
    return render(request, "fights/exhibits/page.html", {"exhibit": row, "page": page})


@require_safe
@login_required
def sent(request: UserRequest, fight_id: UUID, number: int) -> HttpResponse:
    row = _owned_exhibit(request, fight_id, number)
    page = Paginator(list(sections.pieces(worded(row), PAGE_CHARACTERS)), 1).get_page(request.GET.get("page"))
    return render(request, "fights/exhibits/page.html", {"exhibit": row, "page": page, "as_sent": True})


@require_safe
@login_required
def notes(request: UserRequest) -> HttpResponse:
    """Those to pick from, by title. The ones that are ticked stay."""
    form = PickedNotesForm(request.GET)
    ticked = request.user.notes.filter(pk__in=form.cleaned_data["notes"] if form.is_valid() else [])
    others = request.user.notes.exclude(pk__in=ticked)
    for word in request.GET.get("q", "").replace("\0", "").split()[:MOST_SEARCH_WORDS]:
        others = others.filter(folded_title__contains=fold(word))
    context = {"ticked": ticked.only("title"), "offered": others.only("title")[:NOTES_OFFERED]}
    return render(request, "fights/exhibits/picker.html#notes", context)


def _owned_exhibit(request: UserRequest, fight_id: UUID, number: int) -> Exhibit:
    return get_object_or_404(
        owned_fight(request, fight_id).exhibits.select_related("file__content"), number=number
    )
