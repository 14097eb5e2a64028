from django import template

from accounts.models import User
from arena.chats.forms import DefaultsForm
from arena.models import Chat, Exchange, Profile
from providers.catalogue.fields import ModelPicker

register = template.Library()


@register.simple_tag
def defaults_form(user: User) -> DefaultsForm:
    return DefaultsForm(None, Profile.of(user))


@register.simple_tag
def model_picker(user: User, model: str | None, form_id: str) -> str:
    """The picker in a chat's header, whose form stands elsewhere on the page."""
    picker = ModelPicker()
    picker.user = user
    return picker.render("model", model, {"form": form_id, "aria-label": "Model"})


@register.filter
def where_found(chat: Chat) -> str:
    """The address of a search's result: its message, if it was found in one."""
    number = getattr(chat, "found_at", None)
    return (Exchange(chat=chat, number=number) if number else chat).get_absolute_url()
