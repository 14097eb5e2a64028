import asyncio

import httpx
import pytest

from client.failures import Failure
from client.site import Job, Site


def site_that(answers):
    site = Site("http://127.0.0.1", "spr_token", advice={})
    site.http = httpx.AsyncClient(base_url=site.url, transport=httpx.MockTransport(answers))
    return site


async def ignore(export):
    pass


def test_a_second_signal_does_not_cut_the_stop_short():
    """`timeout` and a closing terminal each send two, and people press Ctrl-C twice."""

    async def interrupt_twice():
        job, is_asked, may_answer = Job(), asyncio.Event(), asyncio.Event()

        async def start():
            is_asked.set()
            await may_answer.wait()
            return "fights/1"

        site = site_that(lambda request: httpx.Response(200, json={"busy": request.method == "GET"}))
        following = asyncio.create_task(site.follow(job, start, ignore))
        await is_asked.wait()
        for _ in range(2):
            following.cancel()
            await asyncio.sleep(0.01)
        may_answer.set()
        await asyncio.wait([following])
        return following.cancelled(), job.has_ended

    assert asyncio.run(interrupt_twice()) == (True, True)


def test_an_argument_in_another_encoding_is_refused_and_starts_nothing():
    site, job = site_that(lambda request: pytest.fail("It was sent.")), Job()
    prompt = "Café".encode("latin-1").decode(errors="surrogateescape")

    with pytest.raises(Failure, match="not UTF-8"):
        asyncio.run(site.follow(job, lambda: site.post("chats", {"prompt": prompt}), ignore))
    assert not job.may_have_started


@pytest.mark.parametrize("has_answered", [False, True])
def test_a_start_whose_answer_was_lost_is_asked_for_again_with_its_key(has_answered):
    """Or the run would go on unseen, and whoever tried again would pay twice."""
    going = {"code": "in_progress", "field": None, "message": "Still going.", "others": []}
    answers = [httpx.Response(504), httpx.Response(409, json=going), httpx.Response(201, json={"id": 1})]
    keys = []

    def answer(request):
        keys.append(request.headers["Idempotency-Key"])
        return answers.pop(0)

    site = site_that(answer)
    site.has_answered = has_answered

    assert asyncio.run(site.post("fights", {})) == {"id": 1}
    assert len(set(keys)) == 1
