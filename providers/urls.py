from django.urls import path

from providers.connections import views

app_name = "providers"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("model/", views.edit_model, name="edit_model"),
    path("model/price/", views.price, name="price"),
    path("picker/", views.picker, name="picker"),
    path("picker/chosen/", views.chosen, name="chosen"),
    path("<uuid:connection_id>/", views.detail, name="detail"),
    path("<uuid:connection_id>/edit/", views.edit, name="edit"),
    path("<uuid:connection_id>/refresh/", views.refresh, name="refresh"),
    path("<uuid:connection_id>/remove/", views.remove, name="remove"),
]
