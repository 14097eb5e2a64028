"""What goes with every chat: the memory, and the default system prompt."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from accounts.http import UserRequest
from arena.chats.forms import DefaultsForm, MemoryForm
from arena.models import Profile
from common.http import posted, render_form


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def memory(request: UserRequest) -> HttpResponse:
    form = MemoryForm(posted(request), initial={"text": Profile.of(request.user).memory})
    if form.is_valid():
        Profile.objects.update_or_create(user=request.user, defaults={"memory": form.cleaned_data["text"]})
        messages.success(request, "Your memory is saved.")
        return redirect("arena:memory")
    return render_form(request, "arena/memory.html", {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def defaults(request: UserRequest) -> HttpResponse:
    form = DefaultsForm(posted(request), initial={"system_prompt": Profile.of(request.user).system_prompt})
    if form.is_valid():
        Profile.objects.update_or_create(user=request.user, defaults=form.cleaned_data)
        messages.success(request, "New chats will start with this system prompt.")
        return redirect("settings")
    return render_form(request, "arena/defaults.html", {"form": form})
