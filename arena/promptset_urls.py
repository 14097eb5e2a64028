from django.urls import include, path

from arena.views import judging, promptsets

app_name = "promptsets"
one_set = [
    path("", promptsets.detail, name="detail"),
    path("progress/", promptsets.progress, name="progress"),
    path("cost/", promptsets.cost, name="cost"),
    path("start/", promptsets.start, name="start"),
    path("resume/", promptsets.start, name="resume"),
    path("trial/", promptsets.start, {"trial": True}, name="trial"),
    path("columns/", promptsets.columns, name="columns"),
    path("settings/", promptsets.change_settings, name="settings"),
    path("rerun/", promptsets.rerun, name="rerun"),
    path("grade/", judging.grade, name="grade"),
    path("ungrade/", judging.dismiss_judge, name="ungrade"),
    path("mark/", judging.overrule, name="mark"),
    path("sent/<uuid:reply_id>/", judging.sent, name="sent"),
    path("export.json", promptsets.export_json, name="export_json"),
    path("stop/", promptsets.stop, name="stop"),
    path("add/", promptsets.add_model, name="add_model"),
    path("remove-<int:entrant_id>/", promptsets.remove_model, name="remove_model"),
    path("reveal/", promptsets.reveal, name="reveal"),
    path("rank/", promptsets.rank, {"is_ranked": True}, name="rank"),
    path("unrank/", promptsets.rank, {"is_ranked": False}, name="unrank"),
    path("note/", promptsets.save_as_note, name="note"),
    path("delete/", promptsets.delete, name="delete"),
    path("export.csv", promptsets.export_csv, name="export_csv"),
    path("judge/", judging.next_prompt, name="next_prompt"),
    path("<int:number>/", judging.prompt, name="prompt"),
    path("<int:number>/judge/", judging.judge, name="judge"),
]
urlpatterns = [
    path("", promptsets.index, name="index"),
    path("new/", promptsets.new, name="new"),
    path("<uuid:set_id>/", include(one_set)),
]
