from django.db import models


class RefreshedTable(models.Model):
    """The table of models as `refresh_model_table` last cut it. It is here so that every process sees it."""

    cut_at = models.DateTimeField(auto_now_add=True)
    vendors = models.JSONField()

    def __str__(self) -> str:
        return f"Table of {self.cut_at}"
