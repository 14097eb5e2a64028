from django.urls import path

from files import views

app_name = "files"
urlpatterns = [
    path("new/", views.upload, name="upload"),
    path("progress/<uuid:ticket>/", views.progress, name="progress"),
    path("<uuid:file_id>/", views.detail, name="detail"),
    path("<uuid:file_id>/chip/", views.chip, name="chip"),
    path("<uuid:file_id>/original/", views.original, name="original"),
    path("<uuid:file_id>/discard/", views.discard, name="discard"),
]
