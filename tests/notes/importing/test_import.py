import sys
import unicodedata

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from common import jobs
from files import limits as file_limits
from notes import limits
from notes.importing import imports
from notes.models import Import, ImportedFile
from notes.search import find_passages
from tests.common.support import let_leases_lapse, run_jobs
from tests.notes.files import pdf, send, zipped


def texts(user):
    return dict(user.notes.values_list("title", "text"))


def results(user):
    return {file.path: file.result for file in user.note_imports.first().files.all()}


def remark(user, path):
    return user.note_imports.first().files.get(path=path).remark


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    """On a busy machine, a request would hand its last files to a worker."""
    monkeypatch.setattr(imports, "REQUEST_SECONDS", 3600)


@pytest.fixture
def by_workers(monkeypatch):
    monkeypatch.setattr(imports, "SMALL_FILES", 0)


def test_a_few_small_files_can_be_found_as_soon_as_the_post_returns(owner, user):
    files = {
        "Boiler.md": b"Serviced in March.",
        "keys.TXT": b"Under the heron.",
        "RunLease.pdf": pdf("Rent is 900."),
    }

    response = owner.post("/notes/import/", {"files": [SimpleUploadedFile(*file) for file in files.items()]})

    assert "Import finished" in owner.get(response.url).text
    assert texts(user) == {
        "Boiler": "Serviced in March.",
        "keys": "Under the heron.",
        "RunLease": "Rent is 900.",
    }
    assert find_passages(user, "How much is the rent?")[0].title == "RunLease"
    assert not ImportedFile.objects.exclude(content=b"").exists()


def test_a_vault_keeps_its_front_matter_and_loses_its_dot_folders(owner, user):
    vault = {
        "Vault/Work/k.md": "---\ntitle: Kestrel\ntags: [birds, launch]\n---\nShips in May.",
        "Vault/.obsidian/a.md": "settings",
        "Vault/.obsidian/b.md": "settings",
        "__MACOSX/Vault/._k.md": "junk",
        "Vault/cat.png": "picture",
    }

    send(owner, {"vault.zip": zipped(vault)})

    assert texts(user) == {"Kestrel": "Ships in May."}
    assert find_passages(user, "birds")[0].text == "tags: birds, launch\n\nShips in May."
    assert [path for path, result in results(user).items() if result == "skipped"] == [
        "Vault/.obsidian",
        "__MACOSX",
        "Vault/cat.png",
    ]


def test_files_of_one_name_are_separate_notes(owner, user):
    send(owner, [("Work/Plan.md", "a"), ("Home/Plan.md", "b"), ("Home/Plan.md", "c")])

    assert dict(user.notes.values_list("path", "text")) == {
        "Work/Plan.md": "a",
        "Home/Plan.md": "b",
        "Home/Plan (2).md": "c",
    }


def test_a_folder_may_have_more_files_than_django_takes(owner, user):
    send(owner, {f"Folder/{number}.md": "text" for number in range(120)})

    assert user.notes.count() == 120


def test_importing_again_updates_instead_of_doubling(owner, user):
    send(owner, {"V/Été.md": "We saw a walrus on the ice", "V/b.md": "same", "V/c.md": "moved"})
    ids = set(user.notes.values_list("pk", flat=True))
    from_a_mac = unicodedata.normalize("NFD", "V/Été.md")

    send(
        owner,
        {
            "v.zip": zipped(
                {from_a_mac: "We saw a narwhal on the ice", "V/b.md": "same\r\n", "V/Old/c.md": "moved"}
            )
        },
    )

    assert results(user) == {"V/Été.md": "updated", "V/b.md": "unchanged", "V/Old/c.md": "unchanged"}
    assert set(user.notes.values_list("pk", flat=True)) == ids
    assert (len(find_passages(user, "walrus")), len(find_passages(user, "narwhal"))) == (0, 1)


def test_an_import_never_loses_what_was_edited_here(owner, user):
    first, mine, second = (f"The plan, as it stood: {word}" for word in ["first", "mine", "second"])
    send(owner, {"a.md": first})
    owner.post(f"{user.notes.get().get_absolute_url()}edit/", {"title": "a", "text": mine})

    send(owner, {"a.md": first})
    assert texts(user) == {"a": mine}

    report = send(owner, {"a.md": second}).url
    assert texts(user) == {"a": second, "a (as edited here)": mine}

    owner.post(f"{report}undo/")
    assert texts(user) == {"a": mine}


def test_another_users_file_of_the_same_name_is_left_alone(owner, user, stranger):
    send(owner, {"a.md": "mine"})
    send(stranger, {"a.md": "theirs"})

    assert (texts(user), texts(stranger.user)) == ({"a": "mine"}, {"a": "theirs"})


