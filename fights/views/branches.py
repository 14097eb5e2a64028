from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect

from accounts.http import UserRequest
from common.http import posted, render_form
from fights.branching import branches
from fights.debate.forms import BranchForm
from fights.views.access import owned_fight


@login_required
def branch(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    branches.require_speeches(fight)
    form = BranchForm(posted(request), initial={"round": fight.latest_round()})
    if form.is_valid():
        with form.showing_faults():
            page = branches.create_branch(fight, form.cleaned_data["round"]).get_absolute_url()
            return redirect(f"{page}#ending" if request.htmx else page)
    return render_form(request, "fights/branch/form.html", {"fight": fight, "form": form})
