"""A site's API: asking it, and following a run to its end."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import anyio
import httpx

from client.failures import Failure
from client.inputs import Upload

Export = dict[str, Any]
Watcher = Callable[[Export], Awaitable[None]]

POLL_SECONDS = 0.3
PATIENCE_SECONDS = 90  # With a site that has answered before. It may be restarting.
FIRST_PATIENCE_SECONDS = 3  # With one that has not, if it may have acted. Its address may be wrong.
STOP_SECONDS = 20
TIMEOUT = httpx.Timeout(240, connect=10)  # Reading a long file takes minutes.
TEMPORARY_STATUSES = (502, 503, 504)
WORTH_WAITING = ("too_many_requests", "in_progress")  # The API's codes.


@dataclass
class Job:
    """Something that spends money until it is stopped."""

    address: str = ""  # Below /api/v1/, once it is known.
    export: Export | None = None  # The latest.
    may_have_started: bool = False

    @property
    def has_ended(self) -> bool:
        return self.export is not None and not self.export["busy"]


class Site:
    def __init__(self, url: str, token: str, *, advice: dict[str, str], is_private: bool = False) -> None:
        self.url, self.advice, self.is_private = url, advice, is_private
        self.has_answered = False
        self.http = httpx.AsyncClient(
            base_url=f"{url}/api/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=TIMEOUT,
            trust_env=httpx.URL(url).host not in ("localhost", "127.0.0.1", "::1"),  # No proxy for these.
        )

    async def get(self, address: str, **query: Any) -> Export:
        return (await self._ask("GET", address, params=query)).json()

    async def get_all(self, address: str, **query: Any) -> list[Export]:
        items: list[Export] = []
        while True:
            page = await self.get(address, **query, limit=200, offset=len(items))
            items += page["items"]
            if not page["next"]:
                return items

    async def post(self, address: str, body: Export | None = None, **content: Any) -> Export:
        """With a key, so that sending it again after a lost answer does nothing twice."""
        headers = {"Idempotency-Key": str(uuid4())}
        return (await self._ask("POST", address, json=body, headers=headers, **content)).json()

    async def delete(self, address: str) -> None:
        await self._ask("DELETE", address)

    async def upload(self, files: list[Upload]) -> list[Export]:
        return [await self.post("files", files={"file": (each.name, each.data)}) for each in files]

    async def follow(self, job: Job, start: Callable[[], Awaitable[str]], watch: Watcher) -> Export:
        """`start` gives the address to poll. If this is cancelled or fails, the spending is stopped first."""
        # Shielded, or a cancellation could lose the address of something that has started.
        starting, job.may_have_started = asyncio.ensure_future(start()), True
        try:
            job.address = await asyncio.shield(starting)
            return await self._poll(job, watch)
        except BaseException:
            await _despite_cancellation(self._stop(job, starting))
            raise

    async def _poll(self, job: Job, watch: Watcher) -> Export:
        tag = ""
        while True:
            began = time.monotonic()
            response = await self._ask("GET", job.address, headers={"If-None-Match": tag} if tag else {})
            if response.status_code != 304:
                job.export, tag = response.json(), response.headers.get("ETag", "")
            assert job.export
            await watch(job.export)
            if job.has_ended:
                return job.export
            # A large export is asked for less often, so that making it never takes most of a site's time.
            await asyncio.sleep(min(max(POLL_SECONDS, 3 * (time.monotonic() - began)), 5))

    async def _stop(self, job: Job, starting: Awaitable[str]) -> None:
        with anyio.move_on_after(STOP_SECONDS):
            try:
                job.address = await starting
                while not job.has_ended:
                    job.export = (await self._ask("POST", f"{job.address}/stop")).json()
                    await asyncio.sleep(0 if job.has_ended else POLL_SECONDS)
            except Failure as failure:
                job.may_have_started = bool(job.address) or failure.is_unclear

    async def _ask(self, method: str, address: str, **request: Any) -> httpx.Response:
        deadline, is_unclear = None, False
        while True:
            is_temporary = True
            try:
                response = await self.http.request(method, address, **request)
            except UnicodeEncodeError:
                raise Failure("An argument is not UTF-8 text. Pipe it in, or use --file.") from None
            except httpx.RequestError as error:
                is_unclear |= not isinstance(error, (httpx.ConnectError, httpx.ConnectTimeout))
                failure, wait = Failure(f"Cannot reach {self.url} ({str(error) or type(error).__name__})."), 1
            else:
                if response.status_code in (204, 304) or (response.is_success and _is_json(response)):
                    self.has_answered = True
                    return response
                failure, after = self._failure(response), response.headers.get("Retry-After", "")
                is_unclear |= response.is_server_error
                wait = int(after) if after.isdecimal() else 1
                is_temporary = response.status_code in TEMPORARY_STATUSES
            if failure.code not in WORTH_WAITING:
                deadline = deadline or time.monotonic() + self._patience(is_unclear and method == "POST")
                if not is_temporary or time.monotonic() + wait > deadline:
                    failure.is_unclear = is_unclear
                    raise failure
            await asyncio.sleep(wait)

    def _patience(self, may_have_acted: bool) -> int:
        """For how many seconds a request is sent again, from its first failure."""
        if self.is_private:
            return 0
        return PATIENCE_SECONDS if self.has_answered else FIRST_PATIENCE_SECONDS if may_have_acted else 0

    def _failure(self, response: httpx.Response) -> Failure:
        if response.is_redirect:
            return Failure(f"{self.url} redirects to {response.headers['Location']}. Correct SPARRING_URL.")
        with suppress(ValueError, KeyError, TypeError):
            error = response.json()
            lines = dict.fromkeys(map(self._sentence, [error, *error["others"]]))
            return Failure("\n".join(lines), error["code"])
        return Failure(f"{self.url} answered {response.status_code}, and not as Sparring's API does.")

    def _sentence(self, fault: Export) -> str:
        message, advice = fault["message"], self.advice.get(fault["code"], "")
        if advice and fault["code"] == "unpriced":
            message = message.removesuffix(" Enter it under Providers.")
        # The others name their model or their file.
        is_vague = fault["field"] and fault["code"] in (
            "required",
            "invalid",
            "min_value",
            "max_value",
            "max_length",
        )
        return " ".join(filter(None, [f"{fault['field']}:" if is_vague else "", message, advice]))


async def _despite_cancellation(work: Awaitable[None]) -> None:
    """Signals often come in pairs, as from `timeout`, a closing terminal or a second Ctrl-C."""
    task = asyncio.ensure_future(work)
    with anyio.CancelScope(shield=True):  # The MCP SDK cancels again at every step.
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
    task.result()


def _is_json(response: httpx.Response) -> bool:
    return response.headers.get("Content-Type", "").startswith("application/json")