def test_each_bad_file_is_named_with_its_cause_and_the_rest_go_in(owner, user):
    locked_zip = bytearray(zipped({"secret.md": "x"}))
    locked_zip[locked_zip.index(b"PK\x01\x02") + 8] |= 1
    bad = {
        "scan.pdf": (pdf(""), "scanned"),
        "locked.pdf": (pdf("Secret", password="sesame"), "password"),
        "broken.pdf": (b"%PDF-1.4 and no more", "damaged"),
        "broken.zip": (b"PK nothing", "damaged"),
        "empty.zip": (zipped({}), "empty"),
        "photo.txt": (bytes(range(256)) * 4, "not a text file"),
        "long.md": ("x" * (limits.MAX_TEXT + 1), "2,000,000 characters"),
        "letter.docx": (b"PK", "damaged"),
        "letter.doc": (b"\xd0\xcf\x11\xe0", "Save it as .docx"),
    }
    files = {name: content for name, (content, _) in bad.items()}
    files |= {"locked.zip": bytes(locked_zip), "no-printing.pdf": pdf("Open.", "", password="")}

    report = owner.get(send(owner, files).url).text

    assert texts(user) == {"no-printing": "###### page 1\n\nOpen."}
    assert "No text was found on page 2" in remark(user, "no-printing.pdf")
    assert "password" in remark(user, "secret.md")
    for name, (_, cause) in bad.items():
        assert cause in remark(user, name)
        assert name in report


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_FILE_BYTES", 100, "limit for a file"),
        ("MAX_UNPACKED_BYTES", 100, "once unpacked"),
        ("MAX_FILES", 1, "1 files at most"),
        ("MAX_NOTES", 1, "which is the limit"),
    ],
)
def test_a_file_past_a_limit_is_named_and_the_rest_go_in(owner, user, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits if hasattr(limits, limit) else file_limits, limit, value)

    send(owner, {"v.zip": zipped({"fits.md": "small", "over.md": "x" * 101})})

    assert results(user) == {"fits.md": "added", "over.md": "refused"}
    assert cause in remark(user, "over.md")


def test_a_pdf_that_takes_too_long_is_given_up(owner, user, monkeypatch):
    monkeypatch.setattr(file_limits, "MAX_SECONDS", 0)

    send(owner, {"slow.pdf": pdf("Text")})

    assert "seconds to read" in remark(user, "slow.pdf")


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_accented_names_survive_a_zip_that_does_not_state_its_encoding(owner, user, encoding):
    name = "Café.md".encode(encoding)
    placeholder = "x" * len(name)

    send(owner, {"v.zip": zipped({placeholder: "text"}).replace(placeholder.encode(), name)})

    assert texts(user) == {"Café": "text"}


def test_a_long_import_shows_progress_until_a_worker_has_read_it(owner, user, by_workers):
    report = send(owner, {"a.md": "one", "b.md": "two"}).url
    assert "0 of 2 files read" in owner.get(report, headers={"HX-Request": "true"}).text
    assert report in owner.get("/notes/").text

    run_jobs()

    assert texts(user) == {"a": "one", "b": "two"}
    assert owner.get(report, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_what_a_request_has_no_time_for_goes_to_a_worker(owner, user, monkeypatch):
    monkeypatch.setattr(imports, "REQUEST_SECONDS", -1)
    send(owner, {"a.md": "one"})
    assert results(user) == {"a.md": "waiting"}

    run_jobs()

    assert texts(user) == {"a": "one"}


def test_an_import_whose_worker_died_is_finished_by_another(owner, user, by_workers, monkeypatch):
    send(owner, {"a.md": "one", "b.md": "two"})
    merge = imports.merge

    def die_at_the_second(file, **options):
        merge(file, **options)
        if file.path == "b.md":
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(imports, "merge", die_at_the_second)
        run_jobs()
    run_jobs()
    assert not Import.objects.get().is_finished

    let_leases_lapse()
    run_jobs()

    assert Import.objects.get().is_finished
    assert user.notes.count() == 2


def test_a_file_that_keeps_killing_workers_is_refused_and_the_rest_go_in(
    owner, user, by_workers, monkeypatch
):
    send(owner, {"a.md": "one", "b.md": "two"})
    merge = imports.merge
    monkeypatch.setattr(
        imports,
        "merge",
        lambda file, **options: sys.exit() if file.path == "a.md" else merge(file, **options),
    )
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            run_jobs()
        let_leases_lapse()

    run_jobs()

    assert results(user) == {"a.md": "refused", "b.md": "added"}
    assert Import.objects.get().is_finished


def test_a_slow_import_does_not_undo_a_later_one(owner, user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(imports, "SMALL_FILES", 0)
        send(owner, {"a.md": "The plan is old"})
    send(owner, {"a.md": "The plan is new"})

    run_jobs()

    assert texts(user) == {"a": "The plan is new"}


def test_a_stopped_import_reads_no_more(owner, user, by_workers):
    report = send(owner, {"a.md": "one"}).url

    assert owner.post(f"{report}undo/").status_code == 409
    owner.post(f"{report}stop/")
    run_jobs()

    assert (results(user), texts(user)) == ({"a.md": "skipped"}, {})


def test_an_import_is_its_owners_alone(owner, stranger):
    report = send(owner, {"a.md": "one"}).url

    assert stranger.get(report).status_code == 404
    assert [stranger.post(report + command).status_code for command in ["stop/", "undo/"]] == [404, 404]
    assert owner.get(f"{report}undo/").status_code == 405
    assert send(Client(), {"a.md": "one"}).url.startswith("/accounts/login/")


def test_an_import_needs_the_csrf_token(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    client.get("/notes/import/")

    def post(**fields):
        return client.post("/notes/import/", {"files": SimpleUploadedFile("a.md", b"one"), **fields})

    assert (post().status_code, user.notes.count()) == (403, 0)
    assert post(csrfmiddlewaretoken=client.cookies["csrftoken"].value).status_code == 302


def test_no_files_or_half_an_upload_is_refused(owner):
    assert "Choose at least one file" in owner.post("/notes/import/").text
    assert owner.post("/notes/import/").status_code == 400
    cut = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.md"\r\n\r\nhalf'
    assert owner.generic("POST", "/notes/import/", cut, "multipart/form-data; boundary=b").status_code == 400
    assert not Import.objects.exists()
