from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from accounts.http import UserRequest
from common.http import posted, render_form
from fights.branching import branches, orders
from fights.debate.forms import BranchForm, ModelChangeForm
from fights.orders import roles_and_models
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


@login_required
def change_model(request: UserRequest, fight_id: UUID, number: int) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    orders.require_new_branch(fight)
    ordered = roles_and_models(fight)
    if not 1 <= number <= len(ordered):
        raise Http404
    role, row = ordered[number - 1]
    form = ModelChangeForm(posted(request), initial={"model": row.model}, user=request.user)
    if form.is_valid():
        with form.showing_faults():
            orders.substitute(fight, row, form.cleaned_data["model"])
            return redirect(fight)
    return render_form(
        request, "fights/branch/change_model.html", {"fight": fight, "form": form, "role": role}
    )
