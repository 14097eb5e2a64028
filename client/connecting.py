"""Finds the site that a command uses: the one in SPARRING_URL, or else a private one."""

import os
from argparse import Namespace
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial

import httpx

from client import private_site, terminal
from client.failures import Failure
from client.site import Export, Job, Site

PRIVATE_ADVICE = {
    "unpriced": "Give it with --price MODEL=IN,OUT, in dollars for a million tokens. 0,0 is free."
}


def connect(options: Namespace, models: list[str]) -> AbstractAsyncContextManager[Site]:
    return connector(options, models)()


def connector(
    options: Namespace, models: list[str] | None
) -> Callable[[], AbstractAsyncContextManager[Site]]:
    """A private site connects only to the vendors of `models`. With None, to all that it has a key for."""
    url, token = (os.environ.get(name, "").strip() for name in ("SPARRING_URL", "SPARRING_TOKEN"))
    if not (url or token):
        return partial(_private, options, models)
    if not (url and token):
        raise Failure("Set both SPARRING_URL and SPARRING_TOKEN to use a site, or neither.")
    if options.keep or options.price:
        raise Failure("--keep and --price are for use without a site. Leave them out, or unset SPARRING_URL.")
    if not (token.isascii() and token.isprintable()):
        raise Failure("SPARRING_TOKEN holds characters that no token has. Copy it again.")
    return partial(_remote, _address(url), token)


def sum_up(site: Site, job: Job) -> None:
    """However the command ends: what it cost, and where the result is."""
    export: Export | None = job.export
    if export and job.has_ended:
        page = "" if site.is_private else f" {export['url']}"
        terminal.tell(f"Spent {terminal.dollars(export['cost_usd'])}.{page}")
    elif job.may_have_started and not site.is_private:
        page = export["url"] if export else site.url
        terminal.tell(f"It may still be running, within its budget. Stop it at {page}")


def _address(typed: str) -> str:
    try:
        url = httpx.URL(typed)
        if url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query):
            return str(url).rstrip("/").removesuffix("/api/v1")
    except httpx.InvalidURL:
        pass
    raise Failure("SPARRING_URL must be a site's whole address, such as https://sparring.example.org.")


@asynccontextmanager
async def _remote(url: str, token: str) -> AsyncIterator[Site]:
    advice = {
        "vault_locked": f"Unlock it at {url}/vault/unlock/, and try again.",
        "invalid_token": "Then put it in SPARRING_TOKEN.",
    }
    site = Site(url, token, advice=advice)
    async with site.http:
        yield site


@asynccontextmanager
async def _private(options: Namespace, models: list[str] | None) -> AsyncIterator[Site]:
    async with private_site.running(models, dict(options.price), options.keep) as (url, token):
        site = Site(url, token, advice=PRIVATE_ADVICE, is_private=True)
        async with site.http:
            yield site
