"""What is no model call, what only looks like one, and bodies that are malformed or endless."""

import pytest

from agentlog.wire.formats import read_reply
from tests.model_replies import encode
from tests.model_server import Call, Say, Verbatim

START = """
    import json, os, resource, urllib.request
    import httpx2, requests

    URL = os.environ["ANTHROPIC_BASE_URL"]
    CHAT, ASKING = f"{URL}/v1/chat/completions", {"model": "m", "messages": []}
"""


@pytest.mark.slow
def test_a_call_in_an_unknown_format_is_named_and_never_sent_by_a_replay(project, model):
    model.default = Verbatim('{"ok": true}')
    source = """
    URL = os.environ["OWN_URL"]
    requests.post(f"{URL}/cars", json={"model": "Golf", "year": 2020})
    httpx2.post(f"{URL}/v1/messages", json={"to": "+1555", "text": "Hi"})
    for _ in range(2):
        requests.post(f"{URL}/v9/infer?key=1", json={"model": "m", "inputs": "Hi"})
    raise ValueError
    """
    project.write("app.py", START + source)
    done = project.agentlog("run", "--", "python", "app.py", exits=1, OWN_URL=model.url, **model.environment)
    [notice] = project.recording.notices
    assert notice.startswith(f"POST 127.0.0.1:{model.server_port}/v9/infer looks like a model call")
    assert notice in project.context
    assert notice not in done.stderr
    assert [step.tag for step in project.steps] == ["error"]
    assert notice in project.agentlog("doctor", "--json").stdout
    model.requests.clear()
    replayed = project.run("agentlog", "replay", "--allow-effects", OWN_URL=model.url, **model.environment)
    assert "POST /v9/infer is a request to a model's API" in replayed.stderr
    assert [each.path for each in model.requests] == ["/cars", "/v1/messages"]


def test_a_malformed_body_reaches_the_program_as_it_is(project, model):
    bodies = [
        b"\xff\x00",
        b"[" * 5000,
        b'data: {"choices": [{"delta": {"content": "\\ud83d"}}]}\n\ndata: {"cho',
        b"",
    ]
    kinds = (
        "application/json",
        "text/event-stream",
        "application/vnd.amazon.eventstream",
        "application/x-ndjson",
    )
    replies = [Verbatim(body, kind) for body in bodies for kind in kinds]
    model.script(
        *replies, *(Verbatim(b"not that", headers={"content-encoding": name}) for name in ("gzip", "zstd"))
    )
    source = f"""
    for _ in range({len(replies) + 2}):
        print(urllib.request.urlopen(CHAT, json.dumps(ASKING).encode()).read().hex())
    """
    done = project.launch(START + source, **model.environment)
    assert done.stdout.split("\n")[: len(replies)] == [each.body.hex() for each in replies]
    assert (len(project.steps), done.stderr) == (len(replies) + 2, "")


@pytest.mark.slow
def test_memory_stops_growing_with_the_length_of_a_body(project, model):
    event = b'data: {"choices": [{"delta": {"content": "%s"}}]}\n\n' % (b"word " * 2000)
    model.script(*(Verbatim(event * count, "text/event-stream") for count in (4000, 20_000)))
    source = """
    for _ in range(2):
        with httpx2.stream("POST", CHAT, json=ASKING) as response:
            size = sum(map(len, response.iter_raw()))
        print(size, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    """
    done = project.launch(START + source, **model.environment)
    (short, before), (long, after) = (map(int, line.split()) for line in done.stdout.splitlines())
    assert (short, long) == (len(event) * 4000, len(event) * 20_000)
    assert after < before * 1.5
    assert [(step.status, step.answer.is_left) for step in project.steps] == [("ok", True)] * 2
    assert "passed 32 MB" in done.stderr


def test_a_request_to_the_programs_own_app_is_no_model_call_but_the_apps_is(project, model):
    source = """
    def app(environ, start):
        start("200 OK", [("content-type", "application/json")])
        return [requests.post(CHAT, json=ASKING | {"model": "inner"}).content]

    httpx2.Client(transport=httpx2.WSGITransport(app)).post(CHAT, json=ASKING)
    """
    project.launch(START + source, **model.environment)
    assert [(step.name, step.parent) for step in project.steps] == [("inner", None)]


def test_a_tool_is_inferred_in_a_format_whose_calls_have_no_ids(project, model):
    model.script(Say(calls=[Call("weather", {"city": "Oslo"})]), "Rain.")
    source = """
    def ask(*contents):
        reply = httpx2.post(f"{URL}/v1beta/models/m:generateContent", json={"contents": contents})
        return reply.json()["candidates"][0]["content"]

    question = {"role": "user", "parts": [{"text": "Weather?"}]}
    result = {"functionResponse": {"name": "weather", "response": {"result": "rain"}}}
    ask(question, ask(question), {"role": "user", "parts": [result]})
    """
    project.launch(START + source, **model.environment)
    assert sorted((step.number, step.name) for step in project.steps) == [(1, "m"), (2, "weather"), (3, "m")]


@pytest.mark.slow
def test_a_request_that_resumes_a_paused_turn_is_a_step_of_its_own(project, model):
    resumption = b'{"type": "available", "token": "rsm_Lm39VbT0cWn5Ry8KdF2h"}'
    paused = b'"max_tokens", "stop_details": {"resumption": %s}' % resumption

    def turn(request):
        is_first = "token" not in request.json["resumption"]
        content_type, chunks, _ = encode(Say("One. " if is_first else "Two."), request.path, request.json, 1)
        body = b"".join(chunks)
        return Verbatim(body.replace(b'"end_turn"', paused) if is_first else body, content_type)

    model.default = turn
    source = """
        import anthropic
        from anthropic.lib.middleware import BetaAutoResumeMiddleware

        client = anthropic.Anthropic(middleware=[BetaAutoResumeMiddleware(max_resumes=2)])
        asking = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}
        print([block.text for block in client.beta.messages.create(**asking).content])
        with client.beta.messages.stream(**asking) as stream:
            print("".join(stream.text_stream))
    """
    project.write("app.py", source)
    recorded = project.agentlog("run", "--", "python", "app.py", **model.environment)
    assert recorded.stdout == "['One. ', 'Two.']\nOne. Two.\n"
    found = [
        (read_reply(step.answer.format, step.answer.body).text, step.answer.usage.output, step.parent)
        for step in project.steps
        if step.tag == "llm"
    ]
    assert found == [("One. ", 5, None), ("Two.", 5, None)] * 2
    model.requests.clear()
    assert project.agentlog("replay", **model.environment).stdout == recorded.stdout
    assert model.requests == []
