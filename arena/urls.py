from django.urls import include, path

from arena.views import chats, comparisons, held_files, merging, passages, profile, sending, versions

app_name = "arena"
of_chat = [
    path("", chats.detail, name="chat"),
    path("settings/", chats.settings, name="settings"),
    path("delete/", chats.delete, name="delete"),
    path("export.json", chats.export_json, name="export_json"),
    path("export.md", chats.export_markdown, name="export_markdown"),
    path("send/", sending.send, name="send"),
    path("discard/", sending.discard, name="discard"),
    path("stop/", sending.stop, name="stop"),
    path("regenerate/", sending.regenerate, name="regenerate"),
    path("edit/", sending.edit, name="edit"),
    path("versions/<int:exchange_id>/", versions.of_exchange, name="version"),
    path("proposals/<uuid:proposal_id>/", sending.decide, name="decide"),
    path("replies/<uuid:reply_id>/sent/", sending.sent, name="sent"),
    path("replies/<uuid:reply_id>/text/", sending.reply_text, name="reply_text"),
    path("replies/<uuid:reply_id>/versions/", versions.of_column, name="column_version"),
    path("images/<uuid:image_id>/", sending.image, name="image"),
    path("files/", held_files.index, name="files"),
    path("files/<uuid:file_id>/remove/", held_files.take_out, name="take_out"),
    path("files/<uuid:file_id>/sent/<int:question_id>/", held_files.excerpt, name="excerpt"),
    path("arena/", comparisons.arena, name="arena"),
    path("threads/", comparisons.set_threads, name="threads"),
    path("follow-up/", comparisons.follow_up, name="follow_up"),
    path("merge/", merging.merge, name="merge"),
    path("retry/", comparisons.retry, name="retry"),
    path("promote/", comparisons.promote, name="promote"),
]
of_comparison = [
    path("", comparisons.detail, name="comparison"),
    path("judge/", comparisons.judge, name="judge"),
    path("reveal/", comparisons.reveal, name="reveal"),
    path("rank/", comparisons.rank, {"ranked": True}, name="rank"),
    path("unrank/", comparisons.rank, {"ranked": False}, name="unrank"),
    path("note/", comparisons.save_note, name="save_note"),
]
urlpatterns = [
    path("chats/", chats.index, name="index"),
    path("chats/new/", chats.new, name="new"),
    path("chats/new/arena/", comparisons.new_arena, name="new_arena"),
    path("chats/mentions/", sending.mentions, name="mentions"),
    path("chats/passages/", passages.preview, name="passages"),
    path("chats/defaults/", profile.defaults, name="defaults"),
    path("chats/<uuid:chat_id>/", include(of_chat)),
    path("comparisons/", comparisons.index, name="comparisons"),
    path("comparisons/<uuid:comparison_id>/", include(of_comparison)),
    path("memory/", profile.memory, name="memory"),
]
