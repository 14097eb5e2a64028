from django.core.files.uploadedfile import SimpleUploadedFile


def test_a_note_is_not_overwritten_unawares(api):
    note = api.post("notes", {"title": "Plan", "text": "---\ntags: garden\n---\n    Dig.\r\n"})
    address = f"notes/{note['id']}"
    assert api.get(address)["text"] == "---\ntags: garden\n---\n\n    Dig.\n"
    change = {"title": "Plan", "text": "Sow.", "version": note["version"]}

    assert api.send("PUT", address, change).json()["text"] == "Sow."
    assert api.refusal("PUT", address, change | {"text": "Reap."})[:2] == (409, "changed")
    assert api.send("DELETE", address).status_code == 204
    assert api.get("notes")["count"] == 0


def test_a_file_is_read_or_refused_with_its_cause(api):
    file = api.post("files", {"file": SimpleUploadedFile("plan.md", "Café %%private%%".encode("utf-16"))})
    assert (file["name"], len(file["omissions"])) == ("plan.md", 1)
    assert api.refusal("POST", "files", {"file": SimpleUploadedFile("empty.txt", b"")})[::2] == (400, "file")

    assert api.send("DELETE", f"files/{file['id']}").status_code == 204
    assert api.get("files")["count"] == 0


def test_the_storage_quota_holds(api, settings):
    settings.STORAGE_BYTES = 5000

    assert api.refusal("POST", "notes", {"title": "Long", "text": "word " * 2000})[:2] == (
        409,
        "storage_full",
    )


def test_models_are_listed_with_their_prices(api, local):
    [paid] = api.get("models?q=paid")["items"]

    assert (paid["model"], paid["input_price"], paid["output_price"]) == ("local/paid", "1000", "2000")
    assert api.get("models?q=local+free")["count"] == 4
    assert api.refusal("GET", "spend?month=2026-13") == (400, "invalid", "month")
