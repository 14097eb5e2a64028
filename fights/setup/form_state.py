"""The set-up form between submissions: its first values, and how it changes shape as it is filled in."""

import secrets
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import cycle, islice, zip_longest
from typing import Any

from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from accounts.models import User
from common.http import whole_number
from fights.limits import MAX_FIGHTERS, MAX_ROUNDS
from fights.models import Fight
from fights.modes import MODES, Mode
from fights.setup import forms, specs, topics
from fights.setup.human import is_me, seating_problem
from fights.setup.options import OPTIONS
from fights.setup.specs import count_problem, default_mode, rounds_problem
from fights.setup.suggestions import last_ledger_model, last_models, ledger_model_among, neutral_model
from providers.catalogue.suggestions import suggested_pair
from providers.facts import to_usd
from providers.vendors import ME

PUBLIC_TERMS = ["topic", "mode", "max_rounds", "length"]
PUBLIC_PARTS = ["name", "position", "persona"]
NO_ABLE_FIGHTER = "none"  # Tells a proposal that is empty so far from a field that the owner cleared.


@dataclass
class FormState:
    """The form's values as they would be typed. Nothing here has been validated."""

    user: User
    values: dict[str, Any] = field(default_factory=dict)
    fighters: list[dict[str, Any]] = field(default_factory=list)
    # The same through reshaping and Back, so that saving again changes the draft that was saved before.
    form_id: str = field(default_factory=secrets.token_hex)

    @classmethod
    def posted(cls, user: User, data: QueryDict) -> "FormState":
        count = whole_number(data.get("fighters-TOTAL_FORMS"), MAX_FIGHTERS) or 0
        fighters = [
            {name: data.get(f"fighters-{seat}-{name}", "") for name in forms.FighterForm.base_fields}
            for seat in range(count)
        ]
        values = {
            name: each.widget.value_from_datadict(data, MultiValueDict(), name)
            for name, each in forms.FightForm.base_fields.items()
            if name in data
        }
        values |= {name: data.get(name, "") for name in ["proposed_referee", "proposed_ledger", "every_side"]}
        return cls(user, values, fighters, data.get("form_id") or secrets.token_hex())

    @classmethod
    def of(cls, fight: Fight) -> "FormState":
        values = {
            "topic": fight.topic,
            "mode": fight.mode,
            "max_rounds": fight.max_rounds,
            "budget_usd": f"{to_usd(fight.run.budget_nanos):f}",
            "max_minutes": f"{Decimal(fight.run.max_seconds * 100 // 60) / 100:f}",
        } | {option.name: option.as_typed(fight) for option in OPTIONS}
        values["memo"] = bool(values["memo_model"])
        if values["memo"] and len(models := {each.model for each in fight.fighters.all()}) == 1:
            values["every_side"] = models.pop()
        if fight.rules.has_referee:
            values["referee_model"] = fight.referee.model
        names = forms.FighterForm.base_fields
        return cls(
            fight.owner,
            values,
            [{name: getattr(each, name) for name in names} for each in fight.fighters.all()],
        )

    @classmethod
    def for_reader(cls, fight: Fight, user: User) -> "FormState":
        """Only what its page shows everyone, and no model, so the reader's own take the seats."""
        whole = cls.of(fight)
        state = cls(user, {name: whole.values[name] for name in PUBLIC_TERMS if name in whole.values})
        state._seat(len(whole.fighters))
        for own, theirs in zip(state.fighters, whole.fighters, strict=True):
            own |= {name: theirs[name] for name in PUBLIC_PARTS}
        return state

    @property
    def mode(self) -> Mode:
        return MODES.get(self.values.get("mode", "")) or default_mode(len(self.fighters))

    @property
    def rounds(self) -> int:
        typed = whole_number(self.values.get("max_rounds"), MAX_ROUNDS)
        return typed or self.mode.fair_rounds(len(self.fighters))

    def reshape(self, action: str) -> None:
        """`action` is what the form sends: `add`, `remove-<seat>`, `sit-<seat>`, `mode` or `memo`."""
        counts, wanted = self.mode.fighter_counts, len(self.fighters)
        if action == "add":
            wanted = min(wanted + 1, MAX_FIGHTERS)
        elif action.startswith("remove-"):
            self.fighters = [each for seat, each in enumerate(self.fighters) if action != f"remove-{seat}"]
            wanted = len(self.fighters)
        elif action.startswith("sit-"):
            self._sit(action.removeprefix("sit-"))
        elif action == "mode":
            wanted = max(wanted, self.mode.usual_count)
            while len(self.fighters) > counts[-1] and not _has_words(self.fighters[-1]):
                self.fighters.pop()
                wanted = len(self.fighters)
        seated = 0 if action == "memo" else len(self.fighters)
        self._seat(max(wanted, counts[0]))
        if self.values.get("memo"):
            self._put_one_model_on_every_side(seated)
        elif action == "memo":
            self.values |= {"memo_model": "", "judge_model": [], "every_side": ""}
        self._propose_ledger()
        if self.mode.has_referee and self.values.get("referee_model", "") == self.values.get(
            "proposed_referee", ""
        ):
            referee = neutral_model(self.user, self._models)
            self.values["referee_model"] = self.values["proposed_referee"] = referee

    def context(self, data: QueryDict | None = None) -> dict[str, Any]:
        """The forms, bound if there is `data`, and what the page says around them."""
        mode, count = self.mode, len(self.fighters)
        initial = self.values | {"mode": mode.slug}
        fighters = forms.FighterFormSet(
            data, initial=self.fighters if data is None else None, form_kwargs={"user": self.user}
        )
        form = forms.FightForm(
            data, initial=initial if data is None else None, user=self.user, fighters=fighters
        )
        form.fields["max_rounds"].label = mode.rounds_label
        form.fields["max_rounds"].widget.attrs["placeholder"] = mode.fair_rounds(count)
        sides = topics.with_sides(
            self.values.get("topic", ""), [each.get("position", "") for each in self.fighters]
        )
        for seat, (each, side) in enumerate(zip_longest(fighters, sides[: len(fighters)])):
            each.fields["name"].widget.attrs["placeholder"] = specs.NAMES[seat]
            blank = "Your own choice" if each.is_human else mode.open_position
            each.fields["position"].widget.attrs |= {"placeholder": side or blank, "data-open": blank}
        problem = count_problem(mode, count) or rounds_problem(mode, count, self.rounds)
        problem = problem or seating_problem(mode, self._models)
        names = [each.get("name") or name for each, name in zip(self.fighters, specs.NAMES, strict=False)]
        return {
            "form": form,
            "fighters": fighters,
            "modes": MODES.values(),
            "mode": mode,
            "proposed_referee": self.values.get("proposed_referee", ""),
            "proposed_ledger": self.values.get("proposed_ledger", ""),
            "referee_model": self.values.get("referee_model", ""),
            "every_side": self.values.get("every_side", ""),
            "form_id": self.form_id,
            "can_add": count < mode.fighter_counts[-1],
            "can_remove": count > mode.fighter_counts[0],
            "problem": problem,
            "turns": [] if problem else list(zip(names, mode.turn_counts(count, self.rounds), strict=True)),
        }

    @property
    def _models(self) -> list[str]:
        return [each.get("model", "") for each in self.fighters]

    def _propose_ledger(self) -> None:
        """A proposed model follows the fighters, until the owner picks another or clears it."""
        if "ledger_model" in self.values:
            follows = (self.values["ledger_model"] or NO_ABLE_FIGHTER) == self.values.get("proposed_ledger")
        elif last := last_ledger_model(self.user):
            self.values["ledger_model"] = last
            follows = last == ledger_model_among(self.user, last_models(self.user))
        else:
            follows = bool(self.values.get("ledger"))  # From the links under "Learn a subject".
        if follows:
            model = ledger_model_among(self.user, self._models)
            self.values |= {"ledger_model": model, "proposed_ledger": model or NO_ABLE_FIGHTER}

    def _seat(self, count: int) -> None:
        if len(self.fighters) < count:
            self.fighters += [{"model": model} for model in self._usual_models(count)[len(self.fighters) :]]

    def _put_one_model_on_every_side(self, seated: int) -> None:
        """New seats get the first model, and the others follow it until they are given one of their own."""
        first, *others = [each for each in self.fighters if not is_me(each.get("model"))] or [{}]
        for each in others:
            is_new = any(each is new for new in self.fighters[seated:])
            if is_new or each.get("model", "") in ("", self.values.get("every_side")):
                each["model"] = first.get("model", "")
        self.values["every_side"] = first.get("model", "")

    def _sit(self, wanted: str) -> None:
        """The owner takes this seat, and leaves the one that they had."""
        for seat, model in enumerate(self._usual_models(len(self.fighters))):
            if is_me(self.fighters[seat].get("model")):
                self.fighters[seat]["model"] = model
            elif str(seat) == wanted:
                self.fighters[seat]["model"] = ME

    def _usual_models(self, count: int) -> list[str]:
        models = last_models(self.user) or suggested_pair(self.user) or [""]
        return list(islice(cycle(models), count))


def _has_words(fighter: dict[str, Any]) -> bool:
    return any(value for name, value in fighter.items() if name != "model")
