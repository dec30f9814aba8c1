"""The frameworks that are their own servers: a request is a session, can fail, and replays alone."""

import http.client
import socket

import pytest

from tests.backends.servers import eventually

pytestmark = pytest.mark.slow

COMMON = """
import asyncio, sys, agentlog
PORT = int(sys.argv[1])

@agentlog.tool
def classify(text):
    return text.split()[-1]

def view(name, body, refusal):
    label = classify(body.decode())
    if name == "refused":
        raise refusal(403)
    try:
        return label, {"billing": 200}[label]
    except KeyError as error:
        if name == "converted":
            raise refusal(503) from error
        if name == "raised":
            raise
    return label, 500
"""
AIOHTTP = """
from aiohttp import web

async def post(request):
    refusal = lambda status: {403: web.HTTPForbidden, 503: web.HTTPServiceUnavailable}[status]()
    label, status = view(request.match_info["name"], await request.content.read(), refusal)
    return web.Response(text=label, status=status)

def main():
    app = web.Application()
    app.router.add_post("/{name}", post)
    web.run_app(app, host="127.0.0.1", port=PORT)

main()
"""
TORNADO = """
from tornado import web

class Handler(web.RequestHandler):
    def post(self, name):
        label, status = view(name, self.request.body, web.HTTPError)
        self.set_status(status)
        self.write(label)

async def main():
    web.Application([("/(.*)", Handler)]).listen(PORT, "127.0.0.1")
    await asyncio.Event().wait()

asyncio.run(main())
"""
SANIC = """
import sanic
app = sanic.Sanic("desk")

@app.post("/<name>")
async def post(request, name):
    refusal = lambda status: {403: sanic.Forbidden, 503: sanic.ServiceUnavailable}[status](quiet=status < 500)
    label, status = view(name, request.body, refusal)
    return sanic.text(label, status)

if __name__ == "__main__":
    app.run("127.0.0.1", PORT, single_process=True)
"""
STATUSES = {"fine": 200, "refused": 403, "converted": 503, "returned": 500, "raised": 500}


@pytest.mark.parametrize(
    "app",
    [AIOHTTP, TORNADO, pytest.param(SANIC, marks=pytest.mark.other_frameworks)],
    ids=["aiohttp", "tornado", "sanic"],
)
def test_each_request_is_a_session_and_the_failed_one_replays_alone(project, app):
    project.write("svc.py", COMMON + app)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with project.start("agentlog", "run", "--", "python", "svc.py", port) as server:
        eventually(is_up)
        client = http.client.HTTPConnection("127.0.0.1", port)
        for name, status in STATUSES.items():
            client.request("POST", f"/{name}", "about billing" if name == "fine" else "about refund")
            with client.getresponse() as response:
                assert (response.status, bool(response.read())) == (status, True)
        client.close()
        eventually(lambda: project.stored_bytes().count(b'{"r":"input"') == len(STATUSES))
        server.terminate()
        server.communicate()

    sessions = [step.session for step in project.steps if step.tag == "tool"]
    found = {session.info.task.removeprefix("POST /"): session.closed.http_status for session in sessions}
    assert found == STATUSES
    failures = {}
    for step in (step for step in project.steps if step.tag == "error"):
        error = step.failure.error.cause or step.failure.error
        frame = error.frames[0]
        assert (step.fields["how"], (frame.values | frame.locals)["label"].data) == ("in a request", "refund")
        failures.setdefault(step.session.info.task.removeprefix("POST /"), []).append(error.type)
    assert failures == {"converted": ["KeyError"], "returned": ["ErrorResponse"], "raised": ["KeyError"]}

    done = project.agentlog("replay", "POST /raised", exits=1)
    assert "the recorded failure happened again: KeyError: 'refund'" in done.stderr
    project.write("svc.py", (COMMON + app).replace('{"billing": 200}', '{"refund": 200}'))
    assert project.agentlog("replay", "POST /raised").stdout.split()[-3:] == ["HTTP", "200", "refund"]
