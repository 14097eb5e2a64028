from django.core.files.uploadedfile import SimpleUploadedFile

from tests.files.readers.support import drawn
from tests.support.provider import Says

DESIGN = """# Queue design

SECRET-BEFORE The queue holds **at most 40 jobs** at a time. SECRET-AFTER

Workers retry, apart from SECRET-BETWEEN cases, three times.

| Option | Monthly cost |
| --- | --- |
| Kafka | $1,900 |
"""


def upload(name, data):
    return SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)


def load_test():
    def page(number, *lines):
        def draw(canvas):
            for height, line in zip(
                [810, 760, 746, 40], ["Acme load test", *lines, f"Page {number}"], strict=True
            ):
                canvas.drawString(50, height, line)

        return draw

    return drawn(
        page(1, "The run began at noon.", "Under load the latency"),
        page(2, "stayed below 90 ms all day.", "No job was lost in the test."),
    )


def documents():
    return [upload("layoffs-design.md", DESIGN), upload("load.pdf", load_test())]


def speaking(provider, **speeches):
    """By model. The others answer as before."""
    usual = provider.default

    def respond(request):
        speech = speeches.get(request.body["model"])
        return usual(request) if speech is None else Says(speech) if isinstance(speech, str) else speech

    provider.default = respond


def long_text(subject, paragraphs=400):
    filler = "The committee met again and went through the usual items on its list. " * 6
    return "\n\n".join(f"{subject} {number}. {filler}" for number in range(paragraphs))
