"""A preview as a response that can reach nothing, wherever it is opened.

What the model wrote is in a frame inside that response. No policy stops a page from navigating itself away,
but the page around a frame decides where the frame may go.
"""

import re
import secrets

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from arena.previews.finding import previews_in
from common.http import whole_number

PERMISSIONS = "allow-scripts allow-forms"  # Without the second, a form's own script never sees a submit.
POLICY = (
    f"sandbox {PERMISSIONS}; default-src 'none'; script-src {{scripts}}; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data: blob:; font-src data:; frame-src 'none'; worker-src 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)
FIRST_CHROME_WITH_ALLOWLIST = 152
# A tag's name cannot be escaped, so without scripts there is no other way to write these.
CONNECTING_TAG = re.compile(r"<(/?)(?=(?:link|meta|base|i?frame|object|embed)[\s/>])", re.IGNORECASE)
LINK = re.compile(r"<(?:a|area)(?=[\s/])", re.IGNORECASE)


def confines_scripts(request: HttpRequest) -> bool:
    """Only Connection-Allowlist stops WebRTC, preconnect and DNS, and a page cannot ask if it is obeyed."""
    chrome = re.search(r"Chrome/(\d{1,4})", request.headers.get("User-Agent", ""))
    return chrome is not None and int(chrome[1]) >= FIRST_CHROME_WITH_ALLOWLIST


def sheet_context(request: HttpRequest) -> dict[str, object]:
    return {"permissions": PERMISSIONS, "confines_scripts": confines_scripts(request)}


def sandboxed(request: HttpRequest, answer: str) -> HttpResponse:
    previews = dict(enumerate(previews_in(answer), 1))
    preview = previews.get(whole_number(request.GET.get("number", 1), len(previews) + 1) or 0)
    # A diagram loads Mermaid from this site, so no script but ours may run in it. A page loads nothing.
    is_diagram = preview is not None and preview.kind == "mermaid"
    runs_scripts = not is_diagram and (confines_scripts(request) or request.GET.get("scripts") == "on")
    nonce = secrets.token_urlsafe()
    context = {"preview": preview, "nonce": nonce, "permissions": PERMISSIONS, "runs_scripts": runs_scripts}
    inner = ""
    if preview:
        markup = preview.markup if runs_scripts else _unconnected(preview.markup)
        inner = render_to_string("arena/previews/inner.html", context | {"markup": markup})
    scripts = "'unsafe-inline' 'unsafe-eval'" if runs_scripts else f"'nonce-{nonce}'"
    headers = {
        "Content-Security-Policy": POLICY.format(scripts=scripts),
        "Connection-Allowlist": "(response-origin)" if is_diagram else "()",
        "X-DNS-Prefetch-Control": "off",
        "X-Frame-Options": "SAMEORIGIN",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, no-store",
    }
    outer = render_to_string("arena/previews/outer.html", context | {"inner": inner})
    return HttpResponse(outer, headers=headers)


def _unconnected(markup: str) -> str:
    """Without what makes a browser connect or look up a name ahead of a request, which no policy covers."""
    markup = CONNECTING_TAG.sub(r"<\1wbr hidden data-was-", markup)
    return LINK.sub(r'\g<0> href="#" ', markup)  # Of two attributes with one name, the first counts.
