"""Responses over a WebSocket, through the openai SDK and against a real server."""

import json
import threading

import pytest
from websockets.sync.server import serve

from agentlog.wire.formats import read_reply
from tests.model_replies import Say, encode

pytestmark = pytest.mark.slow

PROGRAM = """
    import asyncio, json, openai

    def read(events):
        found = []
        for event in events:
            found.append(event.to_dict())
            if event.type in ("response.completed", "error"):
                return found

    seen = []
    with openai.OpenAI().responses.connect() as connection:
        for prompt in ("first", "refused", "second"):
            connection.response.create(model="gpt-5", input=prompt)
            seen.append(read(connection))

    async def main():
        async with openai.AsyncOpenAI().responses.connect() as connection:
            for lane in ("left", "west"):
                await connection.response.create(model="gpt-5", input=lane, stream_id=lane)
            ended = {}
            async for event in connection:
                if event.type == "response.completed":
                    ended[event.stream_id] = event.response.output_text
                    if len(ended) == 2:
                        return sorted(ended.items())

    print(json.dumps([*seen, asyncio.run(main())]))
"""


def answer(connection):
    held = []
    for number, message in enumerate(connection, 1):
        request = json.loads(message)
        lane = {key: request[key] for key in request.keys() & {"stream_id"}}
        chunks = encode(Say(f"To {request['input']}."), "/responses", {**request, "stream": True}, number)[1]
        events = [json.loads(chunk.partition(b"data: ")[2]) | lane for chunk in chunks]
        if request["input"] == "refused":
            events = [
                {"type": "error", "status": 400, "error": {"type": "invalid_request", "message": "No."}}
            ]
        elif request["input"] == "left":
            held, events = events, []
        elif held:
            events = [event for pair in zip(held, events, strict=True) for event in pair]
        for event in events:
            connection.send(json.dumps(event))


def test_each_response_is_a_step_that_replays_with_the_server_off_and_forks(project, model):
    project.write("app.py", PROGRAM)
    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.socket.getsockname()[1]
        variables = model.environment | {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1"}
        recorded = project.agentlog("run", "--", "python", "app.py", **variables)
    steps = project.steps
    assert [(step.status, read_reply(step.answer.format, step.answer.body).text) for step in steps] == [
        ("ok", "To first."),
        ("error", ""),
        ("ok", "To second."),
        ("ok", "To left."),
        ("ok", "To west."),
    ]
    assert (steps[0].name, steps[0].answer.usage.output, steps[1].failure.error.message) == (
        "gpt-5",
        5,
        "No.",
    )
    assert project.agentlog("replay", **variables).stdout == recorded.stdout

    with type(model)(port=port) as http:
        project.agentlog("fork", steps[0].session.info.id, 4, **variables)
    assert [(each.path, each.json) for each in http.requests] == [
        ("/v1/responses", {"model": "gpt-5", "input": "left"})
    ]
