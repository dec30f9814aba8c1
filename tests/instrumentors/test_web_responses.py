"""Every way to a 5xx answer, and streamed bodies, through each framework's real request handling."""

import pytest

COMMON = """
import agentlog
QUEUES = {"billing": 1}

def route(label):
    return QUEUES[label]

@agentlog.tool
def word(name):
    return name
"""

FASTAPI = """
import asyncio, httpx
from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import JSONResponse
app = FastAPI()

class Refused(Exception): pass

@app.middleware("http")
async def passes(request, call_next):
    return await call_next(request)

@app.exception_handler(KeyError)
def in_a_thread(request, error):
    return JSONResponse({}, 500)

@app.exception_handler(Refused)
async def refused(request, error):
    return JSONResponse({}, 403)

@app.get("/converted")
async def converted(label: str):
    try:
        route(label)
    except KeyError as error:
        raise HTTPException(500) from error

@app.get("/handler")
async def handler(label: str):
    route(label)

@app.get("/caught")
def caught(label: str):
    try:
        route(label)
    except KeyError:
        return JSONResponse({}, status_code=500)

@app.get("/returned")
async def returned(label: str):
    return JSONResponse({}, status_code=500)

@app.get("/bare")
async def bare(label: str, response: Response):
    response.status_code = 500

@app.get("/fine")
async def fine():
    unused = JSONResponse({}, 500)
    raise Refused

async def main():
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://app") as client:
        for path in PATHS:
            print((await client.get(f"/{path}?label=refund")).status_code)
asyncio.run(main())
"""

FLASK = """
from flask import Flask, abort, jsonify, request
app = Flask(__name__)
app.errorhandler(KeyError)(lambda error: ("sorry", 500))

@app.get("/converted")
def converted():
    try:
        route(request.args["label"])
    except KeyError:
        abort(500)

@app.get("/handler")
def handler():
    route(request.args["label"])

@app.get("/caught")
def caught():
    try:
        route(request.args["label"])
    except KeyError:
        return jsonify(error="sorry"), 500

@app.get("/returned")
def returned():
    label = request.args["label"]
    return jsonify(error="sorry"), 500

@app.get("/bare")
def bare():
    label = request.args["label"]
    return "sorry", 500

app.get("/fine", endpoint="fine")(lambda: abort(403))
for path in PATHS:
    print(app.test_client().get(f"/{path}?label=refund").status_code)
"""

DJANGO = """
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponseServerError, JsonResponse
from django.urls import path
from django.utils.deprecation import MiddlewareMixin
from werkzeug.test import Client

class Sorry(MiddlewareMixin):
    def process_exception(self, request, error):
        return HttpResponseServerError() if isinstance(error, KeyError) else None

def handler(request):
    route(request.GET["label"])

def caught(request):
    try:
        route(request.GET["label"])
    except KeyError:
        response = JsonResponse({})
    response.status_code = 500
    return response

def returned(request):
    label = request.GET["label"]
    return JsonResponse({}, status=500)

def fine(request):
    try:
        route("refund")
    except KeyError:
        return JsonResponse({}, status=403)

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], MIDDLEWARE=["__main__.Sorry"])
urlpatterns = [path(name, globals()[name]) for name in PATHS]
client = Client(get_wsgi_application())
for name in PATHS:
    print(client.get(f"/{name}?label=refund").status_code)
"""

VIEWS = """
import asyncio, httpx

def handler():
    route("refund")

def converted():
    try:
        route("refund")
    except KeyError as error:
        raise refusal(500) from error

def fine():
    raise refusal(403)

def by_wsgi():
    client = httpx.Client(transport=httpx.WSGITransport(app, raise_app_exceptions=False))
    print(*(client.get(f"http://app/{path}").status_code for path in PATHS))

async def by_asgi():
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://app") as client:
        print(*[(await client.get(f"/{path}")).status_code for path in PATHS])
"""

QUART = """
import quart
from werkzeug.exceptions import default_exceptions
app, refusal = quart.Quart(__name__), lambda status: default_exceptions[status]()

@app.get("/<name>")
async def view(name):
    label = "refund"
    return ("sorry", 500) if name == "bare" else globals()[name]()

asyncio.run(by_asgi())
"""

LITESTAR = """
import litestar

@litestar.get("/{name:str}")
async def view(name: str) -> None:
    globals()[name]()

app = litestar.Litestar([view], logging_config=None)
refusal = lambda status: litestar.exceptions.HTTPException(status_code=status)
asyncio.run(by_asgi())
"""

