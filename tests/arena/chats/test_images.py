import base64
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from arena.chats import images
from arena.models import Attachment
from tests.arena.support import SEES, TEXT_ONLY, ChatPage, picture, turns


def opened(attachment):
    return Image.open(io.BytesIO(attachment.data))


def test_a_phone_photo_is_turned_upright_scaled_and_stripped():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Make] = "Telltale"

    stored = images.read_image(picture("photo.jpg", (4000, 3000), "JPEG", exif=exif, comment="Telltale"))

    assert opened(stored).size == (stored.width, stored.height) == (1176, 1568)
    assert stored.media_type == "image/jpeg"
    assert b"Telltale" not in stored.data


@pytest.mark.parametrize(
    ("kind", "mode", "colour", "seen"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("PNG", "I;16", 32768, (128, 128, 128)),
        ("PNG", "1", 0, (0, 0, 0)),
        ("GIF", "RGB", "blue", (0, 0, 255)),
        ("JPEG", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("WEBP", "RGB", "black", (0, 0, 0)),
    ],
)
def test_every_kind_of_image_keeps_its_look(kind, mode, colour, seen):
    stored = images.read_image(picture(kind=kind, mode=mode, colour=colour))

    assert opened(stored).getpixel((1, 1)) == pytest.approx(seen, abs=3)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            b"\0\0\0\x18ftypheic\0\0\0\0mif1heic",
            "is in HEIC format, which models cannot read. Export it as JPEG",
        ),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "is not a PNG, JPEG, WebP or GIF"),
        (picture(kind="BMP").read(), "is not a PNG, JPEG, WebP or GIF"),
        (picture(size=(400, 400)).read()[:200], "damaged"),
        (b"", "damaged"),
        (picture(size=(9000, 9000), mode="1", colour=0).read(), "over 64 megapixels"),
        (b"x" * (20 * 2**20 + 1), "larger than 20 MB"),
    ],
    ids=["heic", "svg", "bmp", "cut", "empty", "pixels", "bytes"],
)
def test_a_refused_image_is_named_with_its_cause_and_the_prompt_is_kept(chat, content, words):
    upload = SimpleUploadedFile("mine.png", content)
    response = chat.post("send", prompt="Keep this", images=upload, expect=400)

    assert "“mine.png”" in response.text
    assert words in response.text
    assert "Keep this</textarea>" in response.text
    assert not Attachment.objects.exists()


def test_there_is_a_limit_to_their_number(chat):
    response = chat.post("send", prompt="Hi", images=[picture() for _ in range(7)], expect=400)
    assert "at most 6 images" in response.text


def test_the_model_and_the_page_get_the_same_re_encoded_image(chat, provider):
    upload = SimpleUploadedFile("page.html", picture().read() + b"<p>trailer</p>", "text/html")
    chat.say("Look", images=upload)

    served = chat.client.get(Attachment.objects.get().get_absolute_url())
    assert (served["Content-Type"], served["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert b"trailer" not in served.content
    assert base64.b64encode(served.content).decode() in provider.requests[0].text


def test_a_model_without_vision_gets_a_notice_and_no_call_while_the_others_go_on(chat, listed, provider):
    listed(eyes=SEES, none=TEXT_ONLY)
    chat.arena("listed/eyes", "listed/none", "alpha")
    chat.say("Look", images=picture())

    assert [column["status"] for column in chat.columns] == ["done", "failed", "done"]
    assert "cannot see images" in chat.columns[1]["error"]
    assert provider.requests_to("none") == []


def test_earlier_images_are_left_out_for_a_model_without_vision(chat, listed, provider):
    listed(none=TEXT_ONLY)
    chat.say("Look", images=picture())
    chat.say("Again")
    assert "image_url" in provider.requests[1].text

    chat.post("settings", model="listed/none")
    chat.say("And you?")

    assert turns(provider.requests[2])[0] == ("user", "Look")
    assert "the earlier ones were left out" in chat.html


def test_images_wait_in_the_composer_while_the_vault_is_locked(owner, local, keyed, provider):
    chat = ChatPage.start(owner, "keyed/alpha")
    owner.post("/vault/lock/")
    chat.post("send", prompt="Look", images=[picture("wanted.png"), picture("removed.png")])
    wanted = Attachment.objects.get(name="wanted.png")
    assert f'name="kept" value="{wanted.pk}"' in chat.html

    chat.post("settings", model="local/alpha")
    chat.say("Look", kept=wanted.pk)

    assert provider.requests[0].text.count("data:image/png") == 1
    assert list(Attachment.objects.all()) == [wanted]
