import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.backends.servers import eventually
from tests.programs import LAUNCHER

LOGIC = """
import agentlog

@agentlog.tool
def lookup(name):
    return {"mallory": None}.get(name, {"name": name})

def greet(name):
    customer = lookup(name)
    return customer["name"]
"""

APPS = {
    "fastapi": """
        from fastapi import FastAPI
        from logic import greet
        app = FastAPI()
        app.get("/{name}")(greet)
    """,
    "flask": """
        from flask import Flask
        from logic import greet
        app = Flask(__name__)
        app.get("/<name>")(greet)
        app.errorhandler(Exception)(lambda error: ("sorry", 500))
    """,
    "django": """
        from django.conf import settings
        from django.core.asgi import get_asgi_application
        from django.core.wsgi import get_wsgi_application
        from django.http import HttpResponse
        from django.urls import path
        from logic import greet
        settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="x")
        urlpatterns = [path("<name>", lambda request, name: HttpResponse(greet(name)))]
        app, asgi = get_wsgi_application(), get_asgi_application()
    """,
}

SERVERS = {
    "fastapi on uvicorn workers": ("fastapi", "uvicorn site_app:app --workers 3 --port {port}"),
    "fastapi on uvicorn reloading": ("fastapi", "uvicorn site_app:app --reload --port {port}"),
    "flask on gunicorn": ("flask", "gunicorn site_app:app -w 2 --threads 4 --preload -b 127.0.0.1:{port}"),
    "flask on gevent workers": ("flask", "gunicorn site_app:app -w 2 -k gevent -b 127.0.0.1:{port}"),
    "django on gunicorn": ("django", "gunicorn site_app:app -w 2 -b 127.0.0.1:{port}"),
    "django on uvicorn": ("django", "uvicorn site_app:asgi --port {port}"),
}
UNSAMPLED = {"traceparent": f"00-{'a' * 32}-{'b' * 16}-00"}


def status_of(url):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, headers=UNSAMPLED), timeout=60) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


@pytest.mark.parametrize("server", SERVERS)
def test_a_failed_requests_context_holds_its_own_steps_and_not_its_neighbours(project, server):
    framework, command = SERVERS[server]
    project.write("logic.py", LOGIC)
    project.write("site_app.py", APPS[framework])
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    names = [*(f"neighbour{n}" for n in range(6)), "mallory", "neighbour-after"]
    with project.start(LAUNCHER, *command.format(port=port).split()) as process:
        try:
            eventually(lambda: status_of(f"http://127.0.0.1:{port}/neighbour-first"), seconds=120)
            with ThreadPoolExecutor(4) as clients:
                statuses = list(clients.map(status_of, [f"http://127.0.0.1:{port}/{name}" for name in names]))
        finally:
            process.terminate()
            errors = process.communicate()[1]
    assert "agentlog:" not in errors
    assert "Exception ignored" not in errors
    assert statuses == [200] * 6 + [500, 200]
    looked_up = [step.args["name"].data for step in project.steps if step.tag == "tool"]
    assert sorted(looked_up) == sorted(["neighbour-first", *names])
    (error,), (tool,) = project.lines("error"), project.lines("tool")
    assert (error["err"], error["session"]) == ("TypeError", tool["session"])
    assert tool["args"]["name"]["v"] == "mallory"
    assert "neighbour" not in project.context
