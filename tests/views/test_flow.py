import json
import re

import pytest

from agentlog.journal.records import Failure
from agentlog.values import capture
from agentlog.views.flow import flow
from agentlog.views.flow_drawing import MAX_DRAWN, NO_AGENTS, flow_mermaid, flow_text
from agentlog.views.why import why
from tests.model_server import call
from tests.views import investigating
from tests.views.chats import Chat
from tests.views.investigating import session
from tests.views.recordings import Script, error


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("flow"), "agents_at_work.py", exits=1)


def edges(found):
    names = {agent["id"]: agent["name"] for agent in found["agents"]}
    return [(names[edge["from"]], names[edge["to"]], edge["kind"], edge["value"]) for edge in found["edges"]]


def test_values_are_followed_across_threads_and_processes(run):
    found = flow(session(run, "nested"))
    assert edges(found) == [
        ("editor", "planner", "call", 'goal="Bergen"'),
        ("editor", "researcher", "call", 'plan="tides near Bergen"'),
        ("planner", "researcher", "result", 'plan="tides near Bergen"'),
        ("editor", "writer", "call", "notes=None"),
        ("researcher", "writer", "result", "notes=None"),
    ]
    assert flow_text(found).startswith(
        "editor → planner → researcher → error in writer: TypeError: 'NoneType'"
    )
    assert [agent["name"] for agent in found["agents"] if agent["error"]] == ["writer"]


def test_a_session_follows_the_parent_that_it_names(run):
    found = flow(session(run, "sessions"))
    assert edges(found) == [("author", "critic", "handoff", 'text="A draft on tides"')]
    assert flow_text(found).startswith("author → error in critic: ValueError: too short")


def test_the_command_leads_with_the_failure_that_ended_the_run(run):
    assert run.agentlog("flow").stdout.startswith("planner → researcher → error in writer: TypeError")
    found = json.loads(run.agentlog("flow", "--json").stdout)
    assert found["error"]["agent"] == found["path"][-1] == found["agents"][-1]["id"]
    assert "not both" in run.agentlog("flow", "--json", "--format", "mermaid", exits=2).stderr


def test_the_program_sees_sessions_that_it_has_ended(run):
    assert run.done.stdout.startswith("author → error in critic: ValueError")
    assert "from planner" in run.done.stdout


def test_recorded_text_stays_text_in_mermaid(run):
    _, *lines, _ = run.agentlog("flow", "markup", "--format", "mermaid").stdout.splitlines()
    text = r"(?:[\w .,-]|#\d+;)+"
    assert [bool(re.fullmatch(rf'  a\d(\["{text}"\]| -->\|"{text}"\| a\d)', line)) for line in lines] == [
        True
    ] * 3
    assert "direction LR" not in lines[2]
    assert (
        re.sub(r"#(\d+);", lambda code: chr(int(code[1])), lines[0]) == r'  a1["a"] --> x["<b>\n (step 1)"]'
    )


def test_agents_that_share_only_a_common_value_are_not_linked_by_it():
    script = Script()
    for name, given, result in (("a", "first job", 0), ("b", "second job", "done"), ("c", 0, "over")):
        script.step("span", name, {"x": given}, result=capture(result))
    assert edges(flow(script.recording)) == [("a", "b", "next", None), ("b", "c", "next", None)]


def test_a_long_flow_is_drawn_in_part_and_says_so():
    script = Script()
    assert flow_text(flow(script.recording)) == NO_AGENTS
    for number in range(MAX_DRAWN + 50):
        script.step("span", "stage", {"text": f"draft {number}."}, result=capture(f"draft {number + 1}."))
    found = flow(script.recording)
    assert len(found["path"]) == MAX_DRAWN + 50
    assert all("50 more agents were left out" in draw(found) for draw in (flow_text, flow_mermaid))


FINDINGS = [{"topic": f"topic {n}", "summary": f"Sales fell in week {n}."} for n in (31, 32, 33, 34)]
REPORTS = [
    "Tides are high at noon.",
    'The "ferry"\nleaves at six.',
    "Zürich",
    {"rooms": 412, "hotel": "Nord"},
]


