from django.urls import path

from streams.money import views
from streams.trials import views as trials

app_name = "streams"
urlpatterns = [
    path("providers/<uuid:connection_id>/test/", trials.test_connection, name="test_connection"),
    path("providers/<uuid:connection_id>/test/full/", trials.new_full_test, name="new_full_test"),
    path("providers/tests/<uuid:test_id>/", trials.show_full_test, name="full_test"),
    path("providers/tests/<uuid:test_id>/report.txt", trials.full_test_report, name="full_test_report"),
    path("providers/tests/<uuid:test_id>/stop/", trials.stop_full_test, name="stop_full_test"),
    path("settings/credits/", views.credit_statement, name="credits"),
    path("settings/spend/", views.spend, name="spend"),
]
