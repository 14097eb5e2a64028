from decimal import Decimal

from providers.catalogue import choices
from providers.connections import actions

PRICE = {"input_price": "3", "output_price": "7"}


def test_a_model_typed_in_any_case_is_the_listed_one(user, local):
    assert str(choices.resolve(user, "LOCAL/Alpha")) == "local/alpha"


def test_a_correction_is_one_and_the_same_in_any_case(user, owner, local):
    owner.post("/providers/model/?model=local/ALPHA", PRICE)

    [in_picker] = [each for each in choices.choices_on([local]) if each.model_id.lower() == "alpha"]
    assert in_picker.facts.price.output == choices.resolve(user, "local/Alpha").facts.price.output == 7
    assert owner.get("/providers/model/?model=local/Alpha").context["form"].initial["input_price"] == "3"

    owner.post("/providers/model/?model=local/aLPHA", {"reset": "1"})

    assert not local.corrections.exists()


def test_a_correction_made_before_its_model_was_listed_follows_the_list(user, local):
    local.corrections.create(model_id="ALPHA", input_price=Decimal(3), output_price=Decimal(7))

    actions.refresh_models(local, user.pk)

    assert choices.resolve(user, "local/ALPHA").facts.price.output == 7
    assert [each.model_id for each in local.corrections.all()] == ["alpha"]
