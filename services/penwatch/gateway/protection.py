"""What every response tells the browser, and the refusal of requests from other sites."""

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from penwatch.errors import ForbiddenError

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
    " media-src 'self' blob:; connect-src 'self'; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def with_safe_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, sending)

    return wrapped


async def refuse_other_sites(request: Request) -> None:
    """A change must show that it comes from our own pages, by headers that no page can set.

    Browsers send Sec-Fetch-Site only over HTTPS and to loopback, and Origin with every POST.
    """
    if request.method in ("GET", "HEAD"):
        return
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        ours = site == "same-origin"
    else:
        ours = headers.get("origin", "").partition("://")[2] == headers.get("host")
    if not ours:
        raise ForbiddenError("the request did not come from a page of this dashboard")


def is_https(request: Request) -> bool:
    """Also behind an ingress that ends TLS. A false claim only makes its own cookie stricter."""
    headers = request.headers
    return "https" in (request.scope["scheme"], headers.get("x-forwarded-proto")) or headers.get(
        "origin", ""
    ).startswith("https://")
