"""Schemathesis makes requests from the OpenAPI document, valid and not, and holds each answer to it."""

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from api import v1
from api.constants import PREFIX

pytestmark = pytest.mark.slow

EXAMPLES = 12


def with_real_names(value, ids, key=""):
    """Made-up models and ids would be refused before any rule saw the rest."""
    if isinstance(value, dict):
        return {name: with_real_names(each, ids, name) for name, each in value.items()}
    if isinstance(value, list):
        return [with_real_names(each, ids, key) for each in value]
    if isinstance(value, str) and value:
        return "local/alpha" if key.endswith("model") else ids.get(key, value)
    return value


@pytest.fixture
def kept_connection():
    """As Django's own test client keeps it, so that each request can be rolled back."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.timeout(900)
def test_the_routes_keep_to_their_schema(api, ids, request, kept_connection):
    # Here, so that only this test pays for importing it.
    import schemathesis
    from schemathesis import GenerationMode
    from schemathesis.specs.openapi import checks

    schema = schemathesis.openapi.from_dict(v1.document())
    schema.app = WSGIHandler()
    wanted = [
        schemathesis.checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]
    is_thorough = request.config.getoption("hypothesis_profile") == "thorough"
    statuses = set()

    for result in schema.get_all_operations():
        operation = result.ok()
        kind = operation.path.removeprefix(PREFIX).partition("/")[0]
        modes = list(GenerationMode) if operation.body or operation.query else [GenerationMode.POSITIVE]

        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]), st.just(kind))
        @settings(
            max_examples=(200 if is_thorough else EXAMPLES) if len(modes) > 1 else 2,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        )
        def ask(case, kind):
            case.path_parameters = dict.fromkeys(case.path_parameters or {}, ids.get(kind))
            case.body = with_real_names(case.body, ids)
            with transaction.atomic():
                response = case.call(headers={"Authorization": f"Bearer {api.token}"})
                transaction.set_rollback(True)
            case.validate_response(response, checks=wanted)
            statuses.add(response.status_code)

        ask()

    assert {200, 201, 202, 204, 400, 409} <= statuses
