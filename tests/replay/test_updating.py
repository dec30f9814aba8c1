"""A right fix that changes the next prompt, a run that raised nothing, and tests that would guard nothing."""

import json

import pytest

from tests.model_server import Verbatim, call

pytestmark = pytest.mark.slow

NO_MODEL = dict.fromkeys(("OPENAI_API_KEY", "OPENAI_BASE_URL"))
CLERK = """
import json, os, urllib.request
import agentlog, openai

STOCK = {"A": {"qty": 4}}

def stock(sku):
    return STOCK[sku]["quantity"]

@agentlog.tool
def reserve(sku):
    urllib.request.urlopen(os.environ["WAREHOUSE"], b"{}").close()
    return "reserved"

messages = [{"role": "user", "content": "How many of A?"}]
while True:
    reply = openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message
    if not reply.tool_calls:
        break
    messages.append(reply.model_dump(exclude_none=True))
    asked = reply.tool_calls[0]
    try:
        result = stock(**json.loads(asked.function.arguments))
    except Exception as error:
        result = f"Error: {error!r}"
    messages.append({"role": "tool", "tool_call_id": asked.id, "content": str(result)})
print(reserve("A"), "answer:", reply.content)
"""
FIXED = CLERK.replace('["quantity"]', '["qty"]')
SORTER = """
import agentlog

@agentlog.tool
def add_unknown(scores):
    scores.append(None)

def main():
    scores = [3]
    add_unknown(scores)
    print(sum(scores))

main()
"""


def clerk(request):
    last = request.json["messages"][-1]
    if last["role"] == "user":
        return call("stock", sku="A")
    return "unknown" if "Error" in last["content"] else last["content"]


@pytest.fixture
def online(project, model):
    """The variables with which the clerk has just been recorded."""
    model.default = lambda request: clerk(request) if "chat" in request.path else Verbatim("{}")
    variables = model.environment | {"WAREHOUSE": f"{model.url}/reserve"}
    project.write("app.py", CLERK)
    project.agentlog("run", "--", "python", "app.py", **variables)
    model.requests.clear()
    return variables


def run_made(project, source, *options, exits):
    project.write("app.py", source)
    command = ("replay", "--test", "test_it.recording.json", *options, "--", "python", "app.py")
    return project.agentlog(*command, exits=exits, **NO_MODEL).stderr


def test_a_tools_error_that_the_model_was_given_is_red_and_then_green(project, online):
    made = project.agentlog("make-test", "-o", "test_it.py").stderr
    assert "the test is for ToolError: Error: KeyError('quantity'); it was run once, and fails" in made
    assert "got past the recorded failure" in run_made(project, FIXED, exits=0)
    run_made(project, CLERK.replace("{error!r}", "{error}"), exits=3)


def test_continue_calls_the_model_from_the_divergence_on_and_repeats_no_effect(project, model, online):
    project.write("app.py", FIXED)
    said = project.agentlog("replay", exits=3, **online).stderr
    assert "agentlog replay --continue" in said
    assert "agentlog make-test --update" in said
    done = project.agentlog("replay", "--continue", **online)
    assert done.stdout == "reserved answer: 4\n"
    assert "went live at step 3 (m)" in done.stderr
    assert "calls of reserve that are on record were not made again" in done.stderr
    assert [request.json["messages"][-1]["content"] for request in model.requests] == ["4"]
    assert project.recording.session.info.replay_of is None


def test_a_fork_continues_from_a_request_that_the_fix_has_changed(project, online):
    project.write("app.py", FIXED)
    done = project.agentlog("fork", "latest", "3", "--continue", **online)
    assert "reserved answer: 4" in done.stdout + done.stderr


def test_update_rewrites_the_recording_only_once_the_expected_answer_is_given(project, model, online):
    made = project.agentlog("make-test", "-o", "test_it.py", "--expect", "answer: 5").stderr
    assert "fails: the program did not print 'answer: 5'" in made
    recording = project.folder / "test_it.recording.json"
    before = recording.read_text()
    assert "make-test --update test_it.py" in run_made(project, FIXED, "--expect", "answer: 5", exits=3)

    assert "is unchanged" in project.agentlog("make-test", "--update", "test_it.py", exits=1, **online).stderr
    assert recording.read_text() == before

    project.agentlog("make-test", "--update", "test_it.py", "--expect", "answer: 4", **online)
    assert [request.path for request in model.requests] == ["/v1/chat/completions"] * 2
    assert len(json.loads(recording.read_text())["calls"]) == 3
    done = project.run("pytest", "-q", "test_it.py", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **NO_MODEL)
    assert done.returncode == 0, done.stdout
    run_made(project, CLERK, "--expect", "answer: 4", exits=3)


