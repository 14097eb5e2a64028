"""The API as a whole, and its OpenAPI document."""

from functools import cache
from typing import Any

from django.http import Http404
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.operation import Operation

from api import errors, idempotency
from api.access import BearerToken, acts_as_its_token
from api.constants import PREFIX, SCHEMAS
from api.routes import account, chats, documents, fights, findings, links, sets
from api.schemas.base import Error

DESCRIPTION = (
    "Fights, comparisons and prompt sets for programs. Send a token from Settings as "
    "`Authorization: Bearer spr_...`. A token with the scope `read` can only GET."
)
ONCE = {
    "in": "header",
    "name": idempotency.HEADER,
    "required": False,
    "schema": {"type": "string", "maxLength": idempotency.MAX_KEY},
    "description": "For 24 hours, a request with the same key gets the first one's answer and does nothing.",
}
UNCHANGED = {
    "in": "header",
    "name": "If-None-Match",
    "required": False,
    "schema": {"type": "string"},
    "description": "The `ETag` of the last answer. While nothing has changed, the answer is 304.",
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__


api = Api(
    title="Sparring",
    version="1",
    description=DESCRIPTION,
    auth=BearerToken(),
    openapi_url=None,
    urls_namespace="api",
)
api.add_decorator(acts_as_its_token)
api.add_decorator(idempotency.acts_once)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, errors.answer_exception)
for routes in (account, documents, chats, fights, findings, sets, links):
    api.add_router("", routes.router)

urlpatterns = api.urls[0]


@cache
def document() -> dict[str, Any]:
    """With what holds for every route, and so is declared by none."""
    described = dict(api.get_openapi_schema(path_prefix=PREFIX))
    error = Error.model_json_schema(ref_template=SCHEMAS + "{model}", mode="serialization")
    described["components"]["schemas"] |= error.pop("$defs") | {"Error": error}
    refused = {
        "description": "Refused",
        "content": {"application/json": {"schema": {"$ref": SCHEMAS + "Error"}}},
    }
    for methods in described["paths"].values():
        for method, operation in methods.items():
            responses = {str(status): each for status, each in operation["responses"].items()}
            operation["responses"] = responses | {"4XX": refused, "5XX": refused}
            operation["parameters"] += (
                [ONCE] if method == "post" else [UNCHANGED] if "304" in responses else []
            )
    return described
