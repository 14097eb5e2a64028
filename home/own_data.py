from functools import partial

from allauth.decorators import rate_limit
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.forms import ConfirmPasswordForm
from accounts.http import UserRequest
from common.downloads import zip_response
from common.http import posted, render_form
from home import account_deletion
from home.download import add_everything


@require_POST
@never_cache
@login_required
@rate_limit(action="download")
def download(request: UserRequest) -> FileResponse:
    return zip_response(f"sparring-{timezone.localdate()}.zip", partial(add_everything, request.user))


@never_cache
@login_required
def delete(request: UserRequest) -> HttpResponse:
    user = request.user
    form = ConfirmPasswordForm(posted(request), user)
    if form.is_valid():
        account_deletion.delete_account(user.pk)
        logout(request)
        messages.success(request, "Your account is deleted, with everything in it.")
        return redirect("home")
    counts = {
        "fights": user.fights.count(),
        "chats": user.chats.count(),
        "notes": user.notes.count(),
        "running": user.runs.live().count(),
    }
    obstacle = account_deletion.is_only_superuser(user) and account_deletion.ONLY_SUPERUSER
    return render_form(request, "home/delete_account.html", {"form": form, "obstacle": obstacle} | counts)
