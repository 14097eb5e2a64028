import re
from html import unescape
from urllib.parse import urldefrag, urljoin

from django.test import Client


def share(owner, address, **fields):
    response = owner.post(f"{address}share/", fields)
    assert response.status_code == 302, response.text
    return response.url


def everything_below(link, also=(), client=None):
    """By address, with the headers, all that opens below a link. Also where else its pages lead."""
    client, texts, elsewhere, waiting = client or Client(), {}, set(), [link, *also]
    tried = set()
    while waiting:
        address = urldefrag(waiting.pop()).url.removeprefix("http://testserver")
        if not address.startswith(link):
            elsewhere.add(address)
        elif address not in tried:
            tried.add(address)
            response = client.get(address)
            text = f"{response.headers} {response.cookies} {response.getvalue().decode(errors='replace')}"
            if response.status_code != 404:
                texts[address] = text
            found = re.findall(r'(?:href|hx-get|src|action|data-marks)="([^"]*)"', text)
            waiting += [urljoin(address, unescape(each)) for each in [*found, response.get("Location", "")]]
    return texts, {each for each in elsewhere if not each.startswith("/static/")}


def leaks(texts, *words):
    """Every private text in these tests holds "secret"."""
    pattern = re.compile("|".join([r".{0,30}secret.{0,30}", *(re.escape(str(each)) for each in words)]), re.I)
    return {address: found for address, text in texts.items() if (found := pattern.findall(text))}


def id_of(model):
    return model.partition("/")[2]