@pytest.mark.parametrize(
    ("results", "combine"),
    [
        (REPORTS, list),
        (REPORTS, lambda results: dict(zip("abcd", results, strict=True))),
        (REPORTS, lambda results: "Sum up:\n" + "\n".join(map(str, results))),
        (REPORTS, lambda results: f"Sum up: {json.dumps(results)}"),
        ([1, 0, 1, 1], list),
        (["7.5", "8.25", "6.75", "9.5"], lambda results: f"Scores: {list(map(float, results))}"),
        (["APPROVE", "APPROVE", "REJECT", "APPROVE"], lambda results: "Votes: " + " ".join(results)),
        (FINDINGS, lambda results: "Merge: " + " ".join(one["summary"] for one in results)),
        (list(map(json.dumps, FINDINGS)), lambda _: "Merge: " + " ".join(one["summary"] for one in FINDINGS)),
        ([{"vote": "no", "score": score} for score in (7, 3, 7, 5)], lambda results: f"Votes: {results}"),
        (
            [{"is_safe": True, "clause": n} for n in range(4)],
            lambda results: f"See {json.dumps(results, indent=2)}",
        ),
    ],
)
@pytest.mark.parametrize("in_prompt", [False, True])
def test_each_result_that_an_agent_was_given_has_its_arrow(results, combine, in_prompt):
    chat = Chat()
    for number, result in enumerate(["An unrelated remark.", *results]):
        chat.step("span", f"agent{number}", {"topic": "trip"}, result=capture(result))
    given = combine(results)
    in_prompt &= isinstance(given, str)
    writer = chat.step("span", "writer", {} if in_prompt else {"notes": given}, result=capture("done"))
    if in_prompt:
        chat.ask(given, "done").parent = writer
    sources = [
        source
        for source, target, kind, _ in edges(flow(chat.recording))
        if (target, kind) == ("writer", "result")
    ]
    assert sources == ["agent1", "agent2", "agent3", "agent4"]


def test_an_arrow_shows_only_the_sentence_that_was_passed():
    chat = Chat()
    for finding in FINDINGS[:2]:
        chat.step("span", "analyst", {}, result=capture(finding))
    chat.step("span", "writer", {"notes": "Sales fell in week 31. Sales fell in week 32."})
    passed = [value for _, target, _, value in edges(flow(chat.recording)) if target == "writer"]
    assert passed == [f'notes holds "Sales fell in week {n}."' for n in (31, 32)]


def test_what_one_agent_passed_on_has_no_arrow_of_its_own():
    script = Script()
    script.step("span", "finder", {"topic": "trip"}, result=capture("High tide at noon"))
    script.step("span", "editor", {"text": "High tide at noon"}, result=capture("Note: High tide at noon!"))
    script.step("span", "printer", {"page": "Title. Note: High tide at noon!"}, result=capture("done"))
    assert [edge[:2] for edge in edges(flow(script.recording))] == [
        ("finder", "editor"),
        ("editor", "printer"),
    ]


@pytest.mark.parametrize(("again", "is_failed"), [("orders", False), ("refunds", True)])
def test_flow_and_why_agree_on_whether_a_failure_was_retried(again, is_failed):
    script = Script()
    failed = script.step("span", "fetch", {"table": "orders", "attempt": 1}, status="error")
    failed.failure = Failure(id="f1", span=failed.first.span, at=failed.started, error=error("TimeoutError"))
    script.step("span", "fetch", {"table": again, "attempt": 2}, result=capture([1]))
    assert bool(flow(script.recording)["error"]) == bool(why(script.recording)["symptom"]) == is_failed


def test_an_agent_that_only_echoes_a_value_did_not_hand_it_on():
    script, query = Script(), "tides near Bergen in March"
    script.step("span", "moderator", {"q": query}, result=capture({"query": query, "ok": True}))
    script.step("span", "searcher", {"q": query}, result=capture(["High tide at noon."]))
    assert edges(flow(script.recording)) == [("moderator", "searcher", "next", None)]


def test_agents_whose_spans_hold_no_answer_are_followed_by_their_last_replies(project, model):
    model.script("Prices rose in March.", call("final_result", response=["Two rivals came."]), "Done.")
    project.launch(
        """
        from pydantic_ai import Agent
        prices = Agent("openai-chat:m", name="prices").run_sync("Study prices.").output
        rivals = Agent("openai-chat:m", name="rivals", output_type=list[str]).run_sync("And rivals.").output
        Agent("openai-chat:m", name="writer").run_sync(f"Write up: {prices} {rivals}")
        """,
        **model.environment,
    )
    found = flow(project.recording)
    into_writer = [(giver, kind) for giver, taker, kind, _ in edges(found) if taker == "writer"]
    assert into_writer == [("prices", "result"), ("rivals", "result")]
    assert flow_text(found).startswith("prices + rivals → writer\n")


def test_an_agent_stands_once_in_the_first_line_though_another_ran_between(project):
    source = """
        from agentlog import trace
        said = {"soil": "It is acidic in plot 4", "sky": "Rain on Thursday", "barn": "The tractor is due"}
        soil, sky, barn = (trace(name)(lambda: said[name])() for name in said)
        trace("planner")(lambda notes: "lime it")([soil, barn])
    """
    project.launch(source)

    assert project.agentlog("flow").stdout.splitlines()[0] == "sky → soil + barn → planner"


def test_a_failure_after_an_agent_follows_it_and_not_the_agent_that_it_used_as_a_tool():
    chat, kind = Chat(), {"framework": "openai-agents", "kind": "agent"}
    manager = chat.step("span", "manager", fields=kind)
    chat.step("span", "researcher", fields=kind).parent = manager
    chat.fail(error(), "uncaught")
    assert flow_text(flow(chat.recording)).startswith("manager → error outside any agent")


