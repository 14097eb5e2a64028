import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.storage import Full, shares_of
from common.database import run_and_release
from common.refusals import Invalid
from files import limits, reading, store
from files.documents import Document, Part
from files.models import Content, File, Original, Passage
from tests.notes.files import zipped
from tests.support.waiting import wait_until

HTMX = {"HX-Request": "true"}


def test_the_text_comes_back_exactly_as_it_was_read(user, monkeypatch):
    parts = (
        Part("page 1", "  Indented.\n\n\n" + "A sentence. " * 500),
        Part("page 2", ""),
        Part("page 2", "茶"),
    )
    monkeypatch.setattr(reading, "read", lambda *given: Document("PDF", parts, "page", ("A chart.",)))

    file = store.store(user, "a.pdf", b"%PDF")

    assert tuple(file.content.parts()) == parts
    assert (str(file.content), file.content.omissions) == ("PDF, 3 pages", ["A chart."])
    assert file.size_in_words == "3 pages · about 1,600 tokens"


def test_the_same_bytes_are_read_and_stored_once_for_each_owner(user, stranger, monkeypatch):
    first, theirs = store.store(user, "a.txt", b"Words."), store.store(stranger.user, "a.txt", b"Words.")
    monkeypatch.delattr(reading, "read")

    second = store.store(user, "copy of a.TXT", b"Words.")

    assert first.content == second.content != theirs.content
    store.release([first.pk, theirs.pk])
    assert bytes(Original.objects.get().data) == b"Words."
    store.release([second.pk])
    assert [model.objects.count() for model in (File, Content, Original, Passage)] == [0, 0, 0, 0]


def test_private_comments_are_left_out_of_markdown_alone_or_in_a_zip_and_of_nothing_else(user):
    note = b"Offer 900.%%Up to 950.%%"
    alone = store.store(user, "Plan.MD", note).content
    packed = store.store(user, "vault.zip", zipped({"Plan.md": note, "Plan.txt": note})).content

    assert [part.text for part in alone.parts() + packed.parts()] == [
        "Offer 900.",
        "Offer 900.",
        note.decode(),
    ]
    assert "private" in alone.omissions[0]
    assert bytes(alone.original.data) == note
    assert store.store(user, "Plan.txt", note).content.omissions == []


def test_only_old_uploads_that_nothing_uses_are_swept(user, owner, local):
    owner.post(
        "/chats/new/", {"model": "local/alpha", "prompt": "Hi", "files": SimpleUploadedFile("sent.txt", b"A")}
    )
    store.store(user, "old.txt", b"B")
    File.objects.update(created_at=timezone.now() - timedelta(days=store.UNUSED_DAYS, minutes=1))
    store.store(user, "new.txt", b"C")

    store.sweep()

    assert [file.name for file in File.objects.all()] == ["sent.txt", "new.txt"]
    assert Content.objects.count() == 2


def test_files_count_toward_the_quota(user, settings):
    settings.STORAGE_BYTES = 100_000
    store.store(user, "a.txt", b"word " * 4000)

    with pytest.raises(Full, match="delete some chats and fights that have files"):
        store.store(user, "b.txt", b"more " * 4000)

    assert shares_of(user.pk)[0].name == "Files"
    assert Content.objects.count() == 1


def test_anothers_file_cannot_be_used(user, stranger):
    with pytest.raises(Invalid, match="no longer there"):
        store.owned(user, [store.store(stranger.user, "a.txt", b"Theirs.").pk])


def test_a_page_can_follow_a_reading_to_its_end_and_nobody_else_can(owner, stranger, monkeypatch):
    ticket, seen = uuid4(), []

    def read(name, data, on_progress, owner_id):
        on_progress(3, 10)
        seen.extend(client.get(f"/files/progress/{ticket}/").json() for client in (owner, stranger))
        return Document("PDF", (Part("page 1", "Text"),), "page", ("Page 2 is a scan.",))

    monkeypatch.setattr(reading, "read", read)
    upload = {"file": SimpleUploadedFile("<b>.pdf", b"%PDF"), "ticket": ticket}

    chip = owner.post("/files/new/", upload, headers=HTMX).text

    assert [(each.get("done"), each.get("total")) for each in seen] == [(3, 10), (None, None)]
    assert all(part in chip for part in ["&lt;b&gt;.pdf", "1 page · about", "Page 2 is a scan."])
    assert owner.get(f"/files/progress/{ticket}/").json()["file_id"] == str(File.objects.get().pk)


def test_a_refusal_names_the_file_and_outlasts_a_reload(owner):
    ticket = uuid4()

    response = owner.post(
        "/files/new/", {"file": SimpleUploadedFile("cut.pdf", b"%PDF-1.7 cut"), "ticket": ticket}
    )

    assert response.status_code == 400
    assert "“cut.pdf” was not attached" in response.text
    assert "damaged" in owner.get(f"/files/progress/{ticket}/").json()["refusal"]
    assert not File.objects.exists()


def test_the_original_is_only_ever_a_download(user, owner):
    file = store.store(user, "page.txt", b"<script>1</script>")

    response = owner.get(f"{file.get_absolute_url()}original/")

    assert response.content == b"<script>1</script>"
    assert response["Content-Disposition"].startswith("attachment")
    assert "<script>1" not in owner.get(file.get_absolute_url()).text


def test_one_users_slow_files_leave_a_reader_for_others(user, stranger, monkeypatch):
    begun, may_end = [], threading.Event()

    def read_apart(source):
        if source.name == "slow.pdf":
            begun.append(source)
            may_end.wait(60)
        return Document("PDF", (Part("page 1", "Rent"),), "page")

    def upload(owner, name, number):
        return threads.submit(run_and_release, lambda: store.store(owner, name, b"%%PDF-%d" % number))

    monkeypatch.setattr(reading, "_read_apart", read_apart)
    with ThreadPoolExecutor(9) as threads:
        slow = [upload(user, "slow.pdf", number) for number in range(8)]
        try:
            wait_until(lambda: len(begun) >= limits.READERS_AT_ONCE - 1)
            assert upload(stranger.user, "quick.pdf", 0).result(10).name == "quick.pdf"
        finally:
            may_end.set()

    assert len({each.result().content_id for each in slow}) == 8
