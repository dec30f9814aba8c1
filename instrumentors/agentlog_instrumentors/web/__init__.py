"""Gives each request of a web app its own session, and records the failures that its framework catches."""

from __future__ import annotations

from agentlog_instrumentors.patching import PatchingInstrumentor

__all__ = ["WebInstrumentor"]


class WebInstrumentor(PatchingInstrumentor):
    """Covers FastAPI and Starlette, Flask, and Django.

    A session and not a span: under a span of ours, the framework's own instrumentation would ignore
    the caller's trace headers.
    """

    _home = __name__
    _targets = {  # noqa: RUF012
        "starlette.applications": {"Starlette.__call__": "requests:asgi"},
        "flask.app": {
            "Flask.wsgi_app": "requests:wsgi",
            "Flask.handle_user_exception": "requests:flask_error",
        },
        "django.core.handlers.wsgi": {"WSGIHandler.__call__": "requests:django_wsgi"},
        "django.core.handlers.asgi": {"ASGIHandler.__call__": "requests:django_asgi"},
    }
