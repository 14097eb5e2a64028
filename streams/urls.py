from django.urls import path

from streams.money import views

app_name = "streams"
urlpatterns = [
    path("settings/credits/", views.credit_statement, name="credits"),
    path("settings/spend/", views.spend, name="spend"),
]