FALCON = """
import falcon
app, refusal = falcon.App(), falcon.HTTPError
app.add_sink(lambda request, response: globals()[request.path[1:]]())
app.add_sink(lambda request, response, label="refund": setattr(response, "status", falcon.HTTP_500), "/bare")
by_wsgi()
"""

FALCON_ASGI = """
import falcon.asgi
app, refusal = falcon.asgi.App(), falcon.HTTPError

async def view(request, response):
    globals()[request.path[1:]]()

async def sorry(request, response, error, parameters):
    response.status = 500

app.add_sink(view)
app.add_error_handler(KeyError, sorry)
asyncio.run(by_asgi())
"""

BOTTLE = """
import bottle
app, refusal = bottle.Bottle(), bottle.HTTPError
app.get("/<name>")(lambda name: globals()[name]())
app.get("/bare")(lambda label="refund": setattr(bottle.response, "status", 500))
by_wsgi()
"""

ALIKE = {"handler": ["KeyError"], "caught": ["KeyError"], "returned": ["ErrorResponse"]}
BARE = {"bare": ["ErrorResponse"]}
APPS = {
    "fastapi": (FASTAPI, ALIKE | {"converted": ["HTTPException", "KeyError"]} | BARE),
    "flask": (FLASK, ALIKE | {"converted": ["InternalServerError", "KeyError"]} | BARE),
    "django": (DJANGO, ALIKE),
    # Its HTTPError is the response, and is built before it is raised.
    "bottle": (VIEWS + BOTTLE, {"handler": ["KeyError"], "converted": ["KeyError"], **BARE}),
    **{
        name: (VIEWS + app, {"handler": ["KeyError"], "converted": [refusal, "KeyError"], **more})
        for name, app, refusal, more in (
            ("quart", QUART, "InternalServerError", BARE),
            ("litestar", LITESTAR, "HTTPException", {}),
            ("falcon", FALCON, "HTTPError", BARE),
            ("falcon asgi", FALCON_ASGI, "HTTPError", {}),
        )
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("framework", APPS)
def test_a_request_that_answers_500_has_failed_and_keeps_its_locals(project, framework):
    app, expected = APPS[framework]
    done = project.launch(f"PATHS = {[*expected, 'fine']}\n{COMMON}{app}")
    assert done.stdout.split() == ["500"] * len(expected) + ["403"]
    found = {}
    for step in (step for step in project.steps if step.tag == "error"):
        path, error = step.session.info.task.removeprefix("GET /"), step.failure.error
        chain = [error, *filter(None, [error.cause])]
        assert path not in found
        found[path] = [each.type for each in chain]
        assert (step.fields["how"], step.session.closed.http_status) == ("in a request", 500)
        if path == "bare" and framework == "flask":
            assert error.message.endswith("500: sorry")
        frame = chain[-1].frames[0]
        assert (frame.values | frame.locals)["label"].data == "refund"
    assert found == expected


def test_a_streamed_body_stays_in_its_requests_session(project):
    done = project.launch(
        COMMON
        + """
import io, wsgiref.util
from flask import Flask, Response, send_file
app = Flask(__name__)

@app.get("/<name>")
def stream(name):
    def words():
        try:
            yield word(name)
            yield word(name)
            if name == "broken":
                route(name)
        finally:
            word(name)
    return Response(words(), headers={"Content-Length": "6"} if name == "bob" else {})

app.get("/file", endpoint="file")(lambda: send_file(io.BytesIO(b"x"), "text/plain"))

def get(name):
    environ = {"PATH_INFO": f"/{name}", "wsgi.file_wrapper": wsgiref.util.FileWrapper}
    wsgiref.util.setup_testing_defaults(environ)
    return app(environ, lambda status, headers: None)

ann, bob, left, dropped = get("ann"), get("bob"), get("left"), get("dropped")
print(next(ann), next(bob), next(left), word("outside"), list(ann), list(bob), type(get("file")).__name__)
left.close()
try:
    list(get("broken"))
except KeyError:
    pass
"""
    )
    assert done.stdout == "b'ann' b'bob' b'left' outside [b'ann'] [b'bob'] FileWrapper\n"
    places = [(step.args["name"].data, step.session) for step in project.steps if step.tag == "tool"]
    assert len(places) == 12
    for name, session in places:
        assert session.info.task == (None if name == "outside" else f"GET /{name}")
        assert session.closed is not None
    (error,) = project.lines("error")
    assert (error["err"], error["how"]) == ("KeyError", "in a request")
