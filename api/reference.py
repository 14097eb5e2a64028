"""The OpenAPI document, and a page made from it that needs no script."""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from api.constants import MAX_PAGE, SCHEMAS
from common import bodies
from common.http import site_address

Schema = dict[str, Any]


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    shape: str  # The name of the schema that describes it, or each of its items.
    is_required: bool
    help: SafeString


@dataclass(frozen=True)
class Route:
    group: str
    name: str
    method: str
    path: str
    help: SafeString
    fields: list[Field]
    is_upload: bool
    status: str
    is_paged: bool
    shape: str


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_document())


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    document = _document()
    schemas = document["components"]["schemas"]
    routes = [
        _route(path, method, operation, schemas)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]
    named = {"Error", *(route.shape for route in routes), *(f.shape for r in routes for f in r.fields)}
    while more := {field.shape for name in named - {""} for field in _fields(schemas[name])} - named:
        named |= more
    context = {
        "groups": [(group, list(its)) for group, its in groupby(routes, attrgetter("group"))],
        "shapes": [(name, _fields(schemas[name])) for name in sorted(named - {""})],
        "site": site_address(request),
        "max_page": MAX_PAGE,
        "requests_per_minute": settings.API_REQUESTS_PER_MINUTE,
        "runs_at_once": settings.RUNS_AT_ONCE,
        "runs_per_hour": settings.RUNS_PER_HOUR,
        "json_bytes": min(bodies.LONG_FORM_BYTES, settings.MAX_REQUEST_BYTES),
        "upload_bytes": settings.MAX_REQUEST_BYTES,
    }
    return render(request, "api/reference.html", context)


def _document() -> Schema:
    from api import v1  # Here, for the reason that `api.urls.serve` gives.

    return v1.document()


def _route(path: str, method: str, operation: Schema, schemas: Schema) -> Route:
    in_query = [each for each in operation["parameters"] if each["in"] == "query"]
    fields = [_field(each["name"], each["schema"], each["required"]) for each in in_query]
    content = operation.get("requestBody", {}).get("content", {})
    for body in content.values():
        fields += _fields(schemas.get(_shape(body["schema"]), body["schema"]))
    status, response = next(iter(operation["responses"].items()))
    shape = _shape(response.get("content", {}).get("application/json", {}).get("schema", {}))
    is_paged = shape.startswith("Page_")
    return Route(
        group=operation["tags"][0],
        name=operation["operationId"],
        method=method.upper(),
        path=path,
        help=_with_code(operation["description"]),
        fields=fields,
        is_upload="multipart/form-data" in content,
        status=status,
        is_paged=is_paged,
        shape=_shape(schemas[shape]["properties"]["items"]) if is_paged else shape,
    )


def _fields(schema: Schema) -> list[Field]:
    required = schema.get("required", [])
    return [_field(name, each, name in required) for name, each in schema["properties"].items()]


def _field(name: str, schema: Schema, is_required: bool) -> Field:
    return Field(name, _kind(schema), _shape(schema), is_required, _with_code(schema.get("description", "")))


def _kind(schema: Schema) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if schema.get("type") == "array":
        return f"list of {_kind(schema['items'])}"
    return _shape(schema) or schema.get("format") or schema.get("type", "anything")


def _shape(schema: Schema) -> str:
    if "$ref" in schema:
        return schema["$ref"].removeprefix(SCHEMAS)
    parts = [schema["items"]] if "items" in schema else [*schema.get("anyOf", []), *schema.get("allOf", [])]
    return next(filter(None, map(_shape, parts)), "")


def _with_code(text: str) -> SafeString:
    pieces = text.split("`")
    words = format_html_join("", "{}<code>{}</code>", zip(pieces[::2], pieces[1::2], strict=False))
    return words + format_html_join("", "{}", [pieces[-1:]])
