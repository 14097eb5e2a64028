import json
import re

from django.test import Client
from jsonschema import Draft202012Validator

from api import tokens, v1
from api.constants import PREFIX, SCHEMAS

FIGHTERS = [{"model": "local/alpha"}, {"model": "local/beta"}]
FIGHT = {"topic": "Tea beats coffee.", "fighters": FIGHTERS, "max_rounds": 2}
COMPARISON = {"prompt": "Name a river.", "columns": FIGHTERS}


def token_for(user, scope="run", **fields):
    return tokens.create(user, tokens.TokenSpec("CI", scope, **fields))


def operations():
    return {
        (method.upper(), path.removeprefix(PREFIX)): operation
        for path, methods in v1.document()["paths"].items()
        for method, operation in methods.items()
    }


class Api:
    """Calls the API with a token. Every answer is checked against the OpenAPI document."""

    def __init__(self, token):
        self.token = token
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def send(self, method, address, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if address == "files" and isinstance(body, dict):
            body["file"].seek(0)
            response = self.client.post(PREFIX + address, body, headers=headers)
        else:
            content = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
            response = self.client.generic(
                method, PREFIX + address, content, "application/json", headers=headers
            )
        _check(method, address.partition("?")[0], response)
        return response

    def get(self, address):
        return self._done("GET", address, None)

    def post(self, address, body=None):
        return self._done("POST", address, body)

    def refusal(self, method, address, body=None, **headers):
        """Its status, its code and its field."""
        response = self.send(method, address, body, **headers)
        assert response.status_code >= 400, response.text
        return response.status_code, response.json()["code"], response.json()["field"]

    def _done(self, method, address, body):
        response = self.send(method, address, body)
        assert response.status_code < 300, response.text
        return response.json()


def _check(method, address, response):
    status = str(response.status_code)
    if response.status_code >= 400:
        schema = {"$ref": SCHEMAS + "Error"}
    else:
        [operation] = [
            each
            for (its_method, path), each in operations().items()
            if its_method == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), address)
        ]
        schema = operation["responses"][status].get("content", {}).get("application/json", {}).get("schema")
    if schema:
        Draft202012Validator(schema | {"components": v1.document()["components"]}).validate(response.json())
    else:
        assert not response.content
