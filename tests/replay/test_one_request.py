"""One request of a web service replays alone, with no server, and becomes a made test."""

import json
import socket
import urllib.error
import urllib.request

import pytest

from tests.backends.servers import eventually

pytestmark = pytest.mark.slow

TOKEN, PASSWORD = "Vq8mZ2rLx7Tn4KpW", "hunter2-Xy81"
SIGNED_IN = "request.cookies.get('id')"
LOGIC = """
import os
import agentlog

QUEUES = {"billing": 1}

@agentlog.tool
def classify(text):
    print("classifying")
    return text.split()[-1]

def triage(text, authorization, page):
    assert (authorization, page) == ("Bearer " + os.environ["DESK_ACCESS"], "a b")
    return {"queue": QUEUES[classify(text)]}
"""
FASTAPI = """
import contextlib
from fastapi import FastAPI, Header, Request
from logic import triage

@contextlib.asynccontextmanager
async def lifespan(app):
    yield {"triage": triage}

app = FastAPI(lifespan=lifespan)

@app.post("/triage")
def post(body: dict, request: Request, page: str, authorization: str = Header()):
    return request.state.triage(body["text"], authorization, page)
"""
FLASK = """
import sys
from flask import Flask, request
from logic import triage

def main(port):
    app = Flask(__name__)
    handle = lambda: triage(request.json["text"], request.headers["Authorization"], request.args["page"])
    app.post("/triage")(handle)
    app.run(port=port)

main(int(sys.argv[1]))
"""
DJANGO = """
import json
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import JsonResponse
from django.urls import path
from logic import triage

def post(request):
    text = json.loads(request.body)["text"]
    return JsonResponse(triage(text, request.headers["Authorization"], request.GET["page"]))

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="x")
urlpatterns = [path("triage", post)]
app = get_wsgi_application()
"""


def post(port, text):
    body = json.dumps({"text": text, "password": PASSWORD}).encode()
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}", "Cookie": "id=c00k1e"}
    request = urllib.request.Request(f"http://127.0.0.1:{port}/triage?page=a+b", body, headers)
    try:
        with urllib.request.urlopen(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code


def serve(project, source, command, texts):
    project.write("logic.py", LOGIC)
    project.write("svc.py", source)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with project.start("agentlog", "run", "--", *command.format(port).split(), DESK_ACCESS=TOKEN) as server:
        eventually(is_up)
        statuses = [post(port, text) for text in texts]
        eventually(lambda: project.stored_bytes().count(b'{"r":"input"') == len(texts))
        server.terminate()
        server.communicate()
    return statuses


@pytest.mark.parametrize(
    ("source", "command"),
    [
        (FASTAPI, "uvicorn svc:app --port {}"),
        (FLASK, "python svc.py {}"),
        (DJANGO, "gunicorn svc:app -b 127.0.0.1:{}"),
    ],
    ids=["fastapi on uvicorn", "flask built in a script", "django on gunicorn"],
)
def test_the_failed_request_of_a_server_becomes_a_test_with_no_secret_in_it(project, source, command):
    assert serve(project, source, command, ["about billing", "about Billing", "more billing"]) == [
        200,
        500,
        200,
    ]
    made = project.agentlog("make-test", "-o", "test_it.py").stderr
    assert "only POST /triage runs; the test is for KeyError: 'Billing'; it was run once, and fails" in made
    kept = project.stored_bytes().decode() + (project.folder / "test_it.recording.json").read_text()
    assert not [secret for secret in (TOKEN, PASSWORD, "c00k1e") if secret in kept]

    project.write("logic.py", LOGIC.replace("[classify(text)]", "[classify(text).lower()]"))
    done = project.agentlog("replay")
    assert done.stdout.replace(" ", "").split()[-2:] == ["HTTP200", '{"queue":1}']
    assert "the recorded failure did not happen again" in done.stderr


def test_a_body_past_the_limit_is_refused_and_so_is_a_server_with_no_failure(project):
    assert serve(project, FASTAPI, "uvicorn svc:app --port {}", ["long " * 60_000 + "billing"]) == [200]
    assert "none of its requests failed; name the one" in project.agentlog("replay", exits=2).stderr
    assert "is over the limit of 256,000" in project.agentlog("replay", "POST /triage", exits=2).stderr


def test_a_redacted_header_can_be_given_and_the_test_of_a_request_can_be_updated(project):
    guarded = FLASK.replace(
        "    app.post(", f"    app.before_request(lambda: None if {SIGNED_IN} else ('', 401))\n    app.post("
    )
    assert serve(project, guarded, "python svc.py {}", ["about Billing"]) == [500]
    refused = project.agentlog("make-test", "POST /triage", "-o", "test_it.py", exits=2).stderr
    assert "the header cookie was redacted; give one after --" in refused

    command = ("python", "-m", "agentlog.replay.request", "-H", "Cookie: id=other", "svc.py", "0")
    project.agentlog("make-test", "-o", "test_it.py", "--", *command)
    project.write("logic.py", LOGIC.replace("classify(text)]", "classify(text.lower())]"))
    assert "went live at step 1 (classify)" in project.agentlog("make-test", "--update", "test_it.py").stderr
    recording = json.loads((project.folder / "test_it.recording.json").read_text())
    assert (recording["http_status"], recording["calls"][0]["result"]) == (200, "billing")
