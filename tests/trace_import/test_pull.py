"""Addresses, logins and servers that misbehave. The real Jaeger and Phoenix are in tests/backends."""

import json
import socket
from contextlib import ExitStack
from urllib.parse import parse_qs, urlsplit

import pytest

from agentlog.trace_import.backend_address import Wanted, read_address
from agentlog.trace_import.backend_client import Client
from agentlog.trace_import.pull import fetch
from agentlog.trace_import.spans import ImportRefused
from tests.trace_import.stand_in import serving
from tests.trace_import.traces import TRACE, lines, own, request, span

TOKEN = "Qz7vN2pLx9-for-the-proxy"
HEADER = f"Authorization: Bearer {TOKEN}"

LINKS = {
    f"http://j:16686/trace/{TRACE}?uiFind=ab": Wanted("http://j:16686", "jaeger", TRACE),
    "https://ops/jaeger/trace/ABC/": Wanted("https://ops/jaeger", "jaeger", "abc".zfill(32)),
    "j/search?service=shop&tags=%7B%22session.id%22%3A%22c%201%22%7D": Wanted(
        "http://j", "jaeger", session="c 1", service="shop"
    ),
    f"http://p/projects/UHJv%3D/spans/{TRACE}?selectedSpanNodeId=U3": Wanted(
        "http://p", "phoenix", TRACE, project="UHJv="
    ),
    "https://p/s/team/projects/UHJv/sessions/U2Vz": Wanted(
        "https://p/s/team", "phoenix", session_page="U2Vz", project="UHJv"
    ),
    f"http://j/api/v3/traces/{TRACE}": Wanted("http://j", "jaeger", TRACE),
    "http://j/api/traces?tags=%7B%22session.id%22%3A%22c%22%7D": Wanted("http://j", "jaeger", session="c"),
    " http://p/redirects/sessions/c%2F1 ": Wanted("http://p", "phoenix", session="c/1"),
}


@pytest.mark.parametrize(("link", "wanted"), LINKS.items())
def test_a_pasted_link_says_what_to_fetch(link, wanted):
    assert read_address(link, Wanted()) == wanted


@pytest.mark.parametrize(("path", "project"), [("/v1/traces", None), ("/v1/projects/shop/spans", "shop")])
def test_an_address_of_phoenixs_api_stands_for_its_ui(path, project):
    wanted = read_address(f"http://p{path}", Wanted(trace=TRACE))
    assert wanted == Wanted("http://p", "phoenix", TRACE, project=project)


@pytest.mark.parametrize(
    ("link", "options", "cause"),
    [
        ("http://j", Wanted(), "names no trace or session"),
        ("http://j", Wanted(trace="../admin"), "is not a trace id"),
        ("file:///traces.json", Wanted(trace=TRACE), "not an http"),
        (f"http://me:{TOKEN}@j", Wanted(trace=TRACE), "take the login out"),
        (f"http://j/trace/{TRACE}", Wanted(project="shop"), "--project for Phoenix"),
    ],
)
def test_an_address_that_cannot_be_used_is_refused_with_its_cause(link, options, cause):
    with pytest.raises(ImportRefused, match=cause) as refusal:
        read_address(link, options)
    assert TOKEN not in str(refusal.value)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(serving(answer))


def test_the_header_follows_a_redirect_within_the_origin_and_no_further(serve):
    other = serve(lambda _: (200, {}, '{"data": [1]}'))
    first = serve(lambda path: (302, {"Location": other.url if path == "/moved" else "/moved"}, ""))
    assert Client(first.url, HEADER).get("a/b?c", tags="x&y=#") == {"data": [1]}
    assert first.seen == [("/a%2Fb%3Fc?tags=x%26y%3D%23", f"Bearer {TOKEN}"), ("/moved", f"Bearer {TOKEN}")]
    assert other.seen == [("/", None)]


def test_a_header_of_any_name_stays_with_its_server(serve):
    other = serve(lambda _: (200, {}, '{"data": []}'))
    first = serve(lambda _: (307, {"Location": other.url}, ""))
    Client(first.url, f"X-Api-Key: {TOKEN}").get("traces", "..")
    assert (first.seen, other.seen) == ([("/traces/%2E%2E?", TOKEN)], [("/", None)])


