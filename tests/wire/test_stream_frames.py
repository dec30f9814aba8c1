import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from agentlog import wire
from agentlog.wire import deltas, stream_frames
from tests.model_replies import Call, Say, encode

PATHS = {
    "/chat/completions": "openai.chat",
    "/responses": "openai.responses",
    "/v1/messages": "anthropic.messages",
    "/model/m/invoke-with-response-stream": "anthropic.messages",
}
EVENTS = st.lists(st.dictionaries(st.text(max_size=6), st.text(max_size=12) | st.integers(0, 9)), min_size=1)


@given(
    EVENTS, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", ": ping\n", "event: data:\nid: 1\n"])
)
def test_events_come_back_as_they_were_sent(events, newline, before):
    stream = "".join(f"{before}data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events)
    framed = stream_frames.events_of(stream.replace("\n", newline).encode(), "text/event-stream")
    assert (framed.events, framed.unread) == (events, [])


@given(st.sampled_from(list(PATHS)), st.text(min_size=1), st.text(), st.integers(1, 9))
def test_a_reply_is_the_same_however_it_is_cut_into_deltas(path, text, argument, piece):
    say = Say(text, calls=[Call("find", {"q": argument})], piece=piece)
    content_type, chunks, _ = encode(say, path, {"model": "m", "stream": True}, 1)
    body, is_whole = wire.FORMATS[PATHS[path]].assemble(
        stream_frames.events_of(b"".join(chunks), content_type).events
    )
    reply = wire.read_reply(PATHS[path], msgspec.json.encode(body))
    assert (is_whole, reply.text, reply.tool_calls[0].arguments) == (True, text, {"q": argument})


@given(
    st.sampled_from(list(PATHS)), st.text(min_size=1), st.integers(1, 3), st.integers(1, 12), st.booleans()
)
def test_folding_changes_neither_the_reply_nor_where_it_was_cut(path, text, piece, missing, calls_a_tool):
    say = Say(
        "at least six pieces " + text, calls=[Call("find", {"q": text * 9})] * calls_a_tool, piece=piece
    )
    content_type, chunks, _ = encode(say, path, {"model": "m", "stream": True}, 1)
    read = []
    for name in ("", PATHS[path]):
        events = stream_frames.events_of(b"".join(chunks)[: -(missing**2)], content_type, name).events
        lengths = deltas.take_lengths(PATHS[path], events)
        read.append((len(events), lengths, wire.FORMATS[PATHS[path]].assemble(events)))
    assert read[1][1:] == read[0][1:]
    assert read[1][0] < read[0][0] or path == "/responses"
