"""A preview as a response that can reach nothing, wherever it is opened.

What the model wrote is in a frame inside that response. No policy stops a page from navigating itself away,
but the page around a frame decides where the frame may go.
"""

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


def sandboxed(request: HttpRequest, answer: str) -> HttpResponse:
    previews = dict(enumerate(previews_in(answer), 1))
    preview = previews.get(whole_number(request.GET.get("number", 1), len(previews) + 1) or 0)
    # A diagram loads Mermaid from this site, so no script but ours may run in it. A page loads nothing.
    is_diagram = preview is not None and preview.kind == "mermaid"
    nonce = secrets.token_urlsafe()
    context = {"preview": preview, "nonce": nonce, "permissions": PERMISSIONS}
    inner = render_to_string("arena/previews/inner.html", context) if preview else ""
    scripts = f"'nonce-{nonce}'" if is_diagram else "'unsafe-inline' 'unsafe-eval'"
    headers = {
        "Content-Security-Policy": POLICY.format(scripts=scripts),
        # For what that policy does not cover: WebRTC, preconnect and DNS.
        "Connection-Allowlist": "(response-origin)" if is_diagram else "()",
        "X-DNS-Prefetch-Control": "off",
        "X-Frame-Options": "SAMEORIGIN",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, no-store",
    }
    outer = render_to_string("arena/previews/outer.html", context | {"inner": inner})
    return HttpResponse(outer, headers=headers)
