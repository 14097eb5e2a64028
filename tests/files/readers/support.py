import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from common.refusals import Invalid
from files.readers import formats
from files.readers.sources import Source


def read(name, data):
    """In this process, which is quicker and can be patched."""
    return formats.read(Source(name, data.encode() if isinstance(data, str) else data))


def text_of(name, data):
    return "\n\n".join(part.text for part in read(name, data).parts)


def refusal(name, data):
    with pytest.raises(Invalid) as caught:
        read(name, data)
    return caught.value


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def drawn(*pages, **options):
    """A PDF. Each page is a function of the canvas, or its lines."""
    canvas = Canvas(io.BytesIO(), **options)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for number, line in enumerate(page):
                canvas.drawString(50, 780 - 14 * number, line)
        canvas.showPage()
    return canvas.getpdfdata()


def picture():
    from PIL import Image

    buffer = io.BytesIO()
    Image.new("RGB", (40, 40), "grey").save(buffer, "PNG")
    return io.BytesIO(buffer.getvalue())
