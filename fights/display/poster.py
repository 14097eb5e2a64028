"""The picture that a shared link unfolds into: the fight's poster."""

import io
import re
from functools import lru_cache

from django.conf import settings
from PIL import Image, ImageDraw, ImageFont

from fights.display.lineup import Member, public_lineup
from fights.models import Fight

WIDTH, HEIGHT, MARGIN = 1200, 630, 70
PAPER, INK, MUTED, ACCENT, RED, BLUE = "#f9f5ec", "#1f1b16", "#655c4f", "#875400", "#b02e26", "#22569c"
SERIF, POSTER = "newsreader-latin-wght-normal", "barlow-condensed-latin-700-normal"
NOT_IN_FONTS = re.compile("[^ -~\xa0-\xffŒœ–—‘’‚“”„…€]")
QUESTION_HEIGHT = 270
LONGEST_QUESTION = 300


def card_png(fight: Fight) -> bytes:
    lineup = public_lineup(fight)
    corners = [
        (_drawable(str(each.row)) or f"Fighter {number}", _drawable(each.public_ids), each.mark)
        for number, each in enumerate(lineup, 1)
    ]
    if len(corners) > 2:
        models = ", ".join(model for _, model, _ in corners[1:])
        corners[1:] = [(f"{len(corners) - 1} others", models, _absences(lineup[1:]))]
    # The link's title carries the question in any script; the picture has only Latin type.
    question = _drawable(fight.topic[:LONGEST_QUESTION]) or "Who has the better argument?"
    return _draw(fight.rules.name, question, tuple(corners))


def _absences(members: list[Member]) -> str:
    count = sum(bool(each.mark) for each in members)
    return f"{count} of them left or never spoke" if count else ""


def _drawable(text: str) -> str:
    """Emoji are left out. Text with letters that the fonts lack is not drawn at all."""
    if any(character.isalpha() for character in NOT_IN_FONTS.findall(text)):
        return ""
    return " ".join(NOT_IN_FONTS.sub(" ", text).split())


@lru_cache(maxsize=64)
def _draw(mode: str, question: str, corners: tuple[tuple[str, str, str], ...]) -> bytes:
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    pen, middle = ImageDraw.Draw(image), WIDTH // 2
    pen.rectangle((0, 0, middle, 14), RED)
    pen.rectangle((middle, 0, WIDTH, 14), BLUE)
    pen.text((MARGIN, 88), "SPARRING", INK, _font(POSTER, 46), "ls")
    pen.text((WIDTH - MARGIN, 88), mode.upper(), ACCENT, _font(POSTER, 34), "rs")
    for top in (108, 114):
        pen.line((MARGIN, top, WIDTH - MARGIN, top), MUTED, 2)
    font, lines = _set_question(question)
    for number, line in enumerate(lines):
        pen.text((middle, 290 + (number - (len(lines) - 1) / 2) * font.size * 1.1), line, INK, font, "mm")
    pen.text((middle, 520), "v", MUTED, _font(SERIF, 54), "ms")
    room = middle - MARGIN - 55
    for (name, model, mark), colour, (x, anchor) in zip(
        corners, [RED, BLUE], [(middle - 55, "rs"), (middle + 55, "ls")], strict=False
    ):
        for y, text, ink, typeface, sizes in [
            (528, name.upper(), colour, POSTER, (76, 56, 40, 28)),
            (570, model, MUTED, SERIF, (30, 24)),
            (602, mark, MUTED, SERIF, (24,)),
        ]:
            for size in sizes:
                if (face := _font(typeface, size)).getlength(text) <= room:
                    break
            pen.text((x, y), _shorten(text, face, room), ink, face, anchor)
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def _set_question(question: str) -> tuple[ImageFont.FreeTypeFont, list[str]]:
    """In the largest type that fits."""
    width = WIDTH - 2 * MARGIN
    for size in (96, 80, 64, 52):
        font, lines = _font(SERIF, size), [""]
        font.set_variation_by_axes([600])
        for word in question.split():
            if lines[-1] and font.getlength(f"{lines[-1]} {word}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        most = int(QUESTION_HEIGHT / (size * 1.1))
        if len(lines) <= most:
            break
    lines[most - 1 :] = [" ".join(lines[most - 1 :])]
    return font, [_shorten(line, font, width) for line in lines if line]


def _shorten(text: str, font: ImageFont.FreeTypeFont, width: float) -> str:
    while (length := font.getlength(text)) > width:
        text = text[: min(int(len(text) * width / length), len(text) - 2)].rstrip() + "…"
    return text


def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(settings.BASE_DIR / "static" / "fonts" / f"{name}.woff2", size)
