from django.urls import path

from streams import trials
from streams.money import views

app_name = "streams"
urlpatterns = [
    path("providers/<uuid:connection_id>/test/", trials.test_connection, name="test_connection"),
    path("settings/credits/", views.credit_statement, name="credits"),
    path("settings/spend/", views.spend, name="spend"),
]
