"""The reading routes, the guards and bad requests, against one finished run."""

import json
import re

MESSAGES = [{"role": "user", "content": "Hi"}]


def routes(dashboard):
    paths = dashboard.ask("GET", "/openapi.json", Authorization=None).json["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def filled(path, run="latest"):
    return path.format(id=run, a="latest", b=run, span_id=2)


def test_runs_and_spans_are_what_the_command_line_lists(crashed):
    project, dashboard = crashed
    [run] = dashboard.get("/runs")
    assert (run["status"], run["command"], run["paused"]) == ("error", "python support.py", False)
    assert dashboard.get(f"/runs/{run['id']}").items() >= run.items()
    spans = dashboard.get(f"/runs/{run['id']}/spans")
    listed = map(json.loads, project.agentlog("steps", "--json").stdout.splitlines())
    assert all(span.items() >= step.items() for span, step in zip(spans, listed, strict=True))
    assert [span["id"] for span in spans] == [step.first.span for step in project.steps]


def test_following_the_link_header_gives_every_span_once(crashed):
    _, dashboard = crashed
    pages, path = [], "/runs/latest/spans?limit=4"
    while path:
        reply = dashboard.ask("GET", path)
        pages.append([span["step"] for span in reply.json])
        path = reply.headers["Link"] and re.fullmatch('<(.+)>; rel="next"', reply.headers["Link"])[1]
    assert pages == [[1, 2, 3, 4], [5, 6]]


def test_a_crash_links_its_locals_to_the_span_they_came_from(crashed):
    _, dashboard = crashed
    error = dashboard.get("/runs/latest/spans/6")["error"]
    assert error["frames"][error["leading_frame"]]["code"] == "return round(amount * 100)"
    [origin] = [origin for origin in error["origins"] if origin["var"] == "amount"]
    call = dashboard.get(f"/runs/latest/spans/{origin['id']}")
    assert (call["step"], origin["path"]) == (4, ".refund")
    assert [change["role"] for change in call["changes"]["messages"]] == ["assistant", "tool"]


def test_a_wrong_value_is_followed_to_where_it_came_from(crashed):
    _, dashboard = crashed
    assert dashboard.get("/runs/latest/why?about=%2484.50")["name"] == "lookup_order"
    assert '"at":"result.total"' in dashboard.get("/runs/latest/context?about=84.5")["context"]
    refused = dashboard.ask("GET", "/runs/latest/why?about=8450")
    assert (refused.status, b"84.5" in refused.body) == (400, True)


def test_the_timeline_nests_folds_filters_and_finds(crashed):
    _, dashboard = crashed

    def shown(query):
        return [
            (row["step"], row["depth"]) for row in dashboard.get(f"/runs/latest/timeline?{query}")["rows"]
        ]

    assert shown("") == [(1, 0), (2, 1), (3, 1), (4, 1), (5, 0), (6, 0)]
    assert shown(f"folded={dashboard.get('/runs/latest/spans/1')['id']}") == [(1, 0), (5, 0), (6, 0)]
    assert shown("limit=2&find=4") == [(3, 1), (4, 1)]
    assert shown("q=tag=llm+%2284.50+EUR%22") == [(4, 0)]
    assert [row["step"] for row in dashboard.get("/search?q=doesn't")] == [5, 6]


def test_every_data_route_needs_the_token_the_host_and_the_origin(crashed):
    _, dashboard = crashed
    assert dashboard.token == "open+sesame"
    refusals = [
        ({"Authorization": None}, 401, "no token"),
        ({"Authorization": "Bearer opén"}, 401, "token is wrong"),
        ({"Authorization": "Basic open+sesame"}, 401, "Bearer"),
        ({"Host": f"localhost.example:{dashboard.port}"}, 403, "Host"),
        ({"Origin": "http://127.0.0.1:1"}, 403, "Origin"),
        ({"Origin": "null"}, 403, "Origin"),
    ]
    assert len(routes(dashboard)) > 15
    for method, path in routes(dashboard):
        for headers, status, cause in refusals:
            reply = dashboard.ask(method, filled(path), **headers)
            assert (reply.status, cause in reply.json["error"]) == (status, True), (path, headers)
    own = f"localhost:{dashboard.port}"
    assert dashboard.ask("GET", "/runs", Host=own, Origin=f"http://{own}").status == 200


def test_the_page_is_whole_holds_no_token_and_may_load_only_its_own_files(crashed):
    _, dashboard = crashed
    paths = ["/"]
    for path in paths:
        reply = dashboard.ask("GET", path, Authorization=None)
        assert reply.status == 200, path
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert not re.search(rb"sesame|innerHTML|https://", reply.body)
        named = re.findall(r'"(?:/page|\.)/([\w.]+)"', reply.body.decode())
        paths += {f"/page/{name}" for name in named} - {*paths}
    assert "/page/editor.js" in paths


def test_an_unknown_run_is_404_on_every_route(crashed):
    _, dashboard = crashed
    bodies = {"fork": {"span_id": 2, "edited_messages": MESSAGES}, "note": {"notes": "x"}}
    bodies |= {"remove-note": bodies["note"], "expectation": {"expected_output": "x"}}
    for method, path in routes(dashboard):
        if "{" in path:
            reply = dashboard.ask(method, filled(path, "sess_none"), bodies.get(path.rpartition("/")[2]))
            assert (reply.status, 'no session "sess_none"' in reply.json["error"]) == (404, True), path


def test_a_bad_request_is_refused_with_its_cause_and_records_nothing(crashed):
    project, dashboard = crashed
    before = project.stored_bytes()
    fork, note, good = "POST /runs/latest/fork", "POST /runs/latest/note", {"edited_messages": MESSAGES}
    for request, body, status, cause in [
        ("GET /runs/latest/spans/99", None, 404, "no step 99"),
        ("GET /nowhere", None, 404, "/openapi.json"),
        ("GET /runs/latest/pause", None, 405, "POST"),
        ("GET /runs?limit=0", None, 422, "limit"),
        ("GET /runs?offset=many", None, 422, "offset"),
        ("GET /search", None, 422, "`q`"),
        ("GET /search?q=%22open", None, 422, "quotation mark"),
        ("GET /search?q=toll=x", None, 400, 'did you mean "tool"'),
        ("POST /runs/latest/pause", None, 409, "has ended"),
        (fork, None, 400, "empty"),
        (fork, '{"span_id": ', 400, "not JSON"),
        (fork, b'{"span_id": "\xe9"}', 400, "UTF-8"),
        (fork, '{"span_id": 2, "edited_messages": [{"content": ' + "[" * 100_000, 400, "not JSON"),
        (fork, good, 422, "span_id"),
        (fork, {"span_id": 2, "edited_messages": []}, 422, "edited_messages"),
        (
            fork,
            {"span_id": 2, "edited_messages": [{"content": "Hi"}]},
            422,
            'edited_messages[0] has no "role"',
        ),
        (fork, good | {"span_id": 2, "note": "x"}, 422, "`note`"),
        (fork, good | {"span_id": 2, "edited_system": "x"}, 422, "no system prompt apart"),
        (fork, good | {"span_id": "f" * 16}, 404, "no span"),
        (fork, good | {"span_id": 3}, 400, "only a model call"),
        (fork, good | {"span_id": 2}, 400, "OPENAI_API_KEY"),
        (note, {"notes": " "}, 400, "empty"),
        (note, {"notes": "x" * 20_000}, 400, "limit"),
        (note, b"x" * 12_000_000, 413, "8 MiB"),
        (note, iter([b"x" * 1_000_000] * 12), 413, "8 MiB"),
    ]:
        reply = dashboard.ask(*request.split(), body, Connection="close")
        assert (reply.status, cause in reply.json["error"]) == (status, True), (request, reply.body)
    assert project.stored_bytes() == before


def test_the_description_gives_a_forks_body_and_the_paging(crashed):
    paths = crashed[1].get("/openapi.json")["paths"]
    body = paths["/runs/{id}/fork"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["required"] == ["span_id", "edited_messages"]
    assert [each["name"] for each in paths["/runs/{id}/spans"]["get"]["parameters"]] == [
        "id",
        "offset",
        "limit",
    ]


def test_serve_names_a_busy_port_in_one_line(crashed):
    project, dashboard = crashed
    said = project.agentlog("serve", "--port", dashboard.port, exits=2).stderr
    cause = "it is in use; give another port"
    assert said == f"agentlog: the dashboard cannot listen on port {dashboard.port}: {cause}\n"