@pytest.mark.parametrize("given", [HEADER, f' "Bearer {TOKEN}"\r', f"authorization=Bearer {TOKEN}"])
def test_the_header_may_be_typed_in_the_usual_ways(serve, given):
    server = serve(lambda _: (200, {}, '{"data": []}'))
    Client(server.url, given).get("api")
    assert server.seen[0][1] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {}, TOKEN), r"refused the login \(HTTP 401\); check AGENTLOG_PULL_HEADER"),
        ((500, {}, json.dumps({"detail": f"bad {TOKEN}"})), "answered HTTP 500: bad <redacted"),
        ((200, {}, "<html>Sign in</html>"), "does not answer as Jaeger or Phoenix"),
        ((200, {"Content-Length": 99}, '{"data": ['), "closed the connection in the middle"),
        ((302, {"Location": "/again"}, ""), "answered HTTP 302"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause_and_without_the_header(serve, answer, cause):
    with pytest.raises(ImportRefused, match=cause) as refusal:
        Client(serve(lambda _: answer).url, HEADER).get("api")
    assert TOKEN not in str(refusal.value)


def pulled(server, **options):
    return fetch(Client(server.url, ""), read_address(server.url, Wanted(**options)))


def test_a_redirect_to_a_sign_in_page_is_named_as_one(serve):
    server = serve(
        lambda path: (200, {}, "<html>") if path == "/in?to=x" else (302, {"Location": "/in?to=x"}, "")
    )
    with pytest.raises(
        ImportRefused, match="redirects to /in, which may need a login; set AGENTLOG_PULL_HEADER"
    ):
        pulled(server, trace=TRACE)


def test_a_missing_trace_is_told_from_another_kind_of_server(serve):
    jaeger = serve(lambda path: (200, {}, '{"data": []}') if "services" in path else (404, {}, ""))
    with pytest.raises(ImportRefused, match="has no trace"):
        pulled(jaeger, trace=TRACE)
    with pytest.raises(ImportRefused, match="does not answer as Jaeger or Phoenix"):
        pulled(serve(lambda _: (404, {}, "")), trace=TRACE)


def test_a_trace_that_names_no_session_is_pulled_as_a_session_by_its_id(serve):
    trace = {"traceID": TRACE, "spans": [{"traceID": TRACE, "spanID": "a1", "startTime": 10**15}]}
    server = serve(
        lambda path: (
            (404, {}, "") if "/v1/" in path else (200, {}, json.dumps({"data": [trace] * (TRACE in path)}))
        )
    )
    assert [each.trace for each in pulled(server, session=TRACE).spans] == [TRACE]


def test_a_jaeger_with_only_its_new_api_is_searched_and_other_sessions_are_left_there(serve):
    wanted, other = span(1, "", own(1)), span(2, "", {"session.id": "other"}, trace="b" * 32)
    replies = {
        "/api/v3/services": '{"services": ["shop"]}',
        "/api/v3/traces": lines({"result": request(other)}, {"result": request(wanted)}),
        f"/api/v3/traces/{TRACE}": lines({"result": request(wanted)}),
    }
    server = serve(
        lambda path: (200, {}, body) if (body := replies.get(urlsplit(path).path)) else (404, {}, "")
    )
    assert [each.trace for each in pulled(server, session="sess_7c01e9d2").spans] == [TRACE]
    query = parse_qs(urlsplit(server.seen[-1][0]).query)
    assert query["query.attributes"] == ['{"agentlog.journal": "sess_7c01e9d2"}']
    assert query["query.serviceName"] == ["shop"]
    assert len(pulled(server, trace=TRACE).spans) == 1

    replies["/api/v3/traces"] += '{"error": {"message": "storage is down"}}'
    with pytest.raises(ImportRefused, match="answered with an error: storage is down"):
        pulled(server, session="sess_7c01e9d2")
    replies["/api/v3/services"] = "{}"
    with pytest.raises(ImportRefused, match="has no session"):
        pulled(server, session="sess_7c01e9d2")


def test_a_dead_server_gets_one_line_and_no_store(project):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        done = project.agentlog("pull", url, "--trace", TRACE, exits=2)
    assert (done.stdout, done.stderr) == ("", f"agentlog: no answer from {url}: Connection refused\n")
    assert not project.store.exists()


def test_a_trace_is_pulled_with_the_header_which_is_neither_printed_nor_stored(project, serve):
    tags = [{"key": "note", "type": "string", "value": f"sent {TOKEN}"}]
    given = {"traceID": TRACE, "spanID": "a1", "operationName": "find", "startTime": 10**15, "tags": tags}
    replies = {"/api/services": ["shop"], f"/api/traces/{TRACE}": [{"traceID": TRACE, "spans": [given]}]}
    server = serve(lambda path: (200, {}, json.dumps({"data": replies[path.partition("?")[0]]})))
    done = project.agentlog("pull", f"{server.url}/trace/{TRACE}", AGENTLOG_PULL_HEADER=HEADER)
    assert {header for _, header in server.seen} == {f"Bearer {TOKEN}"}
    assert [(step.name, step.fields) for step in project.steps] == [
        ("find", {"note": "sent <redacted:known>"})
    ]
    assert TOKEN.encode() not in project.stored_bytes() + (done.stdout + done.stderr).encode()