def test_a_test_that_does_not_show_the_failure_is_refused_and_an_emptied_program_fails(project):
    project.write("app.py", SORTER)
    project.agentlog("run", "--", "python", "app.py", exits=1)
    said = project.agentlog("make-test", "-o", "test_it.py", exits=2).stderr
    assert "is not written, since it does not show TypeError" in said
    assert "add_unknown did not run" in said
    assert not list(project.folder.glob("test_it*"))

    project.agentlog("make-test", "-o", "test_it.py", "--live-tool", "add_unknown")
    assert "app.py no longer does anything" in run_made(project, "pass", exits=1)
    assert "made none of the recorded calls" in run_made(project, "print(3)", exits=3)


def test_a_tasks_name_means_the_original_and_not_its_replay(project):
    project.launch("import agentlog\nwith agentlog.session('solver', 'task-7'): agentlog.log('begun')")
    original = project.agentlog("context", "task-7").stdout.partition("\n")[0]
    project.agentlog("replay")
    assert project.agentlog("context", "task-7").stdout.partition("\n")[0] == original


def test_a_fix_to_a_date_in_a_tool_that_posts_is_seen_and_then_guarded(project, model):
    buggy = """
import os, urllib.request
import agentlog

@agentlog.tool
def book(day, month):
    urllib.request.urlopen(os.environ["DESK"], b"{}").close()
    return f"2019-{day}-{month}"

@agentlog.tool
def weekday(date):
    return {"2019-03-04": "Monday", "2019-04-03": "Wednesday"}[date]

print(weekday(book("04", "03")))
"""
    fixed, desk = buggy.replace("{day}-{month}", "{month}-{day}"), f"{model.url}/book"
    model.default = lambda request: Verbatim("{}")
    project.write("app.py", buggy)
    project.agentlog("run", "--", "python", "app.py", DESK=desk)
    project.agentlog("make-test", "-o", "test_it.py", "--expect", "Monday", "--no-check")
    project.write("app.py", fixed)

    project.agentlog("make-test", "--update", "test_it.py", "--live-tool", "book", DESK=desk)

    project.write("app.py", buggy)
    command = ("replay", "--test", "test_it.recording.json", "--", "python", "app.py")
    assert "the fix was in book" in project.agentlog(*command, exits=3, DESK=desk).stderr
    assert len(model.requests) == 2


def test_another_crash_in_the_same_thread_is_no_fix(project):
    source = "import threading\ndef work(): int('7.5')\nthreading.Thread(target=work).start()"
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py")
    project.agentlog("make-test", "-o", "test_it.py", "--no-check")
    assert "failed in another way" in run_made(project, source.replace("int('7.5')", "'7.5' + 1"), exits=1)


@pytest.mark.parametrize(
    ("program", "exits"),
    [
        ("for row in ROWS:\n    score(row)\nassert IS_FIXED", 3),
        ("for row in ROWS:\n    score(row)\n    assert IS_FIXED", 0),
        ("def one(row):\n    [score(n) for n in [row]]\n    assert IS_FIXED\nfor row in ROWS: one(row)", 0),
    ],
    ids=["after the loop", "in the loop", "in a function that is called again"],
)
def test_one_more_turn_of_a_loop_shows_a_fix_only_if_it_passed_the_failed_statement(project, program, exits):
    source = f"""
import os, agentlog
ROWS, IS_FIXED = [1], False
@agentlog.tool
def score(row): os.system("exit")
{program}
"""
    project.write("app.py", source)
    project.agentlog("run", "--", "python", "app.py", exits=1)
    project.agentlog("make-test", "-o", "test_it.py", "--no-check")
    run_made(project, source.replace("[1], False", "[1, 2], True"), exits=exits)