def test_a_tool_that_transfers_to_an_agent_is_a_handoff():
    chat, kind = Chat(), {"framework": "kit", "kind": "agent"}
    triage = chat.step("span", "triage", fields=kind)
    chat.tool("transfer_to_analyst", "ok").parent = triage
    chat.step("span", "analyst", fields=kind)
    assert [edge[:3] for edge in edges(flow(chat.recording))] == [("triage", "analyst", "handoff")]


def test_one_test_hands_nothing_to_the_next(project):
    source = """
        import agentlog, pytest
        @pytest.mark.parametrize("mood", ["positive", "negative"])
        def test_mood(mood):
            agentlog.tool("classify")(lambda prompt: mood)("Is it positive or negative?")
    """
    project.write("test_moods.py", source)
    project.run("pytest", "--agentlog")
    found = flow(project.recording)

    assert (len(found["agents"]), found["edges"]) == (2, [])


def test_a_graphs_nodes_follow_each_other_and_a_retry_is_marked(project):
    source = """
        from langgraph.graph import StateGraph
        from langgraph.types import RetryPolicy
        outages = [ConnectionError("reset")]
        def fetch(state):
            if outages:
                raise outages.pop()
        graph = StateGraph(dict).add_node(fetch, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
        graph.add_node("say", lambda state: {"said": 1})
        graph.add_edge("__start__", "fetch").add_edge("fetch", "say").compile().invoke({"city": "Oslo"})
    """
    project.launch(source)
    found = flow(project.recording)

    assert flow_text(found).startswith("LangGraph → fetch → say\n")
    assert [agent.get("retried") for agent in found["agents"]] == [None, "ok", None, None]


@pytest.mark.parametrize(("handler", "exits"), [("pass", 0), ("raise", 1)])
def test_the_headline_says_if_the_program_caught_the_error(project, handler, exits):
    source = f"import agentlog\ntry: agentlog.trace('judge')(lambda n: 1 / n)(0)\nexcept Exception: {handler}"
    project.launch(source, exits=exits)

    assert ("(the program caught it)" in flow_text(flow(project.recording))) == (not exits)


@pytest.mark.parametrize(("worked", "kind"), [(True, "handoff"), (False, "next")])
def test_a_transfer_that_failed_hands_nothing_over(project, worked, kind):
    project.launch(f"""
        import agentlog
        transfer = agentlog.tool("transfer_to_billing")(lambda: {{"ok": {worked}}})
        @agentlog.trace
        def triage(question): transfer()
        @agentlog.trace
        def billing(question): pass
        triage("Where is my refund?")
        billing("nightly job")
    """)
    assert [edge["kind"] for edge in flow(project.recording)["edges"]] == [kind]


def test_the_path_goes_through_the_node_that_set_a_common_value(project):
    source = """
        from langgraph.graph import StateGraph
        from typing import TypedDict
        State = TypedDict("State", {"score": float, "draft": str})
        def grade(state):
            return {"score": None}
        def write(state):
            return {"draft": "A long essay on bees"}
        def publish(state):
            return {} if state["score"] > 0.5 else None
        graph = StateGraph(State).add_sequence([grade, write, publish])
        graph.add_edge("__start__", "grade").compile().invoke({})
    """
    project.launch(source, exits=1)
    first_line = flow_text(flow(project.recording)).partition("\n")[0]

    assert first_line.startswith("LangGraph → grade → error in publish")
    assert [why(project.recording)[key] for key in ("name", "fault")] == ["grade", "undetermined"]
    assert " and id " not in first_line


def test_an_agent_that_took_over_keeps_the_path_for_its_later_turns():
    chat, kind = Chat(), {"framework": "kit", "kind": "agent"}
    chat.step("span", "triage", fields=kind)
    chat.step("span", "analyst", fields=kind | {"handed_by": "triage"})
    for _ in range(2):
        chat.step("span", "analyst", fields=kind)
    assert len(flow(chat.recording)["path"]) == 4


def test_a_node_that_goes_round_does_not_list_every_earlier_round_again(project):
    source = """
        import operator
        from typing import Annotated, TypedDict
        from langgraph.graph import END, StateGraph
        class State(TypedDict):
            drafts: Annotated[list, operator.add]
        def write(state):
            return {"drafts": [f"Fresh bread, take {len(state['drafts'])}"]}
        graph = StateGraph(State).add_node(write).add_edge("__start__", "write")
        graph.add_conditional_edges("write", lambda state: END if state["drafts"][5:] else "write")
        graph.compile().invoke({"drafts": []})
    """
    project.launch(source)
    found = flow(project.recording)

    assert [edge["kind"] for edge in found["edges"]].count("result") > 5
    assert flow_text(found).count("· from write") == 5


def test_a_cancellation_that_ends_the_run_is_in_the_agent_that_it_came_out_of(project):
    source = """
        import agentlog, concurrent.futures as futures
        stock = futures.Future()
        stock.cancel()
        agentlog.trace("clerk")(lambda sku: stock.result())("C-300")
        """
    project.launch(source, exits=1)

    assert flow_text(flow(project.recording)).startswith("error in clerk: CancelledError")
