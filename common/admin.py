from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from common.forms import EditorForm
from common.versions import require_version, version_of


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class EditorAdmin(admin.ModelAdmin):
    """Warns of a change made since the page was opened, to the row or to its inlines."""

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        formsets = self.get_formsets_with_inlines(request, obj) if obj else []
        inline_rows = [
            form.initial for formset, _ in formsets for form in formset(instance=obj).initial_forms
        ]

        class Form(self.form, EditorForm):  # type: ignore[name-defined]
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs)
                self.initial["version"] = version_of(self.initial, inline_rows) if obj else ""

            def clean(self) -> Any:
                with self.showing_faults():
                    require_version(self.opened, self.initial["version"], "This", request.path)
                return super().clean()

        return super().get_form(request, obj, change, **{"form": Form} | kwargs)
