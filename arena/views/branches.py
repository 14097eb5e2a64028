from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from accounts.http import UserRequest
from arena.chats.branches import Into, create_branch, exchange_to_branch
from arena.chats.stretches import MAX_NUMBER
from arena.views.lookups import owned_chat
from arena.views.sheets import render_sheet
from common.http import whole_number
from common.refusals import Invalid


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def branch(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    if request.method != "POST":
        number = whole_number(request.GET.get("number"), MAX_NUMBER) or chat.next_number() - 1
        context = {"chat": chat, "exchange": exchange_to_branch(chat, number)}
        return render_sheet(request, "arena/branch.html", context)
    number, into = _asked(request)
    made = create_branch(chat, number, into)
    if into != Into.CHAT:
        return redirect("arena:arena", made.pk)
    messages.success(request, "You are in the branch. The original is unchanged.")
    return redirect(made)


def _asked(request: UserRequest) -> tuple[int, Into]:
    number = whole_number(request.POST.get("number"), MAX_NUMBER)
    if not number:
        raise Invalid("required", "Give the “number” of an exchange, from 1.", field="number")
    try:
        return number, Into(request.POST.get("into") or Into.CHAT)
    except ValueError:
        raise Invalid("unknown_choice", "“into” is “chat”, “arena” or “retrial”.", field="into") from None
