"""The front page leads to each thing that people come to do."""

import re

import pytest
from django.test import Client

from tests.support.forms import PASSWORD

JOBS = {
    "Make a decision": '<details id="decision" open>',
    "Get the best answer": "Model 2",
    "Choose a model": "prompt set",
}


def link_to(job, client):
    return re.search(f'<a href="([^"]+)">{job}</a>', client.get("/").text)[1]


def test_an_empty_account_has_a_way_to_each_job(owner):
    assert "Learn a subject" in owner.get("/").text
    for job, found_there in JOBS.items():
        assert found_there in owner.get(link_to(job, owner)).text


@pytest.mark.django_db
def test_a_visitor_signs_up_and_arrives_at_the_job_that_they_chose():
    visitor = Client()
    account = {"username": "cy", "password1": PASSWORD, "password2": PASSWORD}
    assert link_to("Learn a subject", visitor) == "/accounts/signup/"

    arrived = visitor.post(link_to("Make a decision", visitor), account, follow=True)

    assert JOBS["Make a decision"] in arrived.text
