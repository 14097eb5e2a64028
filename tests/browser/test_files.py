import io
from urllib.parse import parse_qs, urlsplit

import docx
import openpyxl
import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from tests.browser.test_accessibility import faults_of
from tests.browser.test_chat import prompt_box, send
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

FACTS = ["The tenant is Robin.", "Boiler", "Notice is ninety days."]


def picked(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def three_documents():
    word, sheet, pdf = io.BytesIO(), io.BytesIO(), io.BytesIO()
    document = docx.Document()
    document.add_paragraph(FACTS[0])
    document.save(word)
    book = openpyxl.Workbook()
    for row in [("Item", "Cost"), (FACTS[1], 950)]:
        book.active.append(row)
    book.save(sheet)
    canvas = Canvas(pdf)
    for line in ["Terms", FACTS[2]]:
        canvas.drawString(72, 700, line)
        canvas.showPage()
    canvas.save()
    named = {"lease.docx": word, "costs.xlsx": sheet, "terms.pdf": pdf}
    return [picked(name, file.getvalue()) for name, file in named.items()]


def test_three_documents_go_to_three_columns_and_stay_after_promoting(page, script, provider):
    page.goto("/chats/new/")
    page.set_input_files("[name=files]", [*three_documents(), picked("cut.pdf", b"%PDF-1.7 cut")])
    ready = page.locator("#attached li:has([name=stored])")
    expect(ready).to_contain_text(["lease.docx", "costs.xlsx", "2 pages · about"])
    expect(page.locator("#attached .refused")).to_contain_text("damaged")
    assert faults_of(page) == []
    page.set_viewport_size({"width": 1280, "height": 800})

    page.reload()
    page.get_by_role("link", name="terms.pdf").click()
    expect(page.locator("dialog pre")).to_contain_text(f"[page 2]\n{FACTS[2]}")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("link", name="Arena", exact=True).click()
    page.get_by_role("button", name="Start arena").click()
    expect(page.get_by_text("One prompt, 2 answers")).to_be_visible()
    chat = "/" + page.url.split("/", 3)[3]
    script.post(f"{chat}arena/", {"model": ["local/alpha", "local/beta", "local/gamma"]})
    expect(ready).to_have_count(3)
    send(page, "What do they say?")
    expect(page.get_by_role("button", name="Retry")).to_have_count(3)
    expect(ready).to_have_count(0)
    page.get_by_role("button", name="Promote to chat").nth(1).click()
    expect(page.locator(".answer")).to_have_count(1)
    send(page, "And the notice?")
    expect(page.locator(".answer .prose").nth(1)).to_have_text("Answer number 4.")

    assert len({request.body["messages"][0]["content"] for request in provider.requests}) == 1
    assert [provider.requests[3].text.count(fact) for fact in FACTS] == [1, 1, 1]
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator("#send")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="3 files").click()
    page.get_by_role("button", name="Remove costs.xlsx").click()
    expect(page.locator(".held-files li")).to_have_count(2)
    expect(page.locator("#held-files")).to_have_text("2 files")


def test_a_send_waits_for_its_file_and_not_if_the_file_is_refused(page, script, provider):
    page.goto(script.post("/chats/new/", {"model": "local/alpha"}))
    held = []
    page.route("**/files/new/", lambda route: held.append(route))

    for name, content in [("cut.pdf", b"%PDF-1.7 cut"), ("late.txt", b"It came late.")]:
        page.set_input_files("[name=files]", picked(name, content))
        expect(page.locator("#attached progress")).to_be_visible()
        send(page, f"Read {name}")
        wait_until(lambda: page.title() and held)
        held.pop().continue_()
        expect(page.locator("#attached progress")).to_have_count(0)

    expect(page.locator(".answer .prose")).to_have_text("Answer number 1.")
    expect(page.locator(".question")).to_have_text("Read late.txt")
    assert "It came late." in provider.requests[0].text


def test_any_form_can_take_files_with_the_picker(page, script):
    page.goto("/notes/new/")
    token = page.locator("[name=csrfmiddlewaretoken]").last.evaluate("input => input.outerHTML")
    form = f"<!doctype html><form>{token}{render_to_string('files/picker.html')}<button>Go</button></form>"
    page.route("**/any/*", lambda route: route.fulfill(body=form, content_type="text/html; charset=utf-8"))
    page.goto("/any/")

    page.set_input_files("[name=files]", [picked("a.txt", b"One."), picked("b.txt", b"Two.")])
    expect(page.locator("[name=stored]")).to_have_count(2)
    page.get_by_role("button", name="Remove a.txt").click()
    page.reload()
    page.get_by_role("button", name="Go").click()

    page.wait_for_url("**stored=*")
    [stored] = parse_qs(urlsplit(page.url).query)["stored"]
    assert "Two." in script.get(f"/files/{stored}/").text


def test_notes_with_like_titles_are_attached_in_the_composer_and_in_an_edit(page, script, provider):
    for title, text in [("Plan", "Dig."), ("Plan B", "Sleep."), ("Plan", "Sell.")]:
        script.post("/notes/new/", {"title": title, "text": text})
    page.goto(script.post("/chats/new/", {"model": "local/alpha"}))
    box = prompt_box(page)
    box.press_sequentially("@Pl")
    page.get_by_role("option", name="Plan Dig.").click()
    box.press_sequentially("or @Plan B")
    expect(page.get_by_role("option")).to_have_text(["Plan B"])
    box.press("Enter")
    expect(box).to_have_value("@Plan or @Plan B ")
    box.press("Enter")

    page.get_by_label("Edit the last prompt").click()
    edited = page.locator("dialog textarea")
    expect(edited).to_have_attribute("aria-controls", "edit-mentions")
    page.locator("dialog .chip", has_text="Dig.").get_by_role("button").click()
    edited.press("End")
    edited.press_sequentially(" or @Plan")
    page.get_by_role("option", name="Plan Sell.").click()
    page.get_by_role("button", name="Send again").click()
    expect(page.locator(".answer .prose")).to_have_text("Answer number 2.")

    sent = [[word for word in ["Dig", "Sleep", "Sell"] if word in each.text] for each in provider.requests]
    assert sent == [["Dig", "Sleep"], ["Sleep", "Sell"]]
