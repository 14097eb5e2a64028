from django.urls import path

from fights.views import branches, controls, public, reading, seat, setup
from fights.views import ledger as ledger_views

app_name = "fights"
urlpatterns = [
    path("", reading.index, name="index"),
    path("<uuid:fight_id>/prompts/<uuid:reply_id>/", reading.prompt, name="prompt"),
    path("<uuid:fight_id>/export.md", reading.export_markdown, name="export_markdown"),
    path("<uuid:fight_id>/", reading.detail, name="detail"),
    path("<uuid:fight_id>/export.json", reading.export_json, name="export_json"),
    path("new/", setup.new, name="new"),
    path("prefill/", setup.prefill, name="prefill"),
    path("<uuid:fight_id>/edit/", setup.edit, name="edit"),
    path("<uuid:fight_id>/copy/", setup.copy, name="copy"),
    path("<uuid:fight_id>/rematch/", setup.rematch, name="rematch"),
    path("<uuid:fight_id>/delete/", controls.delete, name="delete"),
    path("<uuid:fight_id>/ask/", controls.ask, name="ask"),
    path("<uuid:fight_id>/speak/", seat.speak, name="speak"),
    path("<uuid:fight_id>/speak/unsent/", seat.keep_unsent, name="keep_unsent"),
    path("<uuid:fight_id>/branch/", branches.branch, name="branch"),
    path("<uuid:fight_id>/more/", controls.more_rounds, name="more_rounds"),
    path("<uuid:fight_id>/fighters/<int:seat>/model/", controls.change_model, name="change_model"),
    path("<uuid:fight_id>/fighters/<int:seat>/drop/", controls.drop, name="drop"),
    path("<uuid:fight_id>/referee/model/", controls.change_model, name="change_model"),
    path("<uuid:fight_id>/referee/drop/", controls.drop, name="drop"),
    path("<uuid:fight_id>/start/", controls.start, name="start"),
    path("<uuid:fight_id>/pause/", controls.pause, name="pause"),
    path("<uuid:fight_id>/resume/", controls.resume, name="resume"),
    path("<uuid:fight_id>/stop/", controls.stop, name="stop"),
    path("<uuid:fight_id>/card.png", public.card, name="card"),
    path("<uuid:fight_id>/publish/", public.publish, name="publish"),
    path("<uuid:fight_id>/unpublish/", public.unpublish, name="unpublish"),
    path("<uuid:fight_id>/vote/", public.vote, name="vote"),
    path("<uuid:fight_id>/ledger/", ledger_views.ledger, name="ledger"),
    path("<uuid:fight_id>/ledger/<int:ledger_id>/", ledger_views.version, name="ledger_version"),
    path("<uuid:fight_id>/ledger/cost/", ledger_views.cost, name="ledger_cost"),
    path("<uuid:fight_id>/ledger/progress/", ledger_views.progress, name="ledger_progress"),
    path("<uuid:fight_id>/ledger/resume/", ledger_views.resume, name="ledger_resume"),
    path("<uuid:fight_id>/ledger/stop/", ledger_views.stop, name="ledger_stop"),
]
