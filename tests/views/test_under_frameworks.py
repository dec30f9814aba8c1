"""`why` where a framework, a guardrail or a second try stands between the cause and the failure."""

import re
from itertools import cycle
from pathlib import Path

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.flow import flow
from agentlog.views.why import why
from tests.model_server import Fail, ModelServer, call
from tests.programs import Project
from tests.views import investigating
from tests.views.investigating import session

pytestmark = pytest.mark.slow

# The fault, the step's name, and words of the reason.
EXPECTED = {
    "asked_again": ("undetermined", None, "the run went on"),
    "asked_again_in_vain": ("model", "m", "could not use"),
    "asked_something_else": ("model", "m", "could not use"),
    "sample_that_is_dropped": ("model", "m", "str in 1 of 3 replies"),
    "guardrail": ("undetermined", None, "the program's guardrail said no"),
    "no_deps": ("undetermined", "balance", "got None for ctx.deps"),
    "no_output_type": ("undetermined", None, "cannot tell"),
    "logged_error_of_an_unwrapped_tool": ("tool", "balance", "KeyError: 'LEDGER_URL'"),
    "parsed_in_a_tool_and_asked_again": ("undetermined", None, "the run went on"),
    "setting_that_a_library_refuses": ("undetermined", None, "cannot tell"),
    "reply_that_lacked_its_context": ("undetermined", None, "cannot tell"),
    "error_in_the_place_of_a_reply": ("harness", "m", "the image is too dark"),
    "text_key_among_numbers": ("undetermined", None, "cannot tell"),
    "workflow_that_times_out": ("undetermined", "draft", "had not returned"),
}
REPLIES = {
    "json": '{"title": "Solar now"}',
    "prose": "It is about 41",
    "more_prose": "Just 41, I think",
    "state": call("state", account="4107"),
    "apology": "Sorry, I could not get it.",
    "no_context": "I don't know based on the context.",
    "refusal": Fail(400, "the image is too dark"),
    "balance": call("balance", account="A-1"),
}
IN_TURN = cycle(["json", "prose", "json"])


def as_told(request):
    name = re.findall(r"say: (\w+)", request.body.decode())[-1]
    return REPLIES[next(IN_TURN) if name == "in_turn" else name]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("under_frameworks"))
    with ModelServer(default=as_told) as model:
        source = Path(__file__).parent.joinpath("investigations/under_frameworks.py").read_text()
        project.launch(source, **model.environment)
    return project


@pytest.mark.parametrize("name", EXPECTED)
def test_only_what_the_record_shows_is_named(recorded, name):
    investigating.check(session(recorded, name), "name", EXPECTED[name])


@pytest.mark.parametrize("name", ["batch", "awaited_batch"])
def test_one_item_of_a_batch_fails_and_the_others_are_cancelled(recorded, name):
    run = session(recorded, name)
    assert [one["status"] for one in flow(run)["agents"][1:]] == ["cancelled", "error", "cancelled"]
    verdict = why(run)
    (named,) = (one for one in verdict["evidence"] if one["step"] == verdict["step"])
    assert 'replied "It is about 41"' in named["text"]


def test_each_failed_item_of_a_batch_keeps_its_own_error(recorded):
    items = flow(session(recorded, "batch_with_two_failures"))["agents"][1:]
    assert [one["error"] and one["error"]["err_msg"][-3:] for one in items] == [None, "'x'", "'y'"]


def test_a_tool_that_logs_an_error_and_goes_on_has_not_failed(recorded):
    steps = session(recorded, "logged_error_that_an_unwrapped_tool_got_over").steps
    assert [step.status for step in steps if step.tag == "tool"] == ["ok"]


def test_a_workflows_step_that_timed_out_is_cancelled_and_has_no_result(recorded):
    (write,) = (step for step in session(recorded, "workflow_that_times_out").steps if step.name == "write")
    assert (write.status, write.result) == ("cancelled", None)


def test_the_context_shows_that_a_dicts_keys_are_no_texts(recorded):
    assert '"kt":"int"' in render_context(session(recorded, "text_key_among_numbers"), 500)


def test_the_context_has_the_end_of_a_traceback_and_the_far_line_of_a_table(project):
    source = """
        import agentlog
        frames = "  File 'library.py', line 9, in run\\n" * 60
        agentlog.tool("price")(lambda: f"Traceback (most recent call last):\\n{frames}KeyError: 'net'")()
        rows = (f"2027-05-{day:02},{5210 if day == 17 else 50 + day}" for day in range(1, 31))
        agentlog.tool("export")(lambda: "\\n".join(rows))()
    """
    project.launch(source)
    context = render_context(project.recording, 300)
    assert "KeyError: 'net'" in context
    assert "line 17: 5210" in context


@pytest.mark.parametrize("flags", [[], ["--agentlog"]])
def test_the_views_say_when_pytest_ran_without_the_plugin(project, flags):
    project.write("test_sum.py", "def test_sum():\n    assert 1 + 1 == 3")
    command = ("agentlog", "run", "--", "pytest", "-p", "agentlog", *flags)
    project.run(*command, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    for view in ("why", "context"):
        assert ("run pytest with --agentlog" in project.agentlog(view).stdout) == (not flags)


def test_a_retriever_is_not_named_for_a_variable_that_the_chain_never_gives(project):
    source = """
        from langchain_core.embeddings import DeterministicFakeEmbedding
        from langchain_core.prompts import ChatPromptTemplate
        from langchain_core.runnables import RunnablePassthrough
        from langchain_core.vectorstores import InMemoryVectorStore
        store = InMemoryVectorStore.from_texts(["Staff get 28 days."], DeterministicFakeEmbedding(size=8))
        prompt = ChatPromptTemplate.from_template("Use {context} to answer {question}")
        chain = {"context": store.as_retriever(), "query": RunnablePassthrough()} | prompt
        print(chain.invoke("How much leave do I get?"))
    """
    project.launch(source, exits=1)

    assert why(project.recording)["step"] is None
