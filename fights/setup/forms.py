import math
from decimal import Decimal
from typing import Any

from django import forms

from common.fields import LenientDecimalField
from fights.fields import long_text, max_tokens_field
from fights.limits import MAX_FIGHTERS, MAX_ROUNDS
from fights.modes import MODES, Mode
from fights.modes.base import Progress
from providers.catalogue.fields import PicksModels, PricedModelField
from providers.facts import to_nanos
from providers.prompts import EFFORTS
from streams.limits import MAX_BUDGET_USD, MAX_SECONDS

DEFAULT_BUDGET_USD = Decimal(5)
MAX_MINUTES = MAX_SECONDS // 60
MAX_TEXT = 20_000
NAMES = [
    "Red",
    "Blue",
    "Green",
    "Gold",
    "Violet",
    "Teal",
    "Amber",
    "Rose",
    "Olive",
    "Indigo",
    "Umber",
    "Slate",
]
POSITIONS = ["For", "Against"]


def default_mode(fighter_count: int) -> Mode:
    return MODES["duel" if fighter_count <= 2 else "free-for-all"]


def count_problem(mode: Mode, fighter_count: int) -> str:
    counts = mode.fighter_counts
    if fighter_count in counts:
        return ""
    allowed = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else f"exactly {counts[0]}"
    return f"The mode “{mode.name}” takes {allowed} fighters, and this fight has {fighter_count}."


def rounds_problem(mode: Mode, fighter_count: int, max_rounds: int) -> str:
    total = mode.total_rounds(Progress(fighter_count, max_rounds))
    if total <= MAX_ROUNDS:
        return ""
    stages = total // max_rounds
    return (
        f"{stages} stages of {max_rounds} rounds make {total}, and the hard limit is {MAX_ROUNDS} rounds. "
        f"Choose {MAX_ROUNDS // stages} or fewer."
    )


class FighterForm(PicksModels, forms.Form):
    model = PricedModelField()
    name = forms.CharField(max_length=40, required=False)
    position = long_text(1, max_length=MAX_TEXT, required=False)
    persona = long_text(
        2, max_length=2000, required=False, help_text="How it speaks. Up to 2,000 characters."
    )
    temperature = LenientDecimalField(min_value=0, max_value=2, required=False, help_text="0 to 2.")
    effort = forms.ChoiceField(label="Reasoning effort", choices=[("", "Default"), *EFFORTS], required=False)
    max_tokens = max_tokens_field()

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].replace("\N{ZERO WIDTH SPACE}", " ").split())


class BaseFighterFormSet(forms.BaseFormSet):
    default_error_messages = {
        "too_few_forms": "A fight needs at least 2 fighters.",
        "too_many_forms": f"The hard limit is {MAX_FIGHTERS} fighters.",
    }

    @classmethod
    def get_default_prefix(cls) -> str:
        return "fighters"

    @property
    def filled(self) -> list[Any]:
        return [form for form in self.forms if form.has_changed() or not form.empty_permitted]

    def clean(self) -> None:
        taken = {"draw"}
        for form in self.filled:
            if name := form.cleaned_data.get("name"):
                if name.casefold() in taken:
                    form.add_error("name", "Each fighter needs a name of its own, and none may be “draw”.")
                taken.add(name.casefold())
        for seat, form in enumerate(self.filled):
            entered = form.cleaned_data
            if not entered.get("name"):
                entered["name"] = next(name for name in NAMES[seat:] + NAMES if name.casefold() not in taken)
                taken.add(entered["name"].casefold())
        if len(self.filled) == 2:
            self._take_sides([form.cleaned_data for form in self.filled])

    def _take_sides(self, pair: list[dict[str, Any]]) -> None:
        for seat, entered in enumerate(pair):
            if not entered.get("position"):
                is_taken = (
                    pair[1 - seat].get("position", "").casefold().rstrip(".") == POSITIONS[seat].casefold()
                )
                entered["position"] = POSITIONS[1 - seat if is_taken else seat]


FighterFormSet = forms.formset_factory(
    FighterForm,
    BaseFighterFormSet,
    extra=0,
    min_num=2,
    max_num=MAX_FIGHTERS,
    absolute_max=MAX_FIGHTERS,
    validate_min=True,
    validate_max=True,
)


class FightForm(PicksModels, forms.Form):
    topic = long_text(2, label="The question", max_length=MAX_TEXT)
    mode = forms.ChoiceField(choices=[(slug, mode.name) for slug, mode in MODES.items()], required=False)
    max_rounds = forms.IntegerField(
        label="Rounds",
        required=False,
        min_value=1,
        max_value=MAX_ROUNDS,
        help_text=f"At most {MAX_ROUNDS}.",
        error_messages={"max_value": f"The hard limit is {MAX_ROUNDS} rounds."},
    )
    budget_usd = LenientDecimalField(
        label="Budget in dollars",
        required=False,
        initial=DEFAULT_BUDGET_USD,
        min_value=0,
        max_value=MAX_BUDGET_USD,
        decimal_places=9,
        help_text=f"At most ${MAX_BUDGET_USD}.",
        error_messages={"max_value": f"The hard limit is ${MAX_BUDGET_USD}."},
    )
    max_minutes = LenientDecimalField(
        label="Minutes",
        required=False,
        initial=MAX_MINUTES,
        min_value=Decimal("0.01"),
        max_value=MAX_MINUTES,
        help_text=f"At most {MAX_MINUTES}. Pauses do not count.",
        error_messages={"max_value": f"The hard limit is {MAX_MINUTES} minutes (1 hour)."},
    )
    referee_model = PricedModelField(
        label="Referee",
        required=False,
        help_text="Pick a model that is not fighting. Left blank, the first fighter's model judges itself.",
    )

    def __init__(self, *args: Any, fighters: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fighters = fighters
        if self.is_bound:
            mode = MODES.get(self.data.get("mode", ""))
            self.fields["referee_model"].disabled = not (mode and mode.has_referee)

    def clean(self) -> None:
        count, entered = len(self.fighters.filled), self.cleaned_data
        if "mode" not in entered or count < 2:
            return
        mode = MODES.get(entered["mode"]) or default_mode(count)
        entered["mode"] = mode.slug
        if problem := count_problem(mode, count):
            self.add_error("mode", problem)
        elif "max_rounds" in entered:
            entered["max_rounds"] = entered["max_rounds"] or mode.fair_rounds(count)
            if problem := rounds_problem(mode, count, entered["max_rounds"]):
                self.add_error("max_rounds", problem)

    @property
    def budget_nanos(self) -> int:
        budget = self.cleaned_data["budget_usd"]
        return to_nanos(DEFAULT_BUDGET_USD if budget is None else budget)

    @property
    def max_seconds(self) -> int:
        return math.ceil((self.cleaned_data["max_minutes"] or MAX_MINUTES) * 60)
