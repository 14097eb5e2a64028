import base64
import io
import re
import struct
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import ExifTags, Image

from arena.chats import assembly, driver, images
from arena.models import Attachment
from providers.facts import ModelFacts
from streams.models import PromptPart, Reply
from tests.arena.support import SEES, TEXT_ONLY, ChatPage, picture, turns


def declared_webp(side):
    """A few bytes that claim to be a large picture."""
    content = bytearray(picture(kind="WEBP", lossless=True).read())
    content[21:25] = struct.pack("<I", (side - 1) | (side - 1) << 14)
    return bytes(content)


def declared_png(side):
    content = picture().read()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def read_image(upload):
    [stored] = images.read_images([upload], uuid.uuid4())
    return stored


def opened(attachment):
    return Image.open(io.BytesIO(attachment.data))


def test_a_phone_photo_is_turned_upright_scaled_and_stripped():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Make] = "Telltale"

    stored = read_image(picture("photo.jpg", (4000, 3000), "JPEG", exif=exif, comment="Telltale"))

    assert opened(stored).size == (stored.width, stored.height) == (1176, 1568)
    assert stored.media_type == "image/jpeg"
    assert b"Telltale" not in stored.data


def sideways_avif():
    drawing, file, exif = Image.new("RGB", (96, 64), "blue"), io.BytesIO(), Image.Exif()
    drawing.paste("red", (0, 0, 48, 32))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "Telltale"
    drawing.save(file, "AVIF", exif=exif)
    return file.getvalue()


# The same drawing. Nothing that we install can write a HEIC, so that one was written with libheif and x265.
@pytest.mark.parametrize(
    "content", [Path(__file__).with_name("sideways.heic").read_bytes(), sideways_avif()], ids=["heic", "avif"]
)
def test_a_heic_or_avif_photo_is_known_by_its_bytes_and_turned_once(chat, content):
    chat.say("Look", files=SimpleUploadedFile("IMG_0001", content))

    stored = Attachment.objects.get()
    assert (stored.media_type, opened(stored).size) == ("image/jpeg", (64, 96))
    assert opened(stored).getpixel((60, 4)) == pytest.approx((255, 0, 0), abs=8)
    assert b"Telltale" not in bytes(stored.data)


@pytest.mark.parametrize(
    ("kind", "mode", "colour", "seen"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("PNG", "I;16", 32768, (128, 128, 128)),
        ("PNG", "1", 0, (0, 0, 0)),
        ("GIF", "RGB", "blue", (0, 0, 255)),
        ("JPEG", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("AVIF", "RGBA", (0, 0, 0, 0), (255, 255, 255)),
        ("WEBP", "RGB", "black", (0, 0, 0)),
    ],
)
def test_every_kind_of_image_keeps_its_look(kind, mode, colour, seen):
    stored = read_image(picture(kind=kind, mode=mode, colour=colour))

    assert opened(stored).getpixel((1, 1)) == pytest.approx(seen, abs=3)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "damaged"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "is not a PNG, JPEG, WebP, GIF, HEIC or AVIF"),
        (picture(kind="BMP").read(), "is not a PNG, JPEG, WebP, GIF, HEIC or AVIF"),
        (picture(size=(400, 400)).read()[:200], "damaged"),
        (b"", "damaged"),
        (picture(size=(9000, 9000), mode="1", colour=0).read(), "over 64 megapixels"),
        (declared_webp(8000), "over 12 megapixels"),
        (declared_png(7500), "over 50 megapixels"),
        (b"x" * (20 * 2**20 + 1), "larger than 20 MB"),
    ],
    ids=["heic", "svg", "bmp", "cut", "empty", "pixels", "webp", "png", "bytes"],
)
def test_a_refused_image_is_named_with_its_cause_and_the_prompt_is_kept(chat, content, words):
    upload = SimpleUploadedFile("mine.png", content)
    response = chat.post("send", prompt="Keep this", images=upload, expect=400)

    assert "“mine.png”" in response.text
    assert words in response.text
    assert "Keep this</textarea>" in response.text
    assert not Attachment.objects.exists()


def test_a_large_drawing_has_no_seams_and_keeps_its_corners():
    drawing, file = Image.new("RGB", (3301, 1100), "blue"), io.BytesIO()
    drawing.paste("red", (3200, 1000, 3301, 1100))
    drawing.save(file, "PNG")

    stored = opened(read_image(SimpleUploadedFile("wide.png", file.getvalue())))

    assert stored.size == (1568, 523)
    assert stored.crop((0, 0, 1500, 523)).getcolors() == [(1500 * 523, (0, 0, 255))]
    assert stored.getpixel((1567, 522)) == (255, 0, 0)


def test_all_are_measured_before_any_is_decoded(chat):
    cut = SimpleUploadedFile("cut.png", picture(size=(400, 400)).read()[:200])
    huge = SimpleUploadedFile("huge.png", declared_png(7500))

    assert "“huge.png” has over" in chat.post("send", prompt="Hi", images=[cut, huge], expect=400).text


def test_one_send_decodes_at_a_time(monkeypatch):
    decode, going, most = images._decode, [], []

    def counted(paths):
        going.append(paths)
        result = decode(paths)
        most.append(len(going))
        going.pop()
        return result

    monkeypatch.setattr(images, "_decode", counted)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(read_image, [picture() for _ in range(3)]))

    assert most == [1, 1, 1]


def test_an_image_is_stored_once_and_still_shown_as_sent(chat):
    chat.say("Look", images=picture())
    image = Attachment.objects.get()

    assert bytes(image.data) not in [bytes(part.content) for part in PromptPart.objects.all()]
    sent = chat.client.get(f"{chat.address}replies/{Reply.objects.get().pk}/sent/")
    assert image.get_absolute_url() in sent.text


def test_a_send_reads_only_the_latest_images_that_it_has_room_for(chat, provider, monkeypatch):
    for colour in ["red", "green", "blue"]:
        chat.say("Look", images=picture(colour=colour))
    oldest, *latest = Attachment.objects.all()
    monkeypatch.setattr(assembly, "MAX_SENT_IMAGE_BYTES", sum(len(image.data) for image in latest))

    chat.say("Compare them")

    sent = re.findall(r"base64,([^\"]+)", provider.requests[-1].text)
    assert list(map(base64.b64decode, sent)) == [bytes(image.data) for image in latest]
    assert "left out the oldest 1" in chat.html
    reply = Reply.objects.latest("created_at")
    with CaptureQueriesContext(connection) as queries:
        driver.ChatDriver(reply.run).prompt(reply, ModelFacts("alpha"))
    [read] = [
        each["sql"] for each in queries if re.search(r'(?<!LENGTH\()"arena_attachment"."data"', each["sql"])
    ]
    assert latest[0].digest in read
    assert oldest.digest not in read


def test_they_are_counted_before_any_is_opened(chat, monkeypatch):
    monkeypatch.delattr(images, "_decode")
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
