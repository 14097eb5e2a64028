import inspect
import io
from urllib.parse import urlencode

import pytest
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import QueryDict
from django.urls import URLResolver, get_resolver

from arena.limits import MAX_PROMPT_CHARACTERS
from common import bodies
from fights.limits import MAX_FIGHTERS
from fights.setup import specs
from notes.limits import MAX_TEXT


def posted(body):
    headers = [(b"content-type", b"application/x-www-form-urlencoded")]
    return bodies.FrugalRequest({"method": "POST", "path": "/", "headers": headers}, io.BytesIO(body)).POST


def views(resolver):
    for pattern in resolver.url_patterns:
        yield from views(pattern) if isinstance(pattern, URLResolver) else [pattern.callback]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"a=1&a=2&&b&=c&d=e=f",
        b"a+b=%2B+%zz%4%",
        "t=茶%FF".encode(),
        urlencode({"t": "x茶 " * 20_000}).encode(),
    ],
    ids=["empty", "pairs", "escapes", "raw", "across slices"],
)
def test_a_form_is_read_as_django_reads_it(body):
    assert list(posted(body).lists()) == list(QueryDict(body).lists())


@pytest.mark.parametrize(
    ("body", "error"),
    [(b"a&" * 1001, TooManyFieldsSent), ("a=🙂".encode() + b"'" * 4_000_000, RequestDataTooBig)],
    ids=["fields", "text"],
)
def test_a_form_that_no_page_makes_is_refused(body, error):
    with pytest.raises(error):
        posted(body)


def test_the_longest_text_of_each_form_fits_however_it_is_encoded():
    fight = specs.MAX_TEXT + MAX_FIGHTERS * (specs.MAX_TEXT + specs.MAX_PERSONA + specs.MAX_NAME)
    longest = {"/fights/new/": fight, "/memory/": MAX_PROMPT_CHARACTERS, "/notes/new/": MAX_TEXT}

    for path, characters in longest.items():
        assert characters * len("%F0%9F%99%82") < bodies.users_limit(path, "")


def test_every_view_that_reads_files_says_so():
    functions = filter(inspect.isfunction, map(inspect.unwrap, views(get_resolver())))
    readers = {
        f"{view.__module__}.{view.__name__}"
        for view in functions
        if "request.FILES" in inspect.getsource(view)
    }
    declared = {
        f"{view.__module__}.{view.__name__}"
        for view in views(get_resolver())
        if hasattr(view, "takes_uploads")
    }

    assert readers
    assert readers - declared == {"django.contrib.admin.options.changelist_view"}  # No model has a file.
