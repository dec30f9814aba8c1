import dataclasses
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlog.capture.models import responses
from agentlog.journal.records import Answer
from agentlog.wire import routes, stream_frames, streams
from agentlog.wire.formats import FORMATS, read_reply
from tests.model_replies import Call, Say, encode

PATHS = [
    "/chat/completions",
    "/responses",
    "/v1/messages",
    "/model/m/invoke-with-response-stream",
    "/model/m/converse-stream",
    "/models/m:streamGenerateContent?alt=sse",
    "/api/chat",
    "/v2/chat",
]
EVENTS = st.lists(
    st.dictionaries(
        st.sampled_from(["content", "created"]) | st.text(max_size=6), st.text() | st.integers(0, 9)
    ),
    min_size=1,
)
KEY = "sk-proj-" + "Zq7x" * 3 + "Lm39VbT0cWn5Ry8KdF2hJs6u"


def sent(say, path):
    content_type, chunks, _ = encode(say, path, {"model": "m", "stream": True}, 1)
    return routes.find(path).form, content_type, chunks


def read(form, content_type, body):
    return streams.read(form, *stream_frames.as_events(body, content_type))


def answer_to(form, content_type, chunks):
    answer = Answer(format=form.name)
    responses.read(answer, 200, {"content-type": content_type}, b"".join(chunks), has_all=True)
    return answer


def replayed(answer):
    packed = msgspec.json.decode(answer.events, type=streams.Packed)
    return stream_frames.framed(packed.framing, streams.unpacked(packed), is_whole=True)


@given(EVENTS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", ": ping\n", "event: data:\nid: 1\n"]))
def test_any_events_come_back_as_they_were_sent(events, newline, before):
    chunks = [f"{before}data: {json.dumps(event)}\n\n".replace("\n", newline).encode() for event in events]
    packed = read(FORMATS["openai.chat"], "text/event-stream", b"".join(chunks)).packed
    assert stream_frames.framed(packed.framing, streams.unpacked(packed), is_whole=True) == chunks


@given(st.sampled_from(PATHS), st.text(min_size=1), st.text(), st.integers(1, 9))
def test_a_reply_is_the_same_however_it_is_cut_into_deltas(path, text, argument, piece):
    form, content_type, chunks = sent(Say(text, calls=[Call("find", {"q": argument})], piece=piece), path)
    body, is_whole = form.assemble(read(form, content_type, b"".join(chunks)).events)
    reply = read_reply(form.name, msgspec.json.encode(body))
    assert (is_whole, reply.text, reply.tool_calls[0].arguments) == (True, text, {"q": argument})


@given(st.sampled_from(PATHS), st.text(min_size=1), st.integers(1, 3), st.integers(1, 12))
def test_reading_a_run_as_one_event_does_not_change_the_reply(path, text, piece, missing):
    say = Say("at least six pieces " + text, calls=[Call("find", {"q": text * 9})], piece=piece)
    form, content_type, chunks = sent(say, path)
    body = b"".join(chunks)[: -(missing**2)]
    joined, apart = (
        read(each, content_type, body).events for each in (form, dataclasses.replace(form, piece_keys=()))
    )
    assert len(joined) < len(apart)
    assert form.assemble(joined) == form.assemble(apart)


@pytest.mark.parametrize("path", PATHS)
def test_a_long_stream_is_stored_small_and_comes_back_whole(path):
    form, content_type, chunks = sent(Say("Grüße, and so on. " * 400, reasoning="Hm."), path)
    answer = answer_to(form, content_type, chunks)
    assert len(answer.events) < len(b"".join(chunks)) / 3
    again = replayed(answer)
    assert len(again) == len(chunks)
    if "amazon" in content_type:
        before, after = (read(form, content_type, b"".join(each)).events for each in (chunks, again))
        assert before == after
    else:
        assert again == chunks


@pytest.mark.parametrize("piece", [1, 3, 7])
@pytest.mark.parametrize("path", PATHS)
def test_a_secret_is_redacted_across_events_and_the_events_stay(path, piece):
    calls = [Call("login", {"password": "correct-Horse-91"})]
    form, content_type, chunks = sent(Say(f"Use {KEY} now.", reasoning=KEY, calls=calls, piece=piece), path)
    answer = answer_to(form, content_type, chunks)
    kept = bytes(answer.events).decode()
    assert [part for part in (KEY[8:15], KEY[-7:], "Horse") if part in kept] == []
    again = replayed(answer)
    reply = read_reply(form.name, form.assemble(read(form, content_type, b"".join(again)).events)[0])
    assert (len(again), reply.text) == (len(chunks), "Use <redacted:openai-key> now.")


@pytest.mark.parametrize(
    "events",
    [
        [f": {KEY}\n\n"],
        [f"data: {KEY[:20]}\n\n", f"data: {KEY[20:]}\n\n"],
        [f'data: {{"note": "{KEY}"}}\n\n', 'data: {"note": "later"}\n\n'],
        [f'data: {{"type": "new.delta", "delta": "{KEY[at : at + 20]}"}}\n\n' for at in (0, 20, 40)],
        [f'data: {{"delta": "{KEY[:30]}'],
    ],
)
def test_a_secret_that_is_no_part_of_the_reply_is_not_stored_either(events):
    form, content_type, chunks = sent(Say("Hello", then="end"), "/responses")
    kept = bytes(answer_to(form, content_type, [*chunks, *map(str.encode, events)]).events).decode()
    assert [part for part in (KEY[8:15], KEY[22:29]) if part in kept] == []
    assert "Hello" in kept
