from django import forms

from providers.catalogue.fields import PicksModels, PricedModelField


class LedgerForm(PicksModels, forms.Form):
    model = PricedModelField(label="The model that reads it")
