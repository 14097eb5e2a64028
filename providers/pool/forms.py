from django import forms

from providers.connections import pooled_keys
from providers.connections.destination_form import DestinationForm
from providers.models import Connection, Observation, PooledConnection
from providers.vendors import BUILTIN, VENDORS


class PooledConnectionForm(forms.ModelForm, DestinationForm):
    max_parallel = forms.IntegerField(
        label="Calls at once", min_value=1, max_value=1000, initial=12, help_text="For all users together."
    )

    class Meta:
        model = PooledConnection
        fields = [
            "name",
            "vendor",
            "base_url",
            "dialect",
            "api_key",
            "headers",
            "remove_headers",
            "max_parallel",
        ]
        help_texts = {"name": "Only staff see it."}

    def clean_name(self) -> str:
        name = self.cleaned_data["name"].lower()
        others = Connection.objects.filter(owner=None, name=name).exclude(pk=self.instance.id)
        if name == BUILTIN or others.exists():
            raise forms.ValidationError("That name is taken.")
        return name

    def clean(self) -> None:
        self.check_headers(
            self.instance, has_key=self.instance.uses_key or bool(self.cleaned_data.get("api_key"))
        )
        if self.errors or self.cleaned_data["api_key"]:
            return
        if self.instance.uses_key and self.destination != self.instance.key_destination:
            self.add_error("api_key", "The stored key goes only where it was first sent. Enter it again.")
        elif not self.instance.uses_key and VENDORS[self.cleaned_data["vendor"]].needs_key:
            self.add_error("api_key", "This vendor needs a key.")

    def save(self, commit: bool = True) -> PooledConnection:
        if key := self.cleaned_data["api_key"]:
            pooled_keys.seal_key(self.instance, key)
        if self.cleaned_data["headers"] or self.cleaned_data["remove_headers"]:
            pooled_keys.seal_headers(self.instance, self.cleaned_data["headers"])
        if {"vendor", "base_url", "dialect"} & set(self.changed_data):
            Observation.objects.filter(connection=self.instance.id).delete()
        return super().save(commit)
