from django.urls import path

from rankings.reliability import views

app_name = "reliability"
urlpatterns = [
    path("", views.page, name="page"),
    path("export.csv", views.export, name="export"),
]
