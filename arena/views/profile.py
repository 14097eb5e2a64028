"""What goes with every chat: the memory, and the default system prompt."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from accounts.http import UserRequest
from arena.chats import profiles
from arena.chats.forms import DefaultsForm, MemoryForm
from arena.models import Profile
from common.http import posted, render_form


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def memory(request: UserRequest) -> HttpResponse:
    form = MemoryForm(posted(request), Profile.of(request.user))
    if form.is_valid():
        with form.showing_faults():
            profiles.write_memory(request.user, form.cleaned_data["text"], form.opened)
            messages.success(request, "Your memory is saved.")
            return redirect("arena:memory")
    return render_form(request, "arena/memory.html", {"form": form})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def defaults(request: UserRequest) -> HttpResponse:
    form = DefaultsForm(posted(request), Profile.of(request.user))
    if form.is_valid():
        with form.showing_faults():
            profiles.write_default_prompt(request.user, form.cleaned_data["system_prompt"], form.opened)
            messages.success(request, "New chats will start with this system prompt.")
            return redirect("settings")
    return render_form(request, "arena/defaults.html", {"form": form})
